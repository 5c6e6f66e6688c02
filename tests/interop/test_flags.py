"""Each flag does what the manual says."""

import json
import re
import time

import pyarrow as pa
import pytest
from deltalake import DeltaTable

from support.program import FAILED, REFUSED, ROOT, SUCCESS, USAGE, Program
from support.readers import iceberg_table, read, rows_of
from support.tables import append_delta, append_iceberg, append_parquet, fingerprint, sample

MANUAL = ROOT / "docs/xt-sync.md"


def append_commits(table, count):
    for start in range(10, 10 + count):
        append_delta(table, sample(start, start + 1), ["city"])


def test_version(sync):
    assert re.fullmatch(r"xt-sync \d+\.\d+\.\d+\n", sync.run("--version").stdout)


def test_the_manual_has_every_flag_and_key_of_the_help(sync):
    text = sync.run("--basepath", "/nowhere", "-h").stdout
    names = re.findall(r"--[\w-]+", text) + text.split("default for all:")[1].split("Exit status")[0].split()
    assert [name for name in names if f"`{name}" not in MANUAL.read_text()] == []


def test_the_manual_has_every_json_key(sync, delta):
    run = sync(delta, "ICEBERG")
    assert [
        key for key in [*run.json, *run.table, *run.target("ICEBERG")] if f"`{key}`" not in MANUAL.read_text()
    ] == []


def test_json(sync, delta):
    append_commits(delta, 1)
    run = sync(delta, "ICEBERG")
    table, target = run.table, run.target("ICEBERG")
    assert (run.json["status"], run.json["error"]) == ("synced", None)
    assert (table["name"], table["basePath"], table["sourceVersion"]) == ("delta", str(delta), "1")
    assert (target["versionBefore"], target["commits"], target["filesAdded"], target["rowsAdded"]) == (None, 1, 3, 11)
    assert "first sync" in target["reason"]
    assert 0 < target["seconds"] <= table["seconds"]


def test_json_tells_of_wrong_usage(sync):
    run = sync.run("--basepth", "/t", "--json", status=USAGE)
    assert run.json == {"status": "invalid", "error": run.errors[0], "tables": []}


@pytest.mark.parametrize("program", ["sync", "verify"])
def test_json_cannot_steer_a_terminal(sync, tmp_path, program):
    path = f"{tmp_path}/a\x9b2J\u202e\u2028b"
    words = ("--basepath", path, "--targets", "DELTA", "--json")
    run = Program(sync.path.with_name(f"xt-{program}")).run(*words, status=FAILED)
    assert not re.search("[\x9b\u202e\u2028]", run.stdout + run.stderr)
    assert run.table["basePath"] == path


@pytest.mark.parametrize("program", ["sync", "verify", "inspect"])
@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        ("--storage-option id=me key=hu/sh", "needs its own --storage-option"),
        ("--catalog-option=id=me token=hu/sh", "needs its own --catalog-option"),
        ("--catalog /lake --catalog https://me:hu/sh@127.0.0.1:1", "holds no user, password or query"),
        ("--catalog jdbc:postgresql://127.0.0.1:1/db?password=hu/sh --table db.t", "no catalog has such a URI"),
        ("--catalog postgresql://127.0.0.1:1/db?password=hu/sh --table db.t", "holds no user, password or query"),
    ],
)
def test_a_misplaced_secret_is_not_repeated(sync, program, words, complaint):
    run = Program(sync.path.with_name(f"xt-{program}")).run(*words.split(), "--targets", "DELTA", status=USAGE)
    assert complaint in run.stderr
    assert "hu/sh" not in run.stdout + run.stderr


def test_format_names_as_xtable_takes_them(sync, delta):
    flags = ["--sourceformat", " delta", "--targets", ",iceberg , Delta,", "--usedeltakernel"]
    assert sync.run("--basepath", f"file://{delta}//", *flags).stdout == SUCCESS + "ICEBERG\n"


def test_a_relative_path(sync, delta):
    assert sync("../delta/.", "ICEBERG", cwd=delta).table["basePath"] == str(delta)
    assert read("ICEBERG", delta) == rows_of(sample(0, 10))


def test_the_source_is_the_format_that_no_sync_wrote(sync, people):
    sync(people, "ICEBERG")
    assert sync(people, "DELTA").table["sourceFormat"] == "HUDI"


def test_tablename_and_namespace(sync, people):
    assert sync(people, "DELTA", "--tablename", 'a "name"', "--namespace", "x.y").table["name"] == 'a "name"'
    assert DeltaTable(people).metadata().name == 'a "name"'


def test_datapath_is_the_targets_root(sync, tmp_path):
    table = tmp_path / "t"
    append_iceberg(table, sample(0, 10), ["city"])
    sync(table, "DELTA", "--datapath", table / "data")
    assert read("DELTA", table / "data") == rows_of(sample(0, 10))
    assert not (table / "_delta_log").exists()


