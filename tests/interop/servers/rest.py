"""The REST catalog that Apache Iceberg tests its own clients against."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

from .java import java
from .process import answers, free_port, installed, running


@contextlib.contextmanager
def run_rest(folder: Path) -> Iterator[int]:
    """Gives the port."""
    port = free_port()
    command = java("-cp", installed("rest") / "lib/*", "org.apache.iceberg.rest.RESTCatalogServer")
    env = {
        "CATALOG_REST_PORT": str(port),
        "CATALOG_WAREHOUSE": f"file://{folder}/warehouse",
        "CATALOG_URI": "jdbc:sqlite:catalog.db?busy_timeout=60000&synchronous=OFF",
        "CATALOG_JDBC_STRICT__MODE": "true",  # a table needs its namespace
    }
    with running(command, folder, lambda: answers(port, "/v1/config"), env):
        yield port
