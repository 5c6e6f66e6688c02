"""xt-inspect's commands, against what delta-rs, pyiceberg and pypaimon say of the same tables."""

import json
import os
import pty
import re
import shutil
import unicodedata
from pathlib import Path

import pyarrow as pa
import pytest
from deltalake import DeltaTable
from pyiceberg.types import StringType

from support.paimon import Paimon
from support.program import FAILED, REFUSED, ROOT, USAGE, finish
from support.tables import APPENDERS, append_delta, append_iceberg, fingerprint, open_iceberg, sample


@pytest.fixture
def ask(inspect):
    return lambda *arguments: inspect.run(*arguments, "--json").records


def pick(records, *keys):
    return [tuple(record[key] for key in keys) for record in records]


@pytest.mark.parametrize("source", APPENDERS)
def test_overview_tells_how_far_targets_are_behind(sync, inspect, ask, tmp_path, source):
    table = tmp_path / "t"
    APPENDERS[source](table, sample(0, 10), ["city"])
    sync(table, "HUDI")
    for start in (10, 12):
        APPENDERS[source](table, sample(start, start + 2), ["city"])
    before = fingerprint(table)
    own, target = ask(table)
    assert pick([own, target], "format", "role", "rows", "files") == [
        (source, "source", 14, 6),
        ("HUDI", "target", 10, 2),
    ]
    assert own["bytes"] == sum(file.stat().st_size for file in table.rglob("*.parquet"))
    assert own["partitioning"] == ["city"]
    assert ("behind" if source == "PARQUET" else "behind by 2 commits") in inspect.run(table).stdout
    inspect.run("check", table)
    assert fingerprint(table) == before


def test_delta_history_and_each_version(ask, delta):
    append_delta(delta, sample(10, 14), ["city"])
    DeltaTable(delta).create_checkpoint()
    DeltaTable(delta).delete("id = 12")
    history = ask("history", delta)
    assert pick(history, "version", "operation") == [
        (str(c["version"]), c["operation"]) for c in DeltaTable(delta).history()
    ]
    assert pick(history, "filesAdded", "filesRemoved", "rowsAdded") == [(1, 1, 1), (2, 0, 4), (2, 0, 10)]
    for version in range(3):
        files = ask("files", delta, "--at", version)
        assert {file["path"] for file in files} == set(DeltaTable(delta, version).file_uris())
        assert sum(file["rows"] for file in files) == DeltaTable(delta, version).count()
    assert pick(ask("manifests", delta), "kind", "version") == [("checkpoint", 1), ("commit", 2)]
    assert sorted(pick(ask("diff", delta, 1, 2), "change", "rowsBefore", "rowsAfter")) == [
        ("file-added", 0, 1),
        ("file-removed", 2, 0),
    ]


def test_a_time_names_the_version_that_was_newest(inspect, ask, delta):
    append_delta(delta, sample(10, 14), ["city"])
    for version, seconds in enumerate((1_700_000_000, 1_700_086_400)):
        os.utime(delta / f"_delta_log/{version:020}.json", (seconds, seconds))
    assert len(ask("files", delta, "--at", "2023-11-15")) == 2
    assert len(ask("files", delta, "--at", "2023-11-15T22:13:20Z")) == 4
    assert "as old as 2020-01-01" in inspect.run("files", delta, "--at", "2020-01-01", status=FAILED).errors[0]


def test_a_delta_version_whose_log_was_cleaned_is_listed_but_not_read(inspect, ask, delta):
    for start in (10, 12):
        append_delta(delta, sample(start, start + 2), ["city"])
    DeltaTable(delta).create_checkpoint()
    (delta / f"_delta_log/{0:020}.json").unlink()
    assert pick(ask("history", delta), "version") == [("2",), ("1",)]
    assert "can no longer be read" in inspect.run("files", delta, "--at", 1, status=FAILED).errors[0]


def test_iceberg_history_schema_and_manifests(ask, tmp_path):
    path = tmp_path / "t"
    append_iceberg(path, sample(0, 10), ["city"])
    append_iceberg(path, sample(10, 14))
    table = open_iceberg(path, sample(0, 0).schema)
    table.delete("city = 'NYC'")
    table.update_schema().rename_column("name", "label").add_column("note", StringType()).commit()
    snapshots = table.snapshots()[::-1]
    history = ask("history", path)
    assert pick(history, "version", "operation") == [(str(s.snapshot_id), s.summary.operation.value) for s in snapshots]
    assert pick(history, "filesAdded", "filesRemoved", "rowsAdded", "rowsRemoved") == [
        (0, 2, 0, 7),
        (2, 0, 4, 0),
        (2, 0, 10, 0),
    ]
    assert pick(ask("schema", path), "id", "name") == [(field.field_id, field.name) for field in table.schema().fields]
    assert pick(ask("manifests", path)[1:], "path", "bytes", "filesRemoved") == [
        (m.manifest_path.removeprefix("file://"), m.manifest_length, m.deleted_files_count)
        for m in snapshots[0].manifests(table.io)
    ]
    changes = [change for change in ask("diff", path, snapshots[1].snapshot_id) if "column" in change]
    assert pick(changes, "change", "before", "after") == [
        ("column-renamed", "name", "label"),
        ("column-added", None, "string"),
    ]


