"""Programs and plugins from outside the tree, built against the installed headers as the manual says."""

import shutil
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from deltalake import DeltaTable

from support.installed import Compiler, code_of, install
from support.program import FAILED, REFUSED, ROOT, USAGE, Program
from support.readers import duckdb_connection, read, rows_of, without_hudi_columns
from support.tables import append_delta, sample

SOURCES = Path(__file__).parent / "c"
FLAGS = "$(pkg-config --cflags --libs xtkit)"


@pytest.fixture(scope="module")
def prefix(build, tmp_path_factory):
    return install(build, tmp_path_factory.mktemp("stage"))


@pytest.fixture(scope="module")
def compiler(prefix, build):
    return Compiler.of(prefix, build)


@pytest.fixture(scope="module")
def built(compiler, tmp_path_factory):
    """A folder with the programs `mirror` and `threads`. The plugins LIST and LINES are installed."""
    folder = tmp_path_factory.mktemp("outside")
    for page, name in (("c-api.md", "mirror.c"), ("plugins.md", "list.c")):
        (folder / name).write_text(*code_of(page, "c"))
        compiler.run(*code_of(page, "sh"), folder)
    shutil.copytree(SOURCES, folder, dirs_exist_ok=True)
    compiler.run(code_of("plugins.md", "sh")[0].replace("list", "lines"), folder)
    compiler.run(f"cc threads.c -o threads {FLAGS}", folder)
    return folder


@pytest.fixture
def xt(prefix, built):
    """The installed program of a name."""
    return lambda name: Program(prefix / "bin" / f"xt-{name}")


def write_list(table, *starts):
    """Makes the table hold ten rows from each start, beside a file that it does not list. Returns those rows."""
    table.mkdir(exist_ok=True)
    for start in (*starts, 9000):
        if not (table / f"{start}.parquet").exists():
            pq.write_table(sample(start, start + 10), table / f"{start}.parquet")
    (table / "files.list").write_text("".join(f"{start}.parquet\n" for start in starts))
    return rows_of(pa.concat_tables(sample(start, start + 10) for start in starts))


def test_each_header_compiles_alone(prefix, compiler, tmp_path):
    headers = {path.name for path in (prefix / "include/xtkit").iterdir()}
    assert headers > {path.name for path in (ROOT / "core/include").iterdir()}
    for header in headers:
        (tmp_path / f"{header}.c").write_text(f"#include <{header}>\nint main(void);\n")
    compiler.run("cc -std=c11 -Wpedantic -fsyntax-only *.c $(pkg-config --cflags xtkit)", tmp_path)


def test_the_api_links_from_cxx(compiler, sync, tmp_path):
    (tmp_path / "main.cc").write_text("""
        #include <xtkit.h>
        #include <iostream>
        int main() {
            g_autoptr(XtRequest) request = xt_request_new();
            g_autoptr(GError) error = nullptr;
            std::cout << "xt-sync " << xt_version() << "\\n";
            return xt_request_set(request, "mode", "?", &error) || !xt_error_is(error, XT_ERROR_USAGE);
        }""")
    compiler.run(f"c++ -std=c++11 -Wpedantic main.cc -o main {FLAGS}", tmp_path)
    assert Program(tmp_path / "main").run().stdout == sync.run("--version").stdout


def test_the_manuals_program(built, people, tmp_path):
    mirror = Program(built / "mirror")
    run = mirror.run(people, "ICEBERG,DELTA")
    assert run.stdout == "ICEBERG: synced\nDELTA: synced\n"
    assert ": 5 files\n" in run.stderr
    assert without_hudi_columns(read("ICEBERG", people)) == without_hudi_columns(read("DELTA", people))
    assert len(read("DELTA", people)) == 6
    assert mirror.run(people, "DELTA").stdout == "DELTA: up-to-date\n"
    assert "does not exist" in mirror.run(tmp_path / "absent", "DELTA", status=FAILED).stderr
    assert "is not one of" in mirror.run(people, "ORC", status=USAGE).stderr


