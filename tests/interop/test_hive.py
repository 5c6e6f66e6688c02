"""What is particular to the Hive Metastore: its transport and its locks."""

import contextlib
import signal
import socket
import threading

import pytest
from hive_metastore import ttypes

from servers.process import free_port
from support.catalogs import catalogs, on_hive, registration
from support.program import FAILED, REFUSED, USAGE, finish
from support.readers import rows_of
from support.tables import append_delta, sample


@contextlib.contextmanager
def answering(reply):
    """A server that sends `reply` to its first client's first bytes. Gives its URI, and an event for those bytes."""
    called, done = threading.Event(), threading.Event()

    def serve():
        with listener.accept()[0] as client:
            client.recv(1000)
            client.sendall(reply)
            called.set()
            done.wait()

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=serve, daemon=True).start()
        try:
            yield f"thrift://127.0.0.1:{listener.getsockname()[1]}", called
        finally:
            done.set()


def by_name(uri):
    return "--catalog", uri, "--table", "db.t", "--targets", "DELTA"


def locks(catalog):
    with catalog.client() as client:
        return client.show_locks(ttypes.ShowLocksRequest(catalog.db, "t_iceberg")).locks


def stalled_with_the_lock(catalog, delta):
    """Gives a run that is about to publish the rows before 12, and the trap that holds it."""
    catalog.publish(delta, "ICEBERG")
    append_delta(delta, sample(10, 12), ["city"])
    trap = catalog.relay.hold(b"heartbeat")
    process = catalog.program.start(*catalog.publishing(delta, "ICEBERG"))
    trap.wait()
    return process, trap


@pytest.mark.parametrize(
    ("reply", "status", "message"),
    [
        (b"\x04\0\0\0\x13Invalid status -128", REFUSED, "demands SASL"),
        (b"\x15\x03\x03\0\x02\x02\x50", REFUSED, "demands TLS"),
        (b"HTTP/1.1 400 Bad Request\r\n\r\n", FAILED, "not in Thrift's binary protocol"),
        (b"\x80\x01\0\x02\0\0\0\0\0\0\0\x63\0", FAILED, "no reply to our call"),
        (b"\x80\x01\0\x02\0\0\0\0\0\0\0\x01\x0b\0\0\x7f\xff\xff\xff", FAILED, "claims more than"),
        (b"\x80\x01\0\x02\0\0", FAILED, "no answer within 2 s"),
    ],
    ids=["sasl", "tls", "http", "other call", "huge", "stalls"],
)
def test_other_kinds_of_server(sync, reply, status, message):
    with answering(reply) as (uri, _):
        assert message in sync.run(*by_name(uri), "--catalog-option=timeout=2", status=status).errors[0]


def test_signal_ends_the_wait(sync):
    with answering(b"") as (uri, called):
        process = sync.start(*by_name(uri), "--catalog-option=timeout=100000")
        called.wait()
        process.terminate()
        assert "interrupted" in finish(process, -signal.SIGTERM).stderr


@pytest.mark.parametrize(
    "flag", ["--catalog=thrift://", "--catalog=thrift://127.0.0.1:1/db", "--catalog-option=timeout=0"]
)
def test_wrong_settings(sync, flag):
    uri = () if flag.startswith("--catalog=") else ("--catalog", "thrift://127.0.0.1:1")
    assert sync.run(flag, *uri, "--table", "db.t", "--targets", "DELTA", status=USAGE).errors


def test_every_uri_that_is_down_is_named(sync):
    ports = free_port(), free_port()
    (error,) = sync.run(*by_name(",".join(f"thrift://127.0.0.1:{port}" for port in ports)), status=FAILED).errors
    assert all(f"127.0.0.1:{port}: cannot connect" in error for port in ports)


@on_hive
def test_next_uri_takes_over(catalog, delta):
    catalog.uri = f"thrift://127.0.0.1:{free_port()},{catalog.uri}, {catalog.direct_uri}"
    trap = catalog.relay.lose_reply(b"get_table_req")
    catalog.publish(delta, "ICEBERG")
    assert trap.sprung.is_set()
    assert catalog.rows() == rows_of(sample(0, 10))


@on_hive
def test_name_that_hive_rejects(catalog, delta):
    for name in (f"{catalog.db}.`é`", "a.b.c"):
        assert registration(catalog.program(delta, "ICEBERG", *catalog.flags, "--register-as", name, status=REFUSED))


@on_hive
def test_fields_that_we_do_not_know_survive(catalog, delta):
    catalog.publish(delta, "ICEBERG")
    with catalog.client() as client:
        table = client.get_table(catalog.db, "t_iceberg")
        table.retention, table.sd.parameters, table.sd.sortCols = 7, {"k": "v"}, [ttypes.Order("id", 1)]
        client.alter_table(catalog.db, "t_iceberg", table)
        append_delta(delta, sample(10, 12), ["city"])
        catalog.publish(delta, "ICEBERG")
        after = client.get_table(catalog.db, "t_iceberg")
    assert after.parameters["numRows"] == "12"
    assert (after.retention, after.createTime, after.sd) == (7, table.createTime, table.sd)


@on_hive
def test_lock_of_a_killed_run_is_ended(catalog, delta):
    process, _ = stalled_with_the_lock(catalog, delta)
    process.kill()
    process.communicate()
    assert len(locks(catalog)) == 1
    assert "an earlier run has left" in catalog.publish(delta, "ICEBERG", "--catalog-option=lock-lease=1", "-v").stderr
    assert catalog.rows() == rows_of(sample(0, 12))
    assert not locks(catalog)


@on_hive
def test_run_that_lost_its_lock_changes_nothing(catalog, delta):
    slow, trap = stalled_with_the_lock(catalog, delta)
    append_delta(delta, sample(12, 14), ["city"])
    catalog.publish(delta, "ICEBERG", "--catalog-option=lock-lease=1")
    trap.release()
    finish(slow)
    assert catalog.rows() == rows_of(sample(0, 14))


@on_hive
def test_lock_of_another_client_is_respected(catalog, delta):
    component = ttypes.LockComponent(ttypes.LockType.EXCLUSIVE, ttypes.LockLevel.TABLE, catalog.db, "t_iceberg")
    impatient = ("--catalog-option=lock-lease=1", "--catalog-option=lock-wait=2")
    with catalog.client() as client:
        lock = client.lock(ttypes.LockRequest([component], user="etl", hostname="worker-7"))
        error = registration(catalog.publish(delta, "ICEBERG", *impatient, status=FAILED))["error"]
        assert f"lock {lock.lockid} of etl on worker-7" in error

        trap = catalog.relay.hold(b"check_lock")
        process = catalog.program.start(*catalog.publishing(delta, "ICEBERG"))
        trap.wait()
        trap.release()
        process.terminate()
        finish(process, -signal.SIGTERM)
        assert [one.lockid for one in locks(catalog)] == [lock.lockid]
        client.unlock(ttypes.UnlockRequest(lock.lockid))


@catalogs("hive2")
def test_metastore_without_locks(catalog, delta):
    trap = catalog.relay.lose_reply(catalog.change_marker)
    for start in (10, 12):
        append_delta(delta, sample(start, start + 2), ["city"])
        catalog.publish(delta, "ICEBERG", "--catalog-option=lock=false")
    assert catalog.rows() == rows_of(sample(0, 14))
    assert not trap.sprung.is_set()
