"""sync and verify: their results, errors, options and messages."""

import dataclasses
import json
import logging
import os
import pickle
import re
import threading

import pyarrow as pa
import pytest

import xtkit
from lake import glue_options, output_of, start
from servers.glue import Glue
from servers.mock import Reply, serving
from servers.signature import SECRET
from support.program import Program
from support.readers import delta_rs, pyiceberg, rows_of
from support.tables import append_delta, append_parquet, fingerprint, sample
from support.tamper import edit_delta_log, iceberg_metadata
from xtkit._options import SyncOptions, VerifyOptions

BOTH = ["DELTA", "ICEBERG"]


@pytest.fixture
def millis(tmp_path):
    """A table that Iceberg refuses, and Delta takes."""
    append_parquet(tmp_path / "millis", pa.table({"at": pa.array([1], pa.timestamp("ms", "UTC"))}))
    return tmp_path / "millis"


def snake(key):
    return re.sub("[A-Z]", lambda capital: "_" + capital[0].lower(), key)


def assert_same(typed, document):
    """Each member of a program's JSON is a field, with that value."""
    if isinstance(document, dict):
        for key in document.keys() - {"seconds"}:
            assert_same(getattr(typed, snake(key)), document[key])
    elif isinstance(document, list):
        assert isinstance(typed, tuple)
        for pair in zip(typed, document, strict=True):
            assert_same(*pair)
    else:
        assert typed == document


def test_the_main_job(people):
    result = xtkit.sync(people, targets=["ICEBERG", "DELTA"])
    assert (result.ok, result.status, result.source_format, result.name) == (True, "synced", "HUDI", "people")
    assert [(t.format, t.version_before, t.files_added, t.rows_added) for t in result.targets] == [
        ("ICEBERG", None, 5, 6),
        ("DELTA", None, 5, 6),
    ]
    assert len(delta_rs(people)) == 6
    assert pyiceberg(people) == delta_rs(people)
    before = fingerprint(people)
    assert xtkit.sync(str(people), "iceberg,delta").target("delta").status == "up-to-date"
    assert fingerprint(people) == before


def test_results_are_the_programs_json_and_frozen(people):
    program = Program.built()
    xtkit.sync(people, BOTH)
    result = xtkit.sync(people, BOTH, verify=True)
    assert_same(result, program(people, "DELTA,ICEBERG", "--verify").table)
    assert_same(xtkit.verify(people, deep=True), program.beside("xt-verify").run(people, "--deep", "--json").table)
    assert hash(pickle.loads(pickle.dumps(result))) == hash(result)
    with pytest.raises(dataclasses.FrozenInstanceError):
        result.targets[0].status = "failed"
    assert program.run("--version").stdout == f"xt-sync {xtkit.__version__}\n"


def test_every_key_of_a_dataset_is_a_keyword():
    keys = Program.built().run("--help").stdout.split("as a default for all:\n")[1].split("\n\n")[0].split()
    renamed = {"tableBasePath": "path", "targetFormats": "targets", "tableDataPath": "data_path"}
    keywords = {"path", "targets", *SyncOptions.__annotations__, *VerifyOptions.__annotations__}
    assert {renamed.get(key, snake(key)) for key in keys} - keywords == {"use_delta_kernel"}


def test_the_library_takes_every_keyword(people, tmp_path):
    (tmp_path / "site.xml").write_text("<configuration/>")
    options = {
        "source_format": "hudi",
        "data_path": people,
        "target_path": tmp_path / "db" / "mirror",
        "table_name": "folk",
        "namespace": "db",
        "partition_spec": ["city:VALUE"],
        "hadoop_config": tmp_path / "site.xml",
        "storage_options": {"parallel_requests": 8, "skip_signature": True, "region": None},
        "catalog": tmp_path,
        "catalog_options": {},
        "table": None,
        "register_as": "{namespace}.mirror",
        "dry_run": False,
        "mode": "full",
        "max_replay": 0,
        "retention": 1,
        "max_versions": 5,
        "stats": "source",
        "view": "snapshot",
        "iceberg_version": 3,
        "accept": {"single-writer", "bare-lists"},
        "readers": ("spark35",),
        "force": True,
        "strict": True,
        "verify": True,
        "deep": True,
        "threads": 1,
        "progress": None,
        "cancel": threading.Event(),
    }
    assert options.keys() == SyncOptions.__annotations__.keys()
    result = xtkit.sync(people, ["ICEBERG"], **options)
    assert (result.name, result.verification.deep, result.registrations[0].name) == ("folk", True, "db.mirror")
    assert json.loads(iceberg_metadata(tmp_path / "db" / "mirror").read_text())["format-version"] == 3


