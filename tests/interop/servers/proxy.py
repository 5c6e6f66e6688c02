"""Proxies in front of a server on loopback. xt-sync is led through one by the option proxy_url."""

import contextlib
import http.client
import random
import threading
import time
from collections import Counter
from dataclasses import replace
from urllib.parse import urlsplit

from .mock import Answer, Reply, Request

FAULTS = ("dropped request", "dropped reply", "delay", "cut reply", "429", "503", "500 after success")


def forward(request: Request, server: str | None = None) -> Reply:
    """The reply of the server whose URL is given, or else of the one that a request to a proxy names."""
    address = urlsplit(server or request.target)
    assert address.hostname == "127.0.0.1", "only loopback is served"
    target = request.target if server else request.target.removeprefix(f"http://{address.netloc}")
    with contextlib.closing(http.client.HTTPConnection(address.netloc, timeout=120)) as connection:
        headers = {name: value for name, value in request.headers.items() if not name.startswith("proxy-")}
        # A server that refuses a request may answer before it has read the body.
        with contextlib.suppress(BrokenPipeError, ConnectionResetError):
            connection.request(request.method, target, request.body or None, headers)
        response = connection.getresponse()
        fields = {name.lower(): value for name, value in response.getheaders()}
        for name in ("connection", "transfer-encoding"):
            fields.pop(name, None)
        return Reply(response.status, response.read(), fields)


class Unreliable:
    """An answer for `serving` that spoils one request in five, with each of the faults in turn."""

    def __init__(self, seed: int = 0) -> None:
        self.faults: Counter[str] = Counter()
        self._chance = random.Random(seed)
        self._lock = threading.Lock()

    def _next_fault(self) -> str | None:
        with self._lock:
            if self._chance.randrange(5):
                return None
            fault = FAULTS[self.faults.total() % len(FAULTS)]
            self.faults[fault] += 1
            return fault

    def __call__(self, request: Request) -> Reply | None:
        fault = self._next_fault()
        if fault == "dropped request":
            return None
        if fault in ("429", "503"):
            return Reply(int(fault), headers={"retry-after": "0"})
        if fault == "delay":
            time.sleep(0.2)
        reply = forward(request)
        if fault == "500 after success":
            return Reply(500)
        return None if fault == "dropped reply" else replace(reply, cut_short=fault == "cut reply")


class Slow:
    """An answer for `serving` that delays another, and notes for each request how many were then in flight."""

    def __init__(self, answer: Answer, seconds: float) -> None:
        self.seconds = seconds
        self.company: list[tuple[Request, int]] = []
        self._answer = answer
        self._in_flight = 0
        self._lock = threading.Lock()

    def __call__(self, request: Request) -> Reply | None:
        with self._lock:
            self._in_flight += 1
            self.company.append((request, self._in_flight))
        time.sleep(self.seconds)
        reply = self._answer(request)
        with self._lock:
            self._in_flight -= 1
        return reply
