"""The fixture `catalog`, and the servers behind it. Each starts when a test first needs it."""

import contextlib
import threading
from collections.abc import Callable, Iterator
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from servers import glue, hive, moto, rest
from servers.mock import serving
from servers.relay import relaying

from .catalogs import Catalog, Glue, Hive, Rest
from .program import Program


@contextlib.contextmanager
def _run_glue_mock(folder: Path) -> Iterator[int]:
    with serving(glue.Glue()) as mock:
        yield urlsplit(mock.url).port or 0


KINDS: dict[str, tuple[type[Catalog], Callable[[Path], contextlib.AbstractContextManager[int]]]] = {
    "hive2": (Hive, lambda folder: hive.run_hive(folder, 2)),
    "hive4": (Hive, lambda folder: hive.run_hive(folder, 4)),
    "glue": (Glue, moto.run_moto),
    "glue-mock": (Glue, _run_glue_mock),
    "rest": (Rest, rest.run_rest),
}


@pytest.fixture(scope="session")
def catalog_port(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Callable[[str], int]]:
    ports: dict[str, int] = {}

    def port_of(kind: str) -> int:
        if kind not in ports:
            ports[kind] = servers.enter_context(KINDS[kind][1](tmp_path_factory.mktemp(kind)))
        return ports[kind]

    with contextlib.ExitStack() as servers:
        yield port_of


@pytest.fixture
def catalog(request: pytest.FixtureRequest, sync: Program, catalog_port: Callable[[str], int]) -> Iterator[Catalog]:
    with relaying(catalog_port(request.param)) as relay:
        if request.param == "hive4":  # on Derby, two calls about locks at once can deadlock it
            relay.turn = threading.Lock()
        yield KINDS[request.param][0](sync, relay)