def test_the_manuals_plugin_serves_every_program(xt, built, tmp_path):
    table = tmp_path / "t"
    rows = write_list(table, 0, 10)
    assert Program(built / "mirror").run(table, "ICEBERG,DELTA").stdout == "ICEBERG: synced\nDELTA: synced\n"
    assert read("ICEBERG", table) == read("DELTA", table) == rows

    rows = write_list(table, 10, 20, 30)
    xt("verify").run(table, status=FAILED)
    run = xt("sync")(table, "ICEBERG,DELTA,HUDI")
    assert run.table["sourceFormat"] == "LIST"
    assert (run.target("DELTA")["filesAdded"], run.target("DELTA")["filesRemoved"]) == (2, 1)
    assert read("ICEBERG", table) == read("DELTA", table) == rows
    assert xt("sync")(table, "DELTA", "--sourceformat", "list").table["status"] == "up-to-date"
    formats = xt("verify").run(table, "--deep", "--json").table["formats"]
    assert [check["format"] for check in formats] == ["LIST", "DELTA", "HUDI", "ICEBERG"]

    assert "libxt-list.so" in xt("inspect").run("plugins", "--json").stdout
    assert xt("inspect").run(table, "--json").records[0]["format"] == "LIST"
    files = xt("inspect").run("files", table, "--json").records
    assert sorted(Path(file["path"]).stem for file in files) == ["10", "20", "30"]
    for command in ("schema", "partitions", "history", "check"):
        assert xt("inspect").run(command, table).stdout
    assert "LIST" in xt("inspect").run("manifests", table, status=USAGE).stderr
    assert "read but not written" in xt("sync")(table, "LIST", "--sourceformat", "DELTA", status=USAGE).stderr


def test_a_target_from_outside_serves_every_program(xt, tmp_path, delta):
    def listed_rows():
        paths = max((table / "_lines").iterdir()).read_text().split("\n")[2:]
        return rows_of(duckdb_connection().execute("FROM read_parquet(?)", [paths]).to_arrow_table())

    table = tmp_path / "t"
    append_delta(table, sample(0, 10))
    assert xt("sync")(table, "LINES").target("LINES")["status"] == "synced"
    append_delta(table, sample(10, 20))
    DeltaTable(table).delete("id < 5")
    assert xt("sync")(table, "LINES").target("LINES")["commits"] == 2
    assert listed_rows() == rows_of(sample(5, 20))
    assert xt("sync")(table, "LINES").target("LINES")["status"] == "up-to-date"
    assert [check["format"] for check in xt("verify").run(table, "--json").table["formats"]] == ["DELTA", "LINES"]
    assert [record["format"] for record in xt("inspect").run(table, "--json").records] == ["DELTA", "LINES"]
    assert len(xt("inspect").run("files", table, "--format", "LINES", "--json").records) == 2
    assert "no partitions" in xt("sync")(delta, "LINES", status=REFUSED).target("LINES")["error"]


@pytest.mark.parametrize(
    ("right", "wrong", "complaint"),
    [
        (".abi_version = XT_PLUGIN_ABI", ".abi_version = 0", "built for plugin interface 0"),
        (".scan = scan_files", ".changes = scan_files", "XtSourceOps of"),
        ('"LIST"', '"list"', "does not provide that format"),
        ("sizeof(XtPlugin)", "offsetof(XtPlugin, target), .target = (const void *)1", None),
    ],
    ids=["another interface", "a function missing", "another name", "from before the struct grew"],
)
def test_what_the_loader_makes_of_a_plugin(xt, compiler, prefix, tmp_path, right, wrong, complaint):
    (source,) = code_of("plugins.md", "c")
    (tmp_path / "list.c").write_text(source.replace(right, wrong))
    compiler.run(f"cc -shared -fPIC list.c -o libxt-list.so {FLAGS}", tmp_path)
    env = {"XT_PLUGIN_PATH": f"{tmp_path}:{next(prefix.rglob('libxt-delta.so')).parent}"}
    rows = write_list(tmp_path / "t", 0)
    run = xt("sync")(tmp_path / "t", "DELTA", env=env, status=FAILED if complaint else 0)
    if complaint:
        assert complaint in run.errors[0]
        assert "xtkit-list" not in run.errors[0]
    else:
        assert read("DELTA", tmp_path / "t") == rows


def test_threads_share_a_context_and_one_is_cancelled(xt, built, tmp_path):
    cancelled, shared, *others = (tmp_path / name for name in "abcde")
    rows = {table: write_list(table, *range(0, 10 * n, 10)) for n, table in enumerate([cancelled, shared, *others], 2)}
    tables = [cancelled, shared, shared, shared, *others]
    run = Program(built / "threads").run(*tables)
    assert run.stderr == ""
    first, *rest = run.records
    assert first["result"]["status"] == "failed"
    assert all("cancelled" in target["error"] and not target["commits"] for target in first["result"]["targets"])
    assert all(call["result"]["status"] in ("synced", "up-to-date") for call in rest)
    assert sum(target["commits"] for call in rest[:3] for target in call["result"]["targets"]) == 2
    assert [call["files"] for call in rest[3:]] == [4, 5, 6]

    assert xt("sync")(cancelled, "ICEBERG,DELTA").table["status"] == "synced"
    for table, expected in rows.items():
        assert read("ICEBERG", table) == read("DELTA", table) == expected
