"""The Hudi target's history and upkeep, read back through the Hudi source."""

import json
import re
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from deltalake import DeltaTable, write_deltalake

from support.damage import Damage, add_hadoop_checksums
from support.program import REFUSED, Program, finish
from support.readers import Rows, delta_rs, rows_of
from support.tables import append_delta, append_iceberg, fingerprint, sample


def commits(table: Path) -> list[Any]:
    return [json.loads(file.read_text()) for file in sorted(table.glob(".hoodie/*.replacecommit"))]


def partition_fields(table: Path) -> str:
    lines = (table / ".hoodie/hoodie.properties").read_text().splitlines()
    return next(line.partition("=")[2] for line in lines if line.startswith("hoodie.table.partition.fields="))


def listed(sync: Program, table: Path) -> set[str]:
    """The names of the target's live files."""
    with tempfile.TemporaryDirectory() as folder:
        sync(table, "DELTA", "--sourceformat", "HUDI", "--targetpath", folder)
        return names(Path(folder))


def names(delta_table: Path) -> set[str]:
    return {uri.rpartition("/")[2] for uri in DeltaTable(delta_table).file_uris()}


def to_hudi(sync: Program, table: Path, *flags: object, source: str = "DELTA", status: int = 0) -> Any:
    return sync(table, "HUDI", "--sourceformat", source, *flags, status=status)


@pytest.fixture
def table(sync: Program, tmp_path: Path) -> Path:
    """A Delta table of two commits, each synced."""
    path = tmp_path / "t"
    for start in (0, 4):
        append_delta(path, sample(start, start + 4), partition_by=["city"])
        to_hudi(sync, path)
    return path


def test_each_commit_keeps_its_kind(sync: Program, table: Path) -> None:
    DeltaTable(table).optimize.compact()
    DeltaTable(table).delete("city = 'NYC'")
    write_deltalake(table, sample(8, 10), mode="overwrite")
    to_hudi(sync, table)
    kinds = [commit["operationType"] for commit in commits(table)]
    assert kinds == ["INSERT", "INSERT", "CLUSTER", "DELETE", "INSERT_OVERWRITE"]
    assert listed(sync, table) == names(table)


def test_a_commit_adds_only_log_files(sync: Program, table: Path) -> None:
    before = fingerprint(table / ".hoodie")
    append_delta(table, sample(8, 10), partition_by=["city"])
    to_hudi(sync, table)
    after = fingerprint(table / ".hoodie")
    assert before.items() <= after.items()
    assert [name for name in after.keys() - before.keys() if name.endswith(".hfile")] == []


def test_upkeep_bounds_the_table(sync: Program, table: Path) -> None:
    sizes = []
    for start in range(8, 48, 2):
        write_deltalake(table, sample(start, start + 2), mode="overwrite")
        to_hudi(sync, table, "--max-versions", 4)
        assert len(commits(table)) <= 4
        sizes.append(len(fingerprint(table / ".hoodie")))
    assert max(sizes[10:]) <= max(sizes[:10])
    assert listed(sync, table) == names(table)


def test_no_retention_leaves_one_version(sync: Program, table: Path) -> None:
    DeltaTable(table).delete("id < 2")
    to_hudi(sync, table, "--retention", 0)
    assert len(commits(table)) == 1
    assert listed(sync, table) == names(table)


def edit_behind_hadoops_back(file: Path) -> None:
    add_hadoop_checksums(file)
    file.write_text(file.read_text() + "owner=me\n")


DAMAGES: dict[str, Callable[[Path], object]] = {
    "no metadata table": lambda own: shutil.rmtree(own / "metadata"),
    "no log file": lambda own: next(own.glob("metadata/files/.files*")).unlink(),
    "a base file cut short": lambda own: next(own.glob("metadata/column_stats/*.hfile")).write_bytes(b"DATA"),
    "no first commit": lambda own: min(own.glob("*.replacecommit")).unlink(),
    "a last commit cut short": lambda own: max(own.glob("*.replacecommit")).write_text('{"extraMe'),
    "no properties": lambda own: (own / "hoodie.properties").unlink(),
    "properties with stale checksums": lambda own: edit_behind_hadoops_back(own / "hoodie.properties"),
    "no folder": shutil.rmtree,
}


@pytest.mark.parametrize("damage", DAMAGES)
def test_a_damaged_target_is_rebuilt(sync: Program, table: Path, damage: str) -> None:
    DAMAGES[damage](table / ".hoodie")
    run = to_hudi(sync, table)
    assert any("damaged" in warning for warning in run.warnings)
    assert listed(sync, table) == names(table)
    assert to_hudi(sync, table).target("HUDI")["status"] == "up-to-date"


