"""The package among threads, signals and forks."""

import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from deltalake import DeltaTable

import xtkit
from lake import PATIENCE, output_of, start
from support.readers import iceberg_table, pyiceberg, rows_of
from support.tables import append_parquet, sample

BOTH = ["DELTA", "ICEBERG"]


@pytest.mark.parametrize(
    "call", ["sync(table, 'DELTA', ", "verify(table, ", "inspect(table, ", "inspect(table, 'check', "]
)
def test_ctrl_c_stops_a_call_that_would_never_end(lake, call):
    table = lake.add_parquet("t", sample(0, 3))
    lake.holds = lambda request: request.path.endswith(".parquet")
    script = f"""
        import signal, xtkit
        signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's background job ignores it
        table = {table!r}
        try:
            xtkit.{call}storage_options={lake.options}{", deep=True" if "verify" in call else ""})
        except KeyboardInterrupt:
            print("interrupted; calls left:", len(xtkit._call._running))
    """
    process = start(script)
    assert lake.arrived.wait(PATIENCE)
    process.send_signal(signal.SIGINT)
    assert output_of(process) == ["interrupted; calls left: 0"]
    assert lake.commits("t") == []


def test_an_event_cancels_and_other_threads_run_meanwhile(lake, people):
    table, cancel = lake.add_parquet("t", sample(0, 3)), threading.Event()
    lake.holds = lambda request: True
    with ThreadPoolExecutor() as pool:
        future = pool.submit(xtkit.sync, table, "DELTA", storage_options=lake.options, cancel=cancel)
        assert lake.arrived.wait(PATIENCE)
        assert xtkit.sync(people, "DELTA").ok
        cancel.set()
        error = future.exception(PATIENCE)
    assert (type(error), error.result.status) == (xtkit.CancelledError, "failed")
    with pytest.raises(xtkit.CancelledError):
        xtkit.sync(people, "ICEBERG", cancel=cancel)
    assert not (people / "metadata").exists()


def test_an_error_of_the_callback_stops_the_call(lake):
    table = lake.add_parquet("t", sample(0, 3))
    lake.holds = lambda request: request.method == "PUT"
    with pytest.raises(ZeroDivisionError):
        xtkit.sync(table, "DELTA", storage_options=lake.options, progress=lambda progress: 1 / 0)
    assert lake.commits("t") == []


def test_threads_on_their_own_tables_and_on_one(tmp_path):
    tables = [tmp_path / str(i % 4) for i in range(16)]
    for i in range(4):
        append_parquet(tables[i], sample(i, i + 3))
    with ThreadPoolExecutor(16) as pool:
        results = list(pool.map(lambda table: xtkit.sync(table, BOTH), tables))
    assert sum(target.commits for result in results for target in result.targets) == 8
    for i in range(4):
        assert pyiceberg(tables[i]) == rows_of(sample(i, i + 3))


def test_forked_workers_sync_and_make_ids_of_their_own(tmp_path):
    tables = [tmp_path / str(i) for i in range(4)]
    for table in tables:
        append_parquet(table, sample(0, 3))
    script = """
        import multiprocessing, sys, xtkit
        xtkit.sync(sys.argv[1], "DELTA,ICEBERG", threads=4)
        with multiprocessing.get_context("fork").Pool(1, maxtasksperchild=1) as pool:
            for table in sys.argv[2:]:
                print(pool.apply(xtkit.sync, (table, "DELTA,ICEBERG")).status)
            try:
                pool.apply(xtkit.sync, ("/nonexistent", "DELTA"))
            except xtkit.FailedError as error:
                print(error.result.status)
    """
    assert output_of(start(script, *tables)) == ["synced"] * 3 + ["failed"]
    assert len({DeltaTable(table).metadata().id for table in tables}) == 4
    assert len({iceberg_table(table).metadata.table_uuid for table in tables}) == 4


def test_a_fork_waits_for_the_call_of_another_thread(lake):
    table = lake.add_parquet("t", sample(0, 3))
    lake.holds = lambda request: not lake.released.is_set()
    script = f"""
        import os, sys, threading, xtkit
        def sync():
            return xtkit.sync({table!r}, "DELTA", storage_options={lake.options})
        threading.Thread(target=sync).start()
        sys.stdin.readline()
        os.register_at_fork(before=lambda: print("forking"))
        if os.fork() == 0:
            print(sync().status)
            os._exit(0)
        os.wait()
    """
    process = start(script)
    assert lake.arrived.wait(PATIENCE)
    print(file=process.stdin, flush=True)
    assert process.stdout.readline() == "forking\n"
    lake.released.set()
    assert output_of(process) == ["up-to-date"]


def test_the_exit_stops_the_call_of_a_daemon_thread(lake):
    lake.holds = lambda request: True
    script = f"""
        import sys, threading, xtkit
        options = dict(targets="DELTA", check=False, storage_options={lake.options})
        threading.Thread(target=xtkit.sync, args=["s3://lake/t"], kwargs=options, daemon=True).start()
        sys.stdin.readline()
    """
    process = start(script)
    assert lake.arrived.wait(PATIENCE)
    assert output_of(process) == []
