"""xt-verify's statuses, output and flags."""

import json
import os
import pty
import shutil

import pytest
from deltalake import DeltaTable

from support import tamper
from support.program import BEHIND, FAILED, USAGE, finish
from support.readers import pyiceberg
from support.tables import APPENDERS, append_delta, fingerprint, sample, write_config

ALL = "DELTA,ICEBERG,HUDI"


def verdicts(run):
    return {check["format"]: check["verdict"] for check in run.table["formats"]}


@pytest.mark.parametrize("source", APPENDERS)
def test_agreement_and_lag(sync, verify, tmp_path, source):
    table = tmp_path / "t"
    APPENDERS[source](table, sample(0, 10), ["city"])
    sync(table, ALL)
    before = fingerprint(table)
    checks = verify.run(table, "--deep", "--json").table["formats"]
    assert fingerprint(table) == before
    assert [check["role"] for check in checks] == ["source"] + ["target"] * (len(checks) - 1)
    assert {check["format"] for check in checks} == {source, *ALL.split(",")}
    size = sum(file.stat().st_size for file in table.rglob("city=*/*.parquet"))
    assert {(check["rows"], check["files"], check["bytes"]) for check in checks} == {(10, 2, size)}

    for start in (10, 12):
        APPENDERS[source](table, sample(start, start + 2), ["city"])
    lag = 1 if source == "PARQUET" else 2
    newest, *targets = verify.run(table, "--deep", "--json", status=BEHIND).table["formats"]
    assert newest["rows"] == 14
    assert {(t["verdict"], t["behind"], t["rows"], t["expected"]["rows"]) for t in targets} == {("behind", lag, 10, 10)}
    assert f"behind by {lag} commit" in verify.run(table, "--max-lag", lag - 1, status=BEHIND).stdout
    verify.run(table, "--max-lag", lag)


def test_a_fault_outweighs_lag(sync, verify, delta):
    sync(delta, "ICEBERG,HUDI")
    append_delta(delta, sample(10, 12), ["city"])
    tamper.edit_iceberg_entries(delta, list.pop)
    run = verify.run(delta, "--json", status=FAILED)
    assert verdicts(run) == {"DELTA": "agrees", "HUDI": "behind", "ICEBERG": "differs"}


def test_a_version_that_the_source_has_lost_cannot_be_checked(sync, verify, delta):
    sync(delta, "ICEBERG")
    append_delta(delta, sample(10, 12), ["city"])
    DeltaTable(delta).create_checkpoint()
    (delta / f"_delta_log/{0:020}.json").unlink()
    check = verify.run(delta, "--json", status=FAILED).table["formats"][1]
    assert (check["verdict"], check["remedy"]) == ("unchecked", "run xt-sync")
    assert "no longer has the version 0" in check["error"]


def test_a_format_that_is_expected_but_absent(sync, verify, delta):
    sync(delta, "ICEBERG")
    run = verify.run("--basepath", delta, "--targets", "ICEBERG,HUDI", "--json", status=FAILED)
    assert verdicts(run) == {"DELTA": "agrees", "HUDI": "unchecked", "ICEBERG": "agrees"}
    assert "holds no HUDI table" in run.errors[0]


@pytest.mark.parametrize("flags", [(), ("--targets", "ICEBERG")])
def test_a_format_whose_plugin_is_missing(sync, verify, delta, tmp_path, flags):
    sync(delta, "ICEBERG")
    (tmp_path / "plugins").mkdir()
    (tmp_path / "plugins/libxt-delta.so").symlink_to(sync.path.parents[1] / "plugins/libxt-delta.so")
    run = verify.run(delta, *flags, status=FAILED, env={"XT_PLUGIN_PATH": str(tmp_path / "plugins")})
    assert "install the package xtkit-iceberg" in run.stdout


def test_one_format_alone(verify, delta):
    assert "nothing was compared" in verify.run(delta).stdout
    assert "checked against its data files" in verify.run(delta, "--deep").stdout
    tamper.edit_delta_log(delta, lambda actions: actions[-1]["add"]["stats"]["minValues"].update(id=3))
    verify.run(delta)
    assert "the minimum of id is listed as 3" in verify.run(delta, "--deep", status=FAILED).stdout