def test_targetpath_leaves_the_source_alone(sync, people, tmp_path):
    before = fingerprint(people)
    sync(people, "ICEBERG,DELTA", "--targetpath", tmp_path / "new/place")
    assert fingerprint(people) == before
    assert len(read("ICEBERG", tmp_path / "new/place")) == 6


def test_partitionspec_names_bare_folders(sync, tmp_path):
    append_parquet(tmp_path / "t/north", sample(0, 2))
    append_parquet(tmp_path / "t/south", sample(2, 3))
    sync(tmp_path / "t", "DELTA", "--partitionspec", "zone:VALUE")
    assert DeltaTable(tmp_path / "t").metadata().partition_columns == ["zone"]
    assert [row["id"] for row in read("DELTA", tmp_path / "t", "zone = 'south'")] == [2]


def test_dry_run_writes_nothing(sync, delta):
    before = fingerprint(delta), sorted(delta.iterdir())
    run = sync.run("--basepath", delta, "--targets", "ICEBERG,HUDI", "--dry-run")
    assert [line.split(";")[0] for line in run.stdout.splitlines()] == [
        f"{target}: would add 2 files (10 rows) and remove 0 files" for target in ("ICEBERG", "HUDI")
    ]
    assert (fingerprint(delta), sorted(delta.iterdir())) == before


@pytest.mark.parametrize(
    ("flags", "mode", "commits"),
    [
        ([], "incremental", 3),
        (["--max-replay", 3], "incremental", 3),
        (["--max-replay", 2], "full", 1),
        (["--mode", "full"], "full", 1),
    ],
)
def test_mode_and_max_replay(sync, delta, flags, mode, commits):
    sync(delta, "ICEBERG")
    append_commits(delta, 3)
    target = sync(delta, "ICEBERG", *flags).target("ICEBERG")
    assert (target["mode"], target["commits"], target["filesAdded"]) == (mode, commits, 3)
    assert read("ICEBERG", delta) == rows_of(sample(0, 13))


@pytest.mark.parametrize(("flags", "kept"), [([], 5), (["--max-versions", 2], 2), (["--retention", 0], 1)])
def test_retention_and_max_versions(sync, delta, flags, kept):
    sync(delta, "ICEBERG")
    append_commits(delta, 3)
    sync(delta, "ICEBERG")
    time.sleep(0.01)
    append_delta(delta, sample(13, 14), ["city"])
    sync(delta, "ICEBERG", *flags)
    assert len(iceberg_table(delta).snapshots()) == kept
    assert read("ICEBERG", delta) == rows_of(sample(0, 14))


@pytest.mark.parametrize(("flags", "planned"), [([], 1), (["--stats", "source"], 5)])
def test_stats(sync, people, flags, planned):
    assert sync(people, "ICEBERG", *flags).target("ICEBERG")["rowsAdded"] == 6
    assert len(iceberg_table(people).scan("age > 35").plan_files()) == planned


def test_view_changes_nothing_without_log_files(sync, people):
    sync(people, "DELTA", "--view", "read-optimized")
    assert len(read("DELTA", people)) == 6


@pytest.mark.parametrize(("flags", "version"), [([], 2), (["--iceberg-version", 3], 3)])
def test_iceberg_version(sync, delta, flags, version):
    sync(delta, "ICEBERG", *flags)
    assert {json.loads(file.read_text())["format-version"] for file in delta.glob("metadata/*.json")} == {version}


def test_accept_takes_the_risk_that_a_refusal_names(sync, tmp_path):
    table = tmp_path / "t"
    append_parquet(table, pa.table({"at": pa.array([1_700_000_000_123], pa.timestamp("ms", "UTC"))}))
    (risk,) = re.findall(r"--accept ([\w-]+)", sync(table, "ICEBERG", status=REFUSED).errors[0])
    assert any(risk in warning for warning in sync(table, "ICEBERG", "--accept", risk).warnings)
    assert read("ICEBERG", table)[0]["at"].microsecond == 123_000


def test_readers_turns_a_warning_into_a_refusal(sync, delta):
    assert "hudi-rs" in sync(delta, "HUDI", "--readers", "duckdb,hudi-rs", status=REFUSED).errors[0]
    assert sync(delta, "HUDI", "--readers", "spark").json["status"] == "synced"


@pytest.mark.parametrize("threads", [1, 8])
def test_threads(sync, people, threads):
    sync(people, "ICEBERG,DELTA", "--threads", threads)
    assert len(read("ICEBERG", people)) == len(read("DELTA", people)) == 6


def test_quiet_prints_only_errors(sync, delta):
    run = sync.run("--basepath", delta, "--targets", "ICEBERG,HUDI", "--quiet")
    assert (run.stdout, run.stderr) == ("", "")
    assert len(sync.run("--basepath", delta, "-q", status=USAGE).errors) == 1


def test_verbose_explains_on_standard_error(sync, delta):
    run = sync.run("--basepath", delta, "--targets", "ICEBERG", "--verbose")
    assert run.stdout == SUCCESS + "ICEBERG\n"
    assert "ICEBERG: added 2 files (10 rows) and removed 0 files in 1 commit" in run.stderr
