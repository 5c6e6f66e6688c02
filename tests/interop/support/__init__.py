"""What the interop tests share: the program, real engines as readers and writers, and tables to start from."""
