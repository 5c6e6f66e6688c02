import ssl
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import pytest

pytest.register_assert_rewrite("support")

from servers.azurite import Azurite, run_azurite  # noqa: E402
from servers.gcs import Gcs, run_gcs  # noqa: E402
from servers.hdfs import Hdfs, run_hdfs  # noqa: E402
from servers.minio import Minio, run_minio  # noqa: E402
from servers.mock import make_authority  # noqa: E402
from support.catalog_fixtures import catalog, catalog_port  # noqa: E402, F401
from support.cloud import hide_cloud_configuration  # noqa: E402
from support.program import Program  # noqa: E402
from support.serve import start_server  # noqa: E402, F401
from support.spark import Spark  # noqa: E402
from support.tables import append_delta, copy_example, sample  # noqa: E402

TALLY: Counter[str] = Counter()


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--servers", action="store_true", help="also run the tests that start an installed server")


def pytest_configure() -> None:
    hide_cloud_configuration()


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config: pytest.Config, items: list[pytest.Item]) -> None:
    """Marks every test that uses the `spark` fixture, and leaves out those with servers unless they are asked for."""
    if not config.getoption("--servers"):
        config.hook.pytest_deselected(items=[item for item in items if item.get_closest_marker("servers")])
        items[:] = [item for item in items if not item.get_closest_marker("servers")]
    for item in items:
        if "spark" in getattr(item, "fixturenames", ()):
            item.add_marker(pytest.mark.spark)


def pytest_terminal_summary(terminalreporter: pytest.TerminalReporter) -> None:
    for name, count in sorted(TALLY.items()):
        terminalreporter.write_line(f"{name}: {count}")


@pytest.fixture
def tally() -> Counter[str]:
    """Counts what the sweeps tried, for the end of the report."""
    return TALLY


@pytest.fixture(scope="session")
def sync() -> Program:
    return Program.built()


@pytest.fixture(scope="session")
def build(sync: Program) -> Path:
    """The build folder of the programs."""
    if not (sync.path.parent.parent / "build.ninja").exists():
        pytest.skip("XT_SYNC is not in a build folder")
    return sync.path.parent.parent


@pytest.fixture(scope="session")
def verify(sync: Program) -> Program:
    return sync.beside("xt-verify")


@pytest.fixture(scope="session")
def inspect(sync: Program) -> Program:
    return sync.beside("xt-inspect")


@pytest.fixture(scope="session")
def spark(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Spark]:
    session = Spark(tmp_path_factory.mktemp("spark"))
    yield session
    session.stop()


@pytest.fixture(scope="session")
def minio(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Minio]:
    with run_minio(tmp_path_factory.mktemp("minio")) as server:
        yield server


@pytest.fixture(scope="session")
def gcs(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Gcs]:
    with run_gcs(tmp_path_factory.mktemp("gcs")) as server:
        yield server


@pytest.fixture(scope="session")
def azurite(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Azurite]:
    with run_azurite(tmp_path_factory.mktemp("azurite")) as server:
        yield server


@pytest.fixture(scope="session")
def hdfs(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Hdfs]:
    with run_hdfs(tmp_path_factory.mktemp("hdfs")) as server:
        yield server


@pytest.fixture(scope="session")
def authority(tmp_path_factory: pytest.TempPathFactory) -> tuple[str, ssl.SSLContext]:
    return make_authority(tmp_path_factory.mktemp("tls"))


@pytest.fixture
def people(tmp_path: Path) -> Path:
    """A copy of the bundled Hudi table: six rows, partitioned by city."""
    return copy_example("people", tmp_path)


@pytest.fixture
def delta(tmp_path: Path) -> Path:
    """A Delta table of `sample(0, 10)`: one commit, and one file for each of two cities."""
    append_delta(tmp_path / "delta", sample(0, 10), ["city"])
    return tmp_path / "delta"
