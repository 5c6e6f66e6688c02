"""Several tables from one YAML file. tests/unit/cli has the file's syntax."""

import os

import pyarrow as pa
import pytest

from support.program import FAILED, REFUSED, SUCCESS, USAGE
from support.readers import read, rows_of
from support.tables import append_parquet, fingerprint, sample, write_config

XTABLE_CONFIG = """\
sourceFormat: HUDI
targetFormats:
  - DELTA
  - ICEBERG
datasets:
  -
    tableBasePath: file://{}
    tableName: people
    partitionSpec: city:VALUE
"""


@pytest.mark.parametrize(
    ("flag", "encoding", "newline"),
    [("--datasetconfig", "utf-8", "\n"), ("--datasetConfig", "utf-8-sig", "\r\n"), ("-d", "utf-16", "\r\n")],
)
def test_xtables_own_file(sync, people, tmp_path, flag, encoding, newline):
    config = tmp_path / "my_config.yaml"
    config.write_text(XTABLE_CONFIG.format(people), encoding=encoding, newline=newline)
    run = sync.run(flag, config)
    assert (run.stdout, run.stderr) == (SUCCESS + "DELTA,ICEBERG\n", "")
    assert len(read("DELTA", people)) == 6


def test_a_pipe_as_the_file(sync, people):
    reading, writing = os.pipe()
    with open(writing, "w") as pipe:
        pipe.write(XTABLE_CONFIG.format(people))
    with open(reading) as pipe:
        assert sync.run("-d", "/dev/stdin", stdin=pipe).stdout == SUCCESS + "DELTA,ICEBERG\n"


def test_one_failure_does_not_stop_the_rest(sync, people, delta, tmp_path):
    tables = [people, tmp_path / "missing", delta]
    config = write_config(tmp_path, [{"tableBasePath": table} for table in tables], targetFormats="iceberg")
    run = sync.run("-d", config, "--threads", 1, status=FAILED)
    assert run.stdout == "".join(f"{table}:\n{SUCCESS}ICEBERG\n" for table in (people, delta))
    assert len(run.errors) == 1
    assert run.errors[0].startswith(f"{tmp_path}/missing: ")
    assert read("ICEBERG", delta) == rows_of(sample(0, 10))

    document = sync.run("-d", config, "--json", status=FAILED).json
    assert document["status"] == "failed"
    assert [table["status"] for table in document["tables"]] == ["up-to-date", "failed", "up-to-date"]


def test_a_refusal_gives_its_status_only_if_nothing_failed(sync, delta, tmp_path):
    append_parquet(tmp_path / "millis", pa.table({"at": pa.array([1], pa.timestamp("ms", "UTC"))}))
    datasets = [{"tableBasePath": delta}, {"tableBasePath": tmp_path / "millis"}]
    sync.run("-d", write_config(tmp_path, datasets, targetFormats="ICEBERG"), status=REFUSED)
    datasets.append({"tableBasePath": tmp_path / "missing"})
    sync.run("-d", write_config(tmp_path, datasets, targetFormats="ICEBERG"), status=FAILED)


def test_a_mistake_stops_the_run_before_any_table(sync, delta, tmp_path):
    before = fingerprint(delta)
    config = write_config(tmp_path, [{"tableBasePath": delta}, {"tableBasPath": "/b"}], targetFormats="ICEBERG")
    run = sync.run("-d", config, status=USAGE)
    assert run.errors == [f"{config}, line 4: unknown key 'tableBasPath'; did you mean 'tableBasePath'?"]
    assert fingerprint(delta) == before


def test_what_xtable_ignores_is_ignored_with_a_warning(sync, delta, tmp_path):
    config = write_config(tmp_path, [{"tableBasePath": delta, "owner": "me"}], targetFormats="ICEBERG")
    run = sync.run("-d", config, "--tablename", "other", "--json")
    assert run.table["name"] == "delta"
    assert run.warnings[:2] == [
        "--tablename is ignored with --datasetconfig; set tableName in the file",
        f"{config}, line 3: unknown key 'owner' is ignored",
    ]


def test_a_hundred_tables_with_few_descriptors(sync, delta, tmp_path):
    datasets = [{"tableName": f"t{i}", "targetPath": tmp_path / f"t{i}"} for i in range(100)]
    config = write_config(tmp_path, datasets, tableBasePath=delta, targetFormats=["ICEBERG"])
    tables = sync.through("prlimit", "--nofile=64").run("-d", config, "--threads", 4, "--json").json["tables"]
    assert [(table["name"], table["status"]) for table in tables] == [(f"t{i}", "synced") for i in range(100)]
    assert read("ICEBERG", tmp_path / "t99") == rows_of(sample(0, 10))