def test_paimon_history_and_manifests(ask, tmp_path):
    paimon = Paimon(tmp_path)
    paimon.create({"id": pa.int32()}, {})
    paimon.insert((1,), (2,))
    paimon.insert((3,), overwrite=True)
    history = pick(ask("history", paimon.path), "version", "operation", "rowsAdded", "rowsRemoved")
    assert history == [("2", "OVERWRITE", 1, 2), ("1", "APPEND", 2, 0)]
    assert pick(ask("files", paimon.path, "--at", 1), "rows") == [(2,)]
    manifests = ask("manifests", paimon.path)
    assert [file["kind"] for file in manifests] == ["base list", "base", "delta list", "delta"]
    assert all(Path(file["path"]).stat().st_size == file["bytes"] for file in manifests)


def test_overview_of_rows_that_only_their_engine_can_merge(inspect, tmp_path):
    paimon = Paimon(tmp_path)
    paimon.create({"id": pa.int32(), "v": pa.int32()}, {"merge-engine": "partial-update"}, key="id")
    paimon.insert((1, 1))
    paimon.insert((1, None))
    run = inspect.run(paimon.path, "--json")
    assert pick(run.records, "version", "rows") == [("2", None)]
    assert "read-optimized" in run.warnings[0]
    inspect.run("files", paimon.path, status=REFUSED)


def test_a_savepoint_does_not_hide_its_commit(ask, people):
    (commit,) = people.glob(".hoodie/*.commit")
    commit.with_suffix(".savepoint").touch()
    (people / ".hoodie/20270101000000000.replacecommit").write_text(
        json.dumps(
            {"partitionToReplaceFileIds": {"city=NYC": [next(people.glob("city=NYC/*.parquet")).name.split("_")[0]]}}
        )
    )
    assert (len(ask("files", people)), len(ask("files", people, "--at", commit.stem))) == (4, 5)


def test_hudi_history_shows_pending_instants(inspect, ask, people):
    (people / ".hoodie/20270101000000000.commit.requested").touch()
    (people / ".hoodie/20270101000000000.inflight").touch()
    (people / ".hoodie/20270102000000000.clean.requested").touch()
    assert pick(ask("history", people), "operation", "pending", "rowsAdded") == [
        ("clean", "requested", None),
        ("commit", "inflight", None),
        ("commit BULK_INSERT", None, 6),
    ]
    assert "not complete" in inspect.run("files", people, "--at", "20270101000000000", status=FAILED).errors[0]


@pytest.mark.parametrize("target", ["DELTA", "HUDI", "ICEBERG"])
def test_each_commit_of_a_target_names_the_version_that_it_mirrors(sync, ask, tmp_path, target):
    paimon = Paimon(tmp_path)  # whose watermarks do not tell snapshots apart
    paimon.create({"id": pa.int32()}, {})
    for step in range(3):
        paimon.insert((step,), overwrite=step == 2)
        sync(paimon.path, target)
    history = ask("history", paimon.path, "--format", target)
    assert pick(history, "sourceFormat", "mirrors") == [("PAIMON", version) for version in "321"]
    for commit in history:
        theirs = ask("files", paimon.path, "--format", target, "--at", commit["version"])
        assert sorted(pick(theirs, "path")) == sorted(
            pick(ask("files", paimon.path, "--at", commit["mirrors"]), "path")
        )


def test_statistics_and_partitions(inspect, ask, delta):
    (file,) = ask("files", delta, "--partition", "city=SFO", "--with-stats")
    assert file["values"] == {"city": "SFO"}
    assert file["stats"]["id"] == {"min": 1, "max": 9, "nulls": 0}
    assert file["stats"]["score"]["nulls"] == 1
    assert re.search(r"^name +0 +- +name-0001 +name-0009$", inspect.run("files", delta, "--with-stats").stdout, re.M)
    assert pick(ask("partitions", delta), "partition", "files", "rows") == [("city=NYC", 1, 5), ("city=SFO", 1, 5)]
    assert "city=VALUE" in inspect.run("files", delta, "--partition", "town=SFO", status=USAGE).errors[0]


