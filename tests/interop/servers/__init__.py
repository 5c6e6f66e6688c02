"""Real servers and mocks, on loopback."""
