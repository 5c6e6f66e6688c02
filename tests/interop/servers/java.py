"""Java for the servers that need it."""

from pathlib import Path


def java(*arguments: object) -> list[object]:
    """A command that starts fast, with Java 17 where there is one."""
    program = next(Path("/usr/lib/jvm").glob("java-17-*/bin/java"), "java")
    return [program, "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xmx512m", *arguments]