def test_check_names_refusals_and_draws_sizes(inspect, tmp_path):
    append_delta(tmp_path / "t", pa.table({"a-b": [1]}))
    run = inspect.run("check", tmp_path / "t", status=REFUSED)
    assert re.match(r"HUDI: refused\n  .*a-b.*\n(  warning.*\n)*ICEBERG: can be synced\n", run.stdout)
    assert re.search(r"< 4 KiB +1 +\d+  #{40}\n", run.stdout)
    inspect.run("check", tmp_path / "t", "--targets", "ICEBERG")


def test_plugins_say_why_they_do_not_load(inspect, tmp_path):
    (delta,) = (plugin for plugin in inspect.run("plugins", "--json").records if plugin["name"] == "DELTA")
    shutil.copy(delta["path"], tmp_path)
    (tmp_path / "libxt-hudi.so").write_text("no library")
    shown = inspect.run("plugins", env={"XT_PLUGIN_PATH": str(tmp_path)}).stdout
    assert re.search(r"DELTA +source, target", shown)
    assert re.search(r"HUDI +not loaded .*libxt-hudi\.so", shown)


def test_names_cannot_steer_a_terminal_and_wide_ones_align(inspect, tmp_path):
    names = ["北京市", "e\u0301", "a\x1b[2Jb", "c\x9b\u202e\nd", "plain"]
    append_delta(tmp_path / "t", pa.table({name: [1] for name in names}))
    lines = inspect.run("schema", tmp_path / "t").stdout.splitlines()[1:]
    widths = {
        sum(
            0 if unicodedata.combining(c) else 1 + (unicodedata.east_asian_width(c) == "W")
            for c in line.split("long")[0]
        )
        for line in lines
    }
    assert (len(lines), len(widths)) == (len(names), 1)
    run = inspect.run("schema", tmp_path / "t", "--json")
    assert [field["name"] for field in run.records] == names
    dumped = inspect.run("dump", tmp_path / f"t/_delta_log/{0:020}.json").stdout
    assert not re.search("[\x1b\x9b\u202e]", "".join([*lines, run.stdout, dumped]))


@pytest.mark.parametrize(("no_colour", "coloured"), [("", True), ("1", False)])
def test_colour_needs_a_terminal(inspect, delta, no_colour, coloured):
    ours, theirs = pty.openpty()
    inspect.run("history", delta, stdout=theirs, env={"NO_COLOR": no_colour, "TERM": "xterm"})
    assert (b"\x1b[" in os.read(ours, 4096)) == coloured
    os.close(ours)
    os.close(theirs)
    assert "\x1b" not in inspect.run("history", delta).stdout


@pytest.mark.parametrize("flags", [(), ("--json",)], ids=["table", "json"])
def test_a_reader_may_leave_before_the_rest_is_read(inspect, delta, flags):
    commit = delta / f"_delta_log/{1:020}.json"
    add = {"partitionValues": {"city": "A"}, "size": 1, "modificationTime": 1, "stats": '{"numRecords":1}'}
    commit.write_text("".join(json.dumps({"add": {"path": f"{i}.parquet"} | add}) + "\n" for i in range(20_000)))
    with commit.open("a") as log:
        log.write("damage that only a full read finds")
    for command in (("dump", commit), ("files", delta)):
        if command[0] == "files":
            commit.write_text(commit.read_text().rpartition("\n")[0])
        process = inspect.start(*command, *flags)
        assert process.stdout.readline()
        process.stdout.close()
        process.stdout = None
        assert finish(process).stderr == ""


def test_a_full_disk_is_a_failure(inspect, delta):
    with open("/dev/full", "w") as full:
        assert "No space" in inspect.run("files", delta, stdout=full, status=FAILED).errors[0]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((), "name a table"),
        (("dump",), "name a file"),
        (("histroy", "t"), "did you mean history?"),
        (("diff", "t"), "name one version or two"),
        (("files", "t", "u"), "unexpected argument 'u'"),
        (("schema", "t", "--with-stats"), "goes only with: files"),
        (("files", "t", "--formt", "DELTA"), "did you mean --format?"),
    ],
)
def test_wrong_usage(inspect, arguments, message):
    assert message in inspect.run(*arguments, status=USAGE).errors[0]


def test_help_and_manual_have_every_command_and_key(sync, inspect, ask, delta):
    append_delta(delta, sample(10, 12), ["city"])
    sync(delta, "ICEBERG")
    manual = (ROOT / "docs/xt-inspect.md").read_text().partition("## JSON")[2]
    commands = re.findall(r"^  ([a-z]+) ", inspect.run("--help").stdout, re.M)
    assert len(commands) == 10
    for command in set(commands) - {"dump"}:
        operands = {"plugins": (), "diff": (delta, 0), "files": (delta, "--with-stats")}.get(command, (delta,))
        documented = re.search(rf"^\| `{command}` \|(.*)", manual, re.M)[1]
        keys = {key for record in ask(command, *operands) for key in record}
        assert keys
        assert keys <= set(re.findall(r"`(\w+)`", documented)), command