def test_a_dry_run_writes_nothing(delta):
    before = fingerprint(delta)
    result = xtkit.sync(delta, "ICEBERG", dry_run=True)
    assert (result.dry_run, result.targets[0].rows_added) == (True, 10)
    assert fingerprint(delta) == before


def test_a_refusal_carries_the_result_also_through_pickle(millis):
    with pytest.raises(xtkit.RefusedError, match="millis.*millisecond-timestamps") as caught:
        xtkit.sync(millis, BOTH)
    error = pickle.loads(pickle.dumps(caught.value))
    assert (type(error), str(error)) == (xtkit.RefusedError, str(caught.value))
    assert [target.status for target in error.result.targets] == ["synced", "refused"]
    assert not xtkit.sync(millis, BOTH, check=False).ok


def test_a_broken_table_fails(delta):
    (delta / "_delta_log/00000000000000000000.json").write_text('{"add":')
    with pytest.raises(xtkit.FailedError, match="00000000000000000000.json") as caught:
        xtkit.sync(delta, "ICEBERG")
    assert caught.value.result.status == "failed"


@pytest.mark.parametrize(
    ("options", "kind", "message"),
    [
        ({"targets": None}, xtkit.UsageError, r"\(targets\) are missing"),
        ({"targets": []}, xtkit.UsageError, "targets: it names no format"),
        ({"targets": ["ORC"]}, xtkit.UsageError, 'targets: "ORC" is not one of'),
        ({"path": None}, xtkit.UsageError, "is missing"),
        ({"path": ""}, xtkit.UsageError, "path: a path must"),
        ({"path": "a\0b"}, xtkit.UsageError, "path: it must be UTF-8 text without NUL"),
        ({"path": b"\xff"}, xtkit.UsageError, "path: it must be UTF-8"),
        ({"max_replay": -1}, xtkit.UsageError, "max_replay: .* not a whole number"),
        ({"force": "maybe"}, xtkit.UsageError, "force: .* not one of true, false"),
        ({"threads": 0}, xtkit.UsageError, "threads: 0 is not"),
        ({"storage_options": {"key": SECRET + "\0"}}, xtkit.UsageError, r"storage_options\['key'\]: it must"),
        ({"storage_options": SECRET}, TypeError, "expected a mapping, not str"),
        ({"mode": ["full"]}, TypeError, "mode: expected text"),
        ({"catalogs": ["glue://"]}, TypeError, "catalogs: expected xtkit.Catalog, not str"),
        ({"partitionspec": "a:VALUE"}, TypeError, "did you mean 'partition_spec'"),
    ],
)
def test_wrong_usage_writes_nothing(delta, options, kind, message):
    before = fingerprint(delta)
    with pytest.raises(kind, match=message) as caught:
        xtkit.sync(**{"path": delta, "targets": "ICEBERG"} | options)
    assert SECRET not in str(caught.value)
    assert fingerprint(delta) == before


def test_verify_tells_behind_from_differs_from_unchecked(tmp_path):
    append_parquet(tmp_path, sample(0, 10))
    xtkit.sync(tmp_path, "DELTA")
    assert xtkit.verify(tmp_path).format("DELTA").expected.rows == 10
    with pytest.raises(xtkit.FailedError, match="ICEBERG: "):
        xtkit.verify(tmp_path, "ICEBERG")

    def lower_a_bound(actions):
        next(action for action in actions if "add" in action)["add"]["stats"]["maxValues"]["id"] = 3

    append_parquet(tmp_path, sample(10, 12))
    with pytest.raises(xtkit.BehindError, match="DELTA: it is behind"):
        xtkit.verify(tmp_path)
    assert xtkit.verify(tmp_path, max_lag=1).ok

    xtkit.sync(tmp_path, "DELTA")
    edit_delta_log(tmp_path, lower_a_bound)
    with pytest.raises(xtkit.DiffersError, match="DELTA: .*maximum of id") as caught:
        xtkit.verify(tmp_path, deep=True)
    (finding,) = caught.value.result.format("DELTA").findings
    assert (finding.kind, finding.column) == ("bound", "id")
    assert xtkit.verify(tmp_path, deep=True, check=False).verdict == "differs"
    with pytest.raises(xtkit.DiffersError, match="maximum of id") as caught:
        xtkit.sync(tmp_path, "DELTA", verify=True, deep=True)
    assert caught.value.result.verification.verdict == "differs"