@pytest.mark.parametrize("flags", [("--retention", 0), ("--mode", "full", "--force")], ids=["replay", "full"])
@pytest.mark.parametrize("block", [0, 1])
def test_damaged_statistics_are_mended_when_a_commit_meets_them(sync, table, flags, block):
    (file,) = table.glob(".hoodie/metadata/column_stats/*.hfile")
    content = file.read_bytes()
    start = [match.start() for match in re.finditer(b"DATABLK", content)][block]
    file.write_bytes(Damage(file, start + 70, 0xFF).applied_to(content))
    DeltaTable(table).delete("id < 2")
    assert any(file.name in warning and "rebuilt" in warning for warning in to_hudi(sync, table, *flags).warnings)
    sync.beside("xt-verify").run(table, "--targets", "HUDI", "--deep")
    assert listed(sync, table) == names(table)


def test_a_decided_commit_is_finished(sync: Program, table: Path) -> None:
    last = max(table.glob(".hoodie/*.replacecommit"))
    content = last.read_bytes()
    for file in (last, *table.glob(".hoodie/metadata/*/.*.log.*")):
        file.unlink()
    assert to_hudi(sync, table).target("HUDI")["commits"] == 0
    assert last.read_bytes() == content
    assert listed(sync, table) == names(table)


def test_racing_syncs_make_each_commit_once(sync: Program, table: Path) -> None:
    for start in range(8, 20, 2):
        append_delta(table, sample(start, start + 2), partition_by=["city"])
    flags = ("--basepath", table, "--sourceformat", "DELTA", "--targets", "HUDI")
    for racer in [sync.start(*flags) for _ in range(4)]:
        assert not any("damaged" in warning for warning in finish(racer).warnings)
    versions = [json.loads(commit["extraMetadata"]["XTABLE_METADATA"])["sourceIdentifier"] for commit in commits(table)]
    assert versions == [str(version) for version in range(8)]
    assert listed(sync, table) == names(table)


def test_a_foreign_commit_needs_force(sync: Program, table: Path) -> None:
    foreign = {"extraMetadata": {"schema": commits(table)[0]["extraMetadata"]["schema"]}, "operationType": "UPSERT"}
    (table / ".hoodie/20991231000000000.commit").write_text(json.dumps(foreign))
    assert "instant 20991231000000000 (UPSERT)" in to_hudi(sync, table, status=REFUSED).errors[0]
    to_hudi(sync, table, "--force")
    assert not list(table.glob(".hoodie/*.commit"))
    assert listed(sync, table) == names(table)


def test_a_native_table_is_no_target(sync: Program, people: Path, tmp_path: Path) -> None:
    append_delta(people / "inner", sample(0, 2))
    before = fingerprint(people)
    run = to_hudi(sync, people / "inner", "--targetpath", people, "--force", status=REFUSED)
    assert "native HUDI table" in run.errors[0]
    assert fingerprint(people) == before


def test_folders_that_no_longer_fit_need_force(sync: Program, tmp_path: Path) -> None:
    table, root = tmp_path / "t", tmp_path / "t/data"
    append_iceberg(table, sample(0, 2), partition_by=["city"])
    to_hudi(sync, table, "--datapath", root, source="ICEBERG")
    assert partition_fields(root) == "city"
    append_iceberg(table, sample(2, 3).set_column(4, "city", pa.array(["New York"])))
    assert "--force" in to_hudi(sync, table, "--datapath", root, source="ICEBERG", status=REFUSED).errors[0]
    to_hudi(sync, table, "--datapath", root, "--force", source="ICEBERG")
    assert partition_fields(root) == "_hoodie_folder"
    assert len(listed(sync, root)) == 3


def test_a_repartitioned_source_needs_no_flag(sync: Program, table: Path) -> None:
    write_deltalake(table, sample(0, 2), mode="overwrite", schema_mode="overwrite", partition_by=["name"])
    to_hudi(sync, table)
    assert partition_fields(table) == "name"
    assert listed(sync, table) == names(table)


def test_other_spellings_need_accepting(sync: Program, tmp_path: Path) -> None:
    append_delta(tmp_path, pa.table({"id": [1], "city": ["New York"]}), partition_by=["city"])
    assert "--accept folder-spelling" in to_hudi(sync, tmp_path, status=REFUSED).errors[0]
    to_hudi(sync, tmp_path, "--accept", "folder-spelling")
    assert partition_fields(tmp_path) == "city"


def test_padded_integers_come_back_as_integers(sync: Program, tmp_path: Path) -> None:
    table, copy = tmp_path / "t", tmp_path / "copy"
    want: Rows = []
    for month in (12, 1):
        (table / f"month={month:02}").mkdir(parents=True)
        pq.write_table(pa.table({"id": [month]}), table / f"month={month:02}/{month}.parquet")
        to_hudi(sync, table, source="PARQUET")
        want = rows_of([{"id": number, "month": number} for number in {12, month}])
    sync(table, "DELTA", "--sourceformat", "HUDI", "--targetpath", copy)
    assert delta_rs(copy) == want
    assert '"decimal"' in commits(table)[-1]["extraMetadata"]["schema"]