def as_xtable(table):
    tamper.edit_json(tamper.iceberg_metadata(table), lambda metadata: strip(metadata, "xtkit."))


def strip(metadata, prefix):
    for holder in (metadata["properties"], *(snapshot["summary"] for snapshot in metadata["snapshots"])):
        for key in [key for key in holder if key.startswith((prefix, "engine-"))]:
            del holder[key]


def test_xtables_output_is_compared_at_its_watermark(sync, verify, delta):
    sync(delta, "ICEBERG")
    as_xtable(delta)
    append_delta(delta, sample(10, 12), ["city"])
    check = verify.run(delta, "--deep", "--json", status=BEHIND).table["formats"][1]
    assert (check["mirrors"], check["behind"]) == ("0", 1)


def test_another_tools_output_is_compared_with_the_newest(sync, verify, delta):
    sync(delta, "ICEBERG")
    as_xtable(delta)
    tamper.edit_json(tamper.iceberg_metadata(delta), lambda metadata: strip(metadata, "XTABLE"))
    assert "--sourceformat" in verify.run(delta, status=USAGE).errors[0]
    verify.run(delta, "--sourceformat", "DELTA", "--deep")
    append_delta(delta, sample(10, 11), ["city"])
    assert "no sync wrote this table" in verify.run(delta, "--targets", "ICEBERG", status=FAILED).stdout


def test_many_faults_are_counted_and_the_first_named(sync, verify, tmp_path):
    table = tmp_path / "t"
    append_delta(table, sample(0, 12), ["id"])
    sync(table, "ICEBERG")
    tamper.edit_iceberg_entries(table, list.clear)
    check = verify.run(table, "--json", status=FAILED).table["formats"][1]
    named = [finding["file"] for finding in check["findings"] if finding["kind"] == "missing-file"]
    assert named == sorted(map(str, table.glob("id=*/*.parquet")))[:5]
    assert check["findingCount"] == 24  # each file, and each partition


def test_the_file_of_xt_sync(sync, verify, delta, people, tmp_path):
    datasets = [{"tableBasePath": delta, "targetPath": tmp_path / "aside"}, {"tableBasePath": people, "force": True}]
    config = write_config(tmp_path, datasets, targetFormats=["ICEBERG"])
    sync.run("-d", config)
    assert verify.run("-d", config).stdout.count("agrees") == 2
    shutil.rmtree(people)
    document = verify.run("--datasetconfig", config, "--json", status=FAILED).json
    assert [table["verdict"] for table in document["tables"]] == ["agrees", "unchecked"]


def test_a_sync_can_verify(sync, delta):
    assert sync(delta, "ICEBERG", "--verify", "--deep").table["verification"]["verdict"] == "agrees"
    tamper.edit_iceberg_entries(delta, lambda entries: entries[0]["data_file"].update(record_count=0))
    assert len(pyiceberg(delta)) == 5
    assert sync(delta, "ICEBERG").table["verification"] is None
    run = sync(delta, "ICEBERG", "--verify", status=FAILED)
    assert "ICEBERG differs: row-count" in run.errors[0]


def test_mistakes(verify, tmp_path):
    assert "does not exist" in verify.run(tmp_path / "none", status=FAILED).errors[0]
    assert json.loads(verify.run("--json", status=USAGE).stdout)["verdict"] == "invalid"
    assert "unknown flag" in verify.run(tmp_path, "--continuousMode", status=USAGE).errors[0]


def test_names_cannot_steer_a_terminal_and_only_one_gets_colour(sync, verify, tmp_path):
    table = tmp_path / "a\x1b[2Jb"
    append_delta(tmp_path / "t", sample(0, 2))
    (tmp_path / "t").rename(table)
    sync(table, "ICEBERG")
    tamper.edit_iceberg_entries(table, list.pop)
    text = verify.run(table, status=FAILED).stdout
    assert "\x1b" not in text and "a\\x1b[2Jb" in text
    ours, theirs = pty.openpty()
    finish(verify.start(table, stdout=theirs, env={"TERM": "xterm", "NO_COLOR": ""}), FAILED)
    assert b"\x1b[31mdiffers" in os.read(ours, 65536)
    os.close(ours)
    os.close(theirs)
