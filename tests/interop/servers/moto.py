"""moto, for its Glue. It checks no version, batch size or signature; the mock in glue.py does."""

import contextlib
import sys
from collections.abc import Iterator
from pathlib import Path

from .process import free_port, listens, running


@contextlib.contextmanager
def run_moto(folder: Path) -> Iterator[int]:
    """Gives the port."""
    port = free_port()
    with running([sys.executable, "-m", "moto.server", "-H", "127.0.0.1", "-p", port], folder, lambda: listens(port)):
        yield port
