"""xt-serve's turns, limits and shutdown. A store that holds its answers back keeps a sync in hand."""

import select
import socket
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from servers.bucket import Bucket, environment
from servers.mock import serving
from support.program import TIMEOUT_SECONDS
from support.serve import ASYNC, CONVERSIONS, order, until
from support.tables import write_config

HELD = "s3://bucket/held"
BUSY = (429, "TooManyRequests")
DRAINING = (503, "ServiceUnavailable")


class Store:
    """A bucket with the table HELD, which answers no write until it is released."""

    def __init__(self, table):
        self.bucket, self.reached, self.released = Bucket(), threading.Event(), threading.Event()
        self.bucket.upload(table, "held")

    def __call__(self, request):
        if request.method == "PUT":
            self.reached.set()
            self.released.wait()
        return self.bucket(request)

    def wait_until_reached(self):
        assert self.reached.wait(TIMEOUT_SECONDS)

    @property
    def versions(self):
        return [key for key in self.bucket.objects if key.endswith(".metadata.json")]


@pytest.fixture
def store(delta):
    return Store(delta)


@pytest.fixture
def start(start_server, store, tmp_path):
    with serving(store) as mock:
        allowed = ("--allow", "s3://bucket", "--allow", tmp_path)
        yield lambda *flags: start_server(*allowed, "--threads", 2, *flags, env=environment(mock.url))
        store.released.set()


@pytest.mark.parametrize("first", ["requested", "scheduled"])
def test_one_table_is_synced_by_one_at_a_time_and_holds_up_no_other(start, store, delta, tmp_path, first):
    config = write_config(tmp_path, [{"tableBasePath": HELD}], targetFormats="ICEBERG")
    server = start("-d", config, "-t", 3600) if first == "scheduled" else start()
    if first == "requested":
        server.submit(order(HELD))
    store.wait_until_reached()
    waiting = [server.submit(order(name)) for name in (HELD, "s3a://bucket/held/", f"{HELD}/x/..")]

    # Had one of those started, it would be held too, and keep the second thread from this one.
    assert server.post(order(delta)).status == 200
    assert [server.get(path).status for path in waiting] == [202] * 3
    store.released.set()
    assert [server.collect(path).json["sync"]["status"] for path in waiting] == ["up-to-date"] * 3
    assert len(store.versions) == 1


def test_a_full_queue_says_so(start, store, delta):
    server = start("--max-queue", 2)
    waiting = [server.submit(order(HELD)) for _ in range(2)]
    for headers in ({}, ASYNC):
        reply = server.post(order(delta), headers)
        assert (reply.fault, reply.headers["Retry-After"]) == (BUSY, "1")
    assert server.get("/healthz").status == 200 and server.metric("conversions_pending") == 2
    store.released.set()
    assert [server.collect(path).status for path in waiting] == [200, 200]
    assert server.post(order(delta)).status == 200


def test_kept_results_are_bounded_and_collected_ones_go_first(start, store, delta):
    server = start("--max-results", 2)
    held, done = server.submit(order(HELD)), server.submit(order(HELD.replace("held", "absent")))
    until(lambda: server.metric("conversions_pending") == 1)
    assert server.post(order(delta), ASYNC).fault == BUSY

    assert server.get(done).fault == (422, "NoSuchTable")
    assert server.collect(server.submit(order(delta))).status == 200
    assert (server.get(held).status, server.get(done).fault) == (202, (404, "NotFound"))
    assert server.metric("conversions_kept") == 2
    store.released.set()
    assert server.collect(held).status == 200


def test_bodies_are_bounded(start, delta):
    server = start()
    headers = {"Content-Type": "application/json"}
    body = f'{{"source-table-path": "{delta}", "target-formats": ["ICEBERG"]}}'.encode()
    too_large = [
        server.post(body.ljust(65537), headers),
        server.post(iter([body, *[b" " * 50_000] * 40]), headers),
        server.post(b"", headers | {"Content-Length": str(2**40)}),
        server.post(b"", headers | {"Content-Length": "65537", "Expect": "100-continue"}),
    ]
    assert {reply.fault for reply in too_large} == {(413, "ContentTooLarge")}
    assert server.post(body.ljust(65536), headers).status == server.post(iter([body]), headers).status == 200


