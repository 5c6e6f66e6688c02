"""Starts xt-serve, and talks to it."""

import contextlib
import http.client
import json
import re
import signal
import ssl
import subprocess
import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import urlsplit

import pytest
from prometheus_client.parser import text_string_to_metric_families

from .program import TIMEOUT_SECONDS, Program

CONVERSIONS = "/v1/conversion/table"
ASYNC = {"Prefer": "respond-async"}
TOKEN = "made-up-token-0123456789"

T = TypeVar("T")


def until(condition: Callable[[], T | None]) -> T:
    """Waits for a true value, and returns it."""
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.02)
    return value


def order(table: object, *targets: str, **more: object) -> dict[str, object]:
    """The body of a request. Underscores in the names of `more` stand for dashes."""
    return {"source-table-path": str(table), "target-formats": list(targets or ["ICEBERG"])} | {
        key.replace("_", "-"): value for key, value in more.items()
    }


@dataclass(frozen=True)
class Reply:
    status: int
    headers: http.client.HTTPMessage
    text: str

    @property
    def json(self) -> Any:
        return json.loads(self.text)

    @property
    def fault(self) -> tuple[int, str]:
        """The status and the type, of a reply that must have XTable's error model."""
        assert self.json.get("code") == self.status and self.json["message"], self.text
        return self.status, self.json["type"]


def exchange(
    connection: http.client.HTTPConnection, method: str, path: str, body: Any, headers: Mapping[str, str]
) -> Reply:
    """A dictionary goes as JSON, and any other body as it is."""
    if isinstance(body, dict):
        body, headers = json.dumps(body, default=str), {"Content-Type": "application/json", **headers}
    connection.request(method, path, body, dict(headers))
    reply = connection.getresponse()
    return Reply(reply.status, reply.headers, reply.read().decode())


@dataclass
class Server:
    process: "subprocess.Popen[str]"
    log_file: Path  # both of its streams
    url: str = ""
    headers: dict[str, str] = field(default_factory=dict)  # for every request
    tls: ssl.SSLContext | None = None

    @property
    def log(self) -> str:
        return self.log_file.read_text()

    @property
    def port(self) -> int:
        return urlsplit(self.url).port or 0

    def wait_for(self, pattern: str) -> re.Match[str]:
        def find() -> re.Match[str] | None:
            has_ended = self.process.poll() is not None
            found = re.search(pattern, self.log)
            assert found or not has_ended, self.log
            return found

        return until(find)

    def connect(self) -> http.client.HTTPConnection:
        address = urlsplit(self.url).netloc
        if self.tls:
            return http.client.HTTPSConnection(address, timeout=TIMEOUT_SECONDS, context=self.tls)
        return http.client.HTTPConnection(address, timeout=TIMEOUT_SECONDS)

    def request(self, method: str, path: str, body: Any = None, headers: Mapping[str, str] | None = None) -> Reply:
        with contextlib.closing(self.connect()) as connection:
            return exchange(connection, method, path, body, {**self.headers, **(headers or {})})

    def get(self, path: str, headers: Mapping[str, str] | None = None) -> Reply:
        return self.request("GET", path, None, headers)

    def post(self, body: Any, headers: Mapping[str, str] | None = None) -> Reply:
        return self.request("POST", CONVERSIONS, body, headers)

    def submit(self, body: Any) -> str:
        """Starts an asynchronous conversion, and returns the path to poll."""
        reply = self.post(body, ASYNC)
        assert reply.status == 202, reply.text
        return f"{CONVERSIONS}/{reply.json['conversion-id']}"

    def collect(self, path: str) -> Reply:
        return until(lambda: reply if (reply := self.get(path)).status != 202 else None)

    def samples(self, name: str) -> list[tuple[dict[str, str], float]]:
        """The labels and values of xtkit_NAME, as Prometheus's own parser reads them."""
        families = text_string_to_metric_families(self.get("/metrics").text)
        return [(s.labels, s.value) for family in families for s in family.samples if s.name == f"xtkit_{name}"]

    def metric(self, name: str, **labels: object) -> float | None:
        wanted = {key: str(value) for key, value in labels.items()}
        values = [value for found, value in self.samples(name) if found == wanted]
        assert len(values) <= 1
        return values[0] if values else None

    def wait_for_first_round(self) -> None:
        until(lambda: all(count for _, count in self.samples("table_sync_duration_seconds_count")))

    def begin_draining(self) -> None:
        self.process.send_signal(signal.SIGTERM)
        self.wait_for("shutting down")

    def stop(self) -> None:
        """A crash, a leak or any other finding of a sanitizer fails the test."""
        self.process.send_signal(signal.SIGTERM)
        assert self.process.wait(TIMEOUT_SECONDS) == 0 and "Sanitizer" not in self.log, self.log[-8000:]


@pytest.fixture
def start_server(sync: Program, tmp_path_factory: pytest.TempPathFactory) -> Iterator[Callable[..., Server]]:
    """Starts xt-serve with the given flags, on a free port unless `port` is None. It is stopped after the test."""
    with contextlib.ExitStack() as cleanup:

        def start(*flags: object, port: int | None = 0, **how: Any) -> Server:
            log = tmp_path_factory.mktemp("serve") / "log"
            flags += () if port is None else ("--port", port)
            with log.open("w") as output:
                server = Server(sync.beside("xt-serve").start(*flags, stdout=output, stderr=output, **how), log)
            cleanup.callback(server.process.kill)
            server.url = server.wait_for(r"listening on (\S+)\n")[1]
            cleanup.callback(server.stop)
            return server

        yield start
