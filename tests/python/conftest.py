"""Tests of the Python package. They load the library, and so run in a process of their own: see python.sh."""

import os
from collections.abc import Iterator
from pathlib import Path

import pytest

from lake import Lake
from servers.mock import serving
from support.cloud import hide_cloud_configuration
from support.tables import append_delta, copy_example, sample


def pytest_configure() -> None:
    hide_cloud_configuration()
    os.environ.pop("LD_PRELOAD", None)  # not for a JVM


@pytest.fixture
def people(tmp_path: Path) -> Path:
    return copy_example("people", tmp_path)


@pytest.fixture
def delta(tmp_path: Path) -> Path:
    append_delta(tmp_path / "delta", sample(0, 10), ["city"])
    return tmp_path / "delta"


@pytest.fixture
def lake() -> Iterator[Lake]:
    lake = Lake()
    with serving(lake) as mock:
        lake.url = mock.url
        yield lake
        lake.released.set()