def is_cut_off(client, drip):
    try:
        client.sendall(drip)
        return select.select([client], [], [], 0.1)[0] and not client.recv(1)
    except ConnectionError:
        return True


def test_slow_clients_are_cut_off_but_slow_syncs_are_not(start, store):
    server = start("--client-timeout", 3)
    with ThreadPoolExecutor() as pool:
        patient = pool.submit(server.post, order(HELD))
        store.wait_until_reached()
        head = f"POST {CONVERSIONS} HTTP/1.1\r\nHost: localhost\r\n".encode()
        clients = {}
        for opening, drip in [(b"", b""), (head + b"X: ", b"x"), (head + b"Content-Length: 60000\r\n\r\n", b" ")]:
            client = socket.create_connection(("127.0.0.1", server.port))
            client.sendall(opening)
            clients[client] = drip
        try:
            until(lambda: all(list(map(is_cut_off, clients, clients.values()))))
        finally:
            store.released.set()
        assert patient.result().status == 200


def test_connections_past_the_limit_wait(start):
    server = start("--max-connections", 2, "--client-timeout", 1)
    idle = [socket.create_connection(("127.0.0.1", server.port)) for _ in range(3)]
    assert server.metric("http_connections") <= 2
    assert is_cut_off(idle[0], b"") or is_cut_off(idle[1], b"")


def test_a_client_that_leaves_does_not_stop_its_sync(start, store):
    server = start()
    client = server.connect()
    body = f'{{"source-table-path": "{HELD}", "target-formats": ["ICEBERG"]}}'
    client.request("POST", CONVERSIONS, body, {"Content-Type": "application/json"})
    store.wait_until_reached()
    client.close()
    store.released.set()
    until(lambda: server.metric("conversions_pending") == 0 and server.metric("http_connections") == 1)
    assert len(store.versions) == 1


def test_sigterm_finishes_the_work_in_hand(start, store, delta):
    server = start("--drain-timeout", 3600)
    with ThreadPoolExecutor() as pool:
        try:
            running = pool.submit(server.post, order(HELD))
            store.wait_until_reached()
            queued = server.submit(order(HELD, "HUDI"))
            server.begin_draining()
            assert server.post(order(delta)).fault == server.get("/healthz").fault == DRAINING
            assert server.get(queued).status == 202 and "shutting down" in server.get("/").text
        finally:
            store.released.set()
        assert running.result().status == 200
    # It stays for the client that has been polling.
    until(lambda: server.metric("conversions_pending") == 0)
    assert server.get(queued).status == 200
    assert server.process.wait(TIMEOUT_SECONDS) == 0
    assert len(store.versions) == 1 and "held/.hoodie/hoodie.properties" in store.bucket.objects


def test_sigterm_lets_a_scheduled_sync_finish(start, store, tmp_path):
    server = start(
        "-d", write_config(tmp_path, [{"tableBasePath": HELD}], targetFormats="ICEBERG"), "--drain-timeout", 3600
    )
    store.wait_until_reached()
    server.begin_draining()
    store.released.set()
    assert server.process.wait(TIMEOUT_SECONDS) == 0 and len(store.versions) == 1


def test_draining_has_a_limit(start, store):
    server = start("--drain-timeout", 0)
    with ThreadPoolExecutor() as pool:
        try:
            replies = [pool.submit(server.post, order(HELD)) for _ in range(2)]
            store.wait_until_reached()
            until(lambda: server.metric("conversions_pending") == 2)
            server.begin_draining()
            server.wait_for("--drain-timeout is over")
        finally:
            store.released.set()
        assert [reply.result().fault for reply in replies] == [DRAINING] * 2
    assert server.process.wait(TIMEOUT_SECONDS) == 0 and not store.versions