def test_the_storage_options_of_delta_rs(lake, caplog):
    table = lake.add_parquet("t", sample(0, 10))
    with caplog.at_level(logging.DEBUG, "xtkit"):
        result = xtkit.sync(table, "DELTA", storage_options=lake.options)
    assert lake.read_delta(table) == rows_of(sample(0, 10))
    assert result.requests > 0 and caplog.text
    assert SECRET not in repr(result) + caplog.text


def test_each_call_sees_the_environment_as_it_is(lake, monkeypatch):
    table, signatures = lake.add_parquet("t", sample(0, 1)), []
    lake.after = lambda request, reply: signatures.append(request.headers["authorization"])
    for key in ("first-key", "second-key"):
        for name, value in (lake.options | {"AWS_ACCESS_KEY_ID": key}).items():
            monkeypatch.setenv(name, value)
        xtkit.sync(table, "DELTA")
        assert key in signatures[-1]


def test_catalogs(delta):
    first, second = Glue(), Glue()
    with serving(first) as one, serving(second) as two, serving(lambda request: Reply(503)) as down:
        further = xtkit.Catalog("glue://", "other.sales", glue_options(two.url), targets=["HUDI"])
        glue = {"catalog": "glue://", "catalog_options": glue_options(one.url)}
        xtkit.sync(delta, ["ICEBERG", "HUDI"], **glue, register_as="db.t_{format}", catalogs=[further])
        assert (set(first.databases["db"]), set(second.databases["other"])) == ({"t_iceberg", "t_hudi"}, {"sales"})
        assert SECRET not in repr(further)
        assert len(list(xtkit.inspect(subject="files", table="db.t_iceberg", **glue))) == 2
        with pytest.raises(xtkit.FailedError, match="db.t in glue://: .*503") as caught:
            xtkit.sync(delta, "ICEBERG", catalogs=[xtkit.Catalog("glue://", "db.t", glue_options(down.url))])
    assert caught.value.result.target("ICEBERG").status == "up-to-date"


def test_warnings_go_to_the_log_and_the_result(millis, caplog):
    result = xtkit.sync(millis, "ICEBERG", accept="millisecond-timestamps")
    assert any("accepted as millisecond-timestamps" in warning for warning in result.warnings)
    assert caplog.record_tuples == [("xtkit", logging.WARNING, f"{millis}: {text}") for text in result.warnings]


def test_nothing_is_printed(millis):
    script = "import sys, xtkit; assert xtkit.sync(sys.argv[1], 'ICEBERG', accept='millisecond-timestamps').warnings"
    assert output_of(start(script, millis)) == []


def test_control_characters_are_escaped_in_messages_but_not_in_results(tmp_path, caplog):
    table = tmp_path / "a\x1b[2J\n%s é"
    with pytest.raises(xtkit.FailedError) as caught:
        xtkit.sync(table, "ICEBERG")
    append_delta(tmp_path / "t", sample(0, 1))
    os.rename(tmp_path / "t", table)
    with caplog.at_level(logging.DEBUG, "xtkit"):
        assert xtkit.sync(table, "ICEBERG").base_path == str(table)
    for message in (str(caught.value), caplog.messages[0]):
        assert r"a\x1b[2J\n%s é" in message and message.isprintable()


def test_progress_comes_on_the_callers_thread(people):
    calls = []
    xtkit.sync(people, "DELTA", progress=lambda progress: calls.append((threading.get_ident(), progress)))
    assert {thread for thread, _ in calls} == {threading.get_ident()}
    assert calls[-1][1] == xtkit.Progress("adding files", 5)
