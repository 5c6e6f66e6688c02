"""Bad input gives one clear message and a status other than 0, and leaves nothing half-written."""

import os
import random

import pytest

from support.program import FAILED, REFUSED, USAGE
from support.readers import read, rows_of
from support.tables import APPENDERS, METADATA_FOLDERS, append_delta, copy_example, fingerprint, sample


def visible(folder):
    """All but our own folder, where what a failed commit staged waits for the next one."""
    return {name: file for name, file in fingerprint(folder).items() if not name.startswith("_xtkit/")}


def fails_cleanly(sync, folder, *arguments, status=FAILED):
    """Returns the one message of a run that changes nothing visible under the folder."""
    before = visible(folder)
    run = sync.run(*arguments, status=status)
    assert run.stdout == ""
    assert len(run.stderr.splitlines()) == 1, run.stderr
    assert visible(folder) == before
    return run.errors[0]


@pytest.mark.parametrize("flags", [[], ["--sourceformat", "HUDI"]])
def test_a_missing_path(sync, tmp_path, flags):
    message = fails_cleanly(sync, tmp_path, "--basepath", tmp_path / "t", "--targets", "ICEBERG,DELTA", *flags)
    assert f"{tmp_path}/t does not exist" in message
    assert not (tmp_path / "t").exists()


def test_a_name_cannot_steer_the_terminal(sync, tmp_path):
    path = tmp_path / "a\nb\x1b[2J"
    assert "a\\nb\\x1b[2J" in fails_cleanly(sync, tmp_path, "--basepath", path, "--targets", "DELTA")
    assert sync(path, "DELTA", status=FAILED).table["basePath"] == str(path)


@pytest.mark.parametrize("source", [None, "HUDI", "ICEBERG", "DELTA", "PAIMON", "PARQUET"])
def test_an_empty_folder(sync, tmp_path, source):
    flags = ["--sourceformat", source] if source else []
    flags += ["--basepath", tmp_path, "--targets", "DELTA,HUDI"]
    assert str(tmp_path) in fails_cleanly(sync, tmp_path, *flags, status=REFUSED if source == "PARQUET" else FAILED)


@pytest.mark.parametrize("source", ["ICEBERG", "DELTA", "PAIMON"])
def test_a_folder_of_another_format(sync, people, source):
    message = fails_cleanly(sync, people, "--basepath", people, "--sourceformat", source, "--targets", "ICEBERG,DELTA")
    assert "--sourceformat HUDI" in message


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--targets", "HUDI"], "own format"),
        (["--targets", "PAIMON"], "can be read but not written"),
        (["--targets", "DELTA", "--partitionspec", "town:VALUE"], "town"),
        (["--targets", "DELTA", "--partitionspec", "city"], "--partitionspec"),
        (["--targets", "ICEBERG", "--iceberg-version", "9"], "--iceberg-version"),
    ],
)
def test_flags_that_do_not_fit_the_table(sync, people, flags, cause):
    assert cause in fails_cleanly(sync, people, "--basepath", people, *flags, status=USAGE)


def test_a_missing_dataset_file(sync, tmp_path):
    assert "config.yaml" in fails_cleanly(sync, tmp_path, "-d", tmp_path / "config.yaml", status=USAGE)


DAMAGE = {
    "cut short": lambda content: content[: len(content) // 2],
    "noise": lambda content: random.Random(1).randbytes(len(content)),
    "zeros": lambda content: bytes(len(content)),
}


@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.parametrize(
    ("source", "pattern"),
    [
        ("DELTA", "_delta_log/*.json"),
        ("ICEBERG", "metadata/*.metadata.json"),
        ("ICEBERG", "metadata/snap-*.avro"),
        ("ICEBERG", "metadata/*-m0.avro"),
        ("HUDI", ".hoodie/*.commit"),
        ("HUDI", "city=SEA/*.parquet"),
        ("PARQUET", "city=NYC/*.parquet"),
    ],
)
def test_a_damaged_file_is_named(sync, tmp_path, source, pattern, damage):
    table = copy_example("people", tmp_path) if source == "HUDI" else tmp_path / "t"
    if source != "HUDI":
        APPENDERS[source](table, sample(0, 10), ["city"])
    file = max(table.glob(pattern))
    file.write_bytes(DAMAGE[damage](file.read_bytes()))
    flags = ["--sourceformat", source, "--targets", "ICEBERG,DELTA,HUDI"]
    assert file.name in fails_cleanly(sync, table, "--basepath", table, *flags)


def test_a_damaged_later_commit_leaves_the_target_as_it_was(sync, delta):
    sync(delta, "ICEBERG")
    append_delta(delta, sample(10, 20), ["city"])
    commit = max(delta.glob("_delta_log/*.json"))
    commit.write_bytes(commit.read_bytes()[:-40])
    assert commit.name in fails_cleanly(sync, delta, "--basepath", delta, "--targets", "ICEBERG")
    assert read("ICEBERG", delta) == rows_of(sample(0, 10))


@pytest.fixture(params=METADATA_FOLDERS)
def job(request, tmp_path):
    """A table, and one target for it."""
    APPENDERS["ICEBERG" if request.param == "DELTA" else "DELTA"](tmp_path / "t", sample(0, 10), ["city"])
    return tmp_path / "t", request.param


def test_a_read_only_folder(sync, job):
    table, target = job
    table.chmod(0o555)
    # Permissions bind root only once it has given up the right to override them.
    bound = sync.through("setpriv", "--bounding-set=-dac_override") if os.geteuid() == 0 else sync
    message = fails_cleanly(bound, table, "--basepath", table, "--targets", target, "--quiet")
    assert "Permission denied" in message
    assert "--targetpath" in message
    table.chmod(0o755)


def test_a_file_where_the_target_belongs(sync, job):
    table, target = job
    (table / METADATA_FOLDERS[target]).write_text("in the way")
    assert METADATA_FOLDERS[target] in fails_cleanly(sync, table, "--basepath", table, "--targets", target, "--quiet")


def test_writes_that_fail_half_way(sync, job):
    table, target = job
    limited = sync.through("prlimit", "--fsize=900")
    assert "File too large" in fails_cleanly(limited, table, "--basepath", table, "--targets", target, "--quiet")
    assert sync(table, target).target(target)["rowsAdded"] == 10
    assert list(table.glob("_xtkit/*/staging/*")) == []


def test_one_unwritable_target_does_not_stop_the_other(sync, people):
    (people / "_delta_log").write_text("in the way")
    run = sync(people, "DELTA,ICEBERG", status=FAILED)
    assert [target["status"] for target in run.table["targets"]] == ["failed", "synced"]
    assert len(read("ICEBERG", people)) == 6
