"""xt-serve keeps a file's tables in sync, and tells Prometheus how they stand."""

import time

from support.readers import read, rows_of
from support.serve import order, until
from support.tables import append_delta, append_iceberg, sample, write_config


def tables_of(server):
    return sorted(labels["table"] for labels, _ in server.samples("table_lag_seconds"))


def test_lag_duration_and_failures(start_server, delta, tmp_path):
    server = start_server("-d", write_config(tmp_path, [{"tableBasePath": delta}], targetFormats="ICEBERG"), "-t", 0.05)
    commits = {"table": delta, "format": "ICEBERG"}
    until(lambda: server.metric("target_commits_total", **commits) == 1)
    assert server.metric("table_failures_total", table=delta) == server.metric("table_failing", table=delta) == 0
    assert server.metric("table_sync_duration_seconds_sum", table=delta) > 0

    (broken := delta / "_delta_log/00000000000000000001.json").write_text("{")
    until(lambda: server.metric("table_failures_total", table=delta))
    first_failure = time.monotonic()
    until(lambda: server.metric("table_failures_total", table=delta) >= 3)
    failing_for = time.monotonic() - first_failure
    assert server.metric("table_lag_seconds", table=delta) > failing_for
    assert server.metric("target_lag_seconds", **commits) > failing_for
    assert server.metric("table_failing", table=delta) == 1

    broken.unlink()
    mended = time.monotonic()
    append_delta(delta, sample(10, 12), ["city"])
    until(lambda: server.metric("target_commits_total", **commits) == 2)
    until(lambda: server.metric("table_lag_seconds", table=delta) < time.monotonic() - mended)
    assert server.metric("table_failing", table=delta) == 0
    assert read("ICEBERG", delta) == rows_of(sample(0, 12))


def test_a_healthy_target_does_not_hide_a_failing_one_of_its_format(start_server, delta, tmp_path):
    (tmp_path / "blocked").mkdir()
    (tmp_path / "blocked/metadata").write_text("a file in the way")
    tables = [{"tableBasePath": delta, "targetPath": tmp_path / name} for name in ("blocked", "scheduled")]
    config = write_config(tmp_path, tables, targetFormats="ICEBERG")
    server = start_server("--allow", tmp_path, "-d", config, "-t", 3600)
    until(lambda: server.metric("table_sync_duration_seconds_count", table=delta) == 2)
    failed = time.monotonic()
    assert server.post(order(delta, configurations={"target-path": tmp_path / "requested"})).status == 200
    failing_for = time.monotonic() - failed
    assert server.metric("target_lag_seconds", table=delta, format="ICEBERG") > failing_for
    assert server.metric("table_failing", table=delta) == 1

    (tmp_path / "blocked/metadata").unlink()
    assert server.post(order(delta, configurations={"target-path": tmp_path / "blocked"})).status == 200
    assert server.metric("table_failing", table=delta) == 0
    assert server.metric("target_commits_total", table=delta, format="ICEBERG") == 2


def test_the_metrics_follow_the_file(start_server, delta, people, tmp_path):
    config = write_config(tmp_path, [{"tableBasePath": delta}], targetFormats="ICEBERG,HUDI")
    server = start_server("--allow", tmp_path, "-d", config, "-t", 0.05)
    until(lambda: len(server.samples("target_lag_seconds")) == 2)
    write_config(tmp_path, [{"tableBasePath": delta}], targetFormats="ICEBERG")
    until(lambda: [labels["format"] for labels, _ in server.samples("target_lag_seconds")] == ["ICEBERG"])

    (tmp_path / "broken").write_text("datasets: [")
    (tmp_path / "broken").replace(config)
    until(lambda: server.metric("config_failing"))
    assert tables_of(server) == [str(delta)] and "out of date" in server.get("/").text

    write_config(tmp_path, [{"tableBasePath": people}], targetFormats="ICEBERG")
    until(lambda: tables_of(server) == [str(people)] and not server.metric("config_failing"))


def test_requested_tables_are_bounded_and_scheduled_ones_stay(start_server, delta, tmp_path):
    config = write_config(tmp_path, [{"tableBasePath": delta}], targetFormats="ICEBERG")
    server = start_server("--allow", tmp_path, "-d", config, "--max-tables", 2)
    for name in "abc":
        append_delta(tmp_path / name, sample(0, 1))
    for name in ("a", "b", "a", "delta", "c", "absent"):
        server.post(order(tmp_path / name))
    assert tables_of(server) == [str(tmp_path / name) for name in ("a", "c", "delta")]
    assert server.metric("table_sync_duration_seconds_count", table=tmp_path / "a") == 2
    assert [value for _, value in server.samples("table_scheduled")] == [0, 0, 1]
    assert server.metric("http_replies_total", code=422) == 1


def test_a_table_has_one_name_however_it_is_reached(start_server, tmp_path):
    append_iceberg(table := tmp_path / "t", sample(0, 3))
    (tmp_path / "link").symlink_to(table)
    server = start_server("--allow", tmp_path)
    for name in (table, f"file://{table}/", tmp_path / "link", max(table.glob("metadata/*.metadata.json"))):
        server.post(order(name, "DELTA"))
    assert server.samples("table_sync_duration_seconds_count") == [({"table": str(table)}, 4)]


def test_tables_of_a_catalog_go_by_their_names(start_server, sync, tmp_path):
    append_delta(tmp_path / "source", sample(0, 3))
    sync(tmp_path / "source", "ICEBERG", "--targetpath", tmp_path / "house/db/t")
    tables = [{"table": "db.t", "catalog": tmp_path / "house", "targetPath": tmp_path / "out"}]
    server = start_server("--allow", tmp_path, "-d", write_config(tmp_path, tables, targetFormats="DELTA"))
    until(lambda: server.metric("table_sync_duration_seconds_count", table="db.t"))
    assert server.metric("table_failing", table="db.t") == 0, server.log
    assert read("DELTA", tmp_path / "out") == rows_of(sample(0, 3))


def test_names_stay_text(start_server, delta, tmp_path):
    table = delta.rename(tmp_path / 'a"} 1\nxtkit_forged 1\\n\x1b[31m é')
    server = start_server("--allow", tmp_path, "--verbose")
    assert server.post(order(table)).json["conversions"][0]["target-metadata-path"].startswith(str(table))
    server.get("/%0Axtkit_forged%1B")
    assert tables_of(server) == [str(table)] and server.samples("forged") == []
    assert "\x1b" not in server.log and "\nxtkit_forged" not in server.log
