"""Drives headless Chromium through its debugging pipe."""

import base64
import contextlib
import itertools
import json
import os
import select
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from .program import TIMEOUT_SECONDS
from .serve import until

FLAGS = (
    *("--headless", "--remote-debugging-pipe", "--disable-gpu", "--disable-dev-shm-usage", "--no-first-run"),
    "--no-sandbox",  # which cannot start as root; the only pages are those of the server under test
    *("--disable-background-networking", "--disable-component-update", "--no-proxy-server"),
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
)


class Browser:
    """One tab."""

    def __init__(self, process: "subprocess.Popen[bytes]") -> None:
        self._process, self._ids, self._unread = process, itertools.count(1), b""
        self._events: list[Any] = []
        self._session: dict[str, str] = {}
        tab = self.call("Target.createTarget", url="about:blank")
        self._session = self.call("Target.attachToTarget", **tab, flatten=True)
        for domain in ("Page", "Runtime", "Log"):
            self.call(f"{domain}.enable")

    def _receive(self) -> Any:
        assert self._process.stdout
        while b"\0" not in self._unread:
            assert select.select([self._process.stdout], [], [], TIMEOUT_SECONDS)[0], "Chromium does not answer"
            part = os.read(self._process.stdout.fileno(), 1 << 20)
            assert part, "Chromium has ended"
            self._unread += part
        message, self._unread = self._unread.split(b"\0", 1)
        return json.loads(message)

    def call(self, method: str, **params: object) -> Any:
        """One command of the DevTools protocol."""
        assert self._process.stdin
        command = {"id": next(self._ids), "method": method, "params": params, **self._session}
        self._process.stdin.write(json.dumps(command).encode() + b"\0")
        self._process.stdin.flush()
        while (message := self._receive()).get("id") != command["id"]:
            self._events.append(message)
        assert "error" not in message, message
        return message["result"]

    def _seen(self, method: str) -> list[Any]:
        self.call("Page.getNavigationHistory")  # events are read only on the way to a result
        return [event["params"] for event in self._events if event["method"] == method]

    def evaluate(self, expression: str) -> Any:
        outcome = self.call("Runtime.evaluate", expression=expression, returnByValue=True)
        assert "exceptionDetails" not in outcome, outcome
        return outcome["result"].get("value")

    def open(self, url: str, width: int = 1400) -> None:
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=800, deviceScaleFactor=1, mobile=False)
        self._events.clear()
        loader = self.call("Page.navigate", url=url)["loaderId"]
        self.call("Page.setLifecycleEventsEnabled", enabled=True)
        until(lambda: any((e["loaderId"], e["name"]) == (loader, "load") for e in self._seen("Page.lifecycleEvent")))

    def texts(self, selector: str) -> list[str]:
        """Of the matching elements that are shown."""
        found = f"[...document.querySelectorAll({json.dumps(selector)})]"
        return list(self.evaluate(f"{found}.filter(e => e.checkVisibility()).map(e => e.textContent.trim())"))

    @property
    def complaints(self) -> list[Any]:
        """Since the page was opened: exceptions, failed loads, and what its security policy blocked."""
        return self._seen("Runtime.exceptionThrown") + self._seen("Log.entryAdded")

    def screenshot(self, path: Path) -> None:
        path.write_bytes(base64.b64decode(self.call("Page.captureScreenshot")["data"]))


@contextlib.contextmanager
def run_browser(folder: Path) -> Iterator[Browser]:
    # It takes commands on descriptor 3, and answers on 4.
    command = ["sh", "-c", 'exec chromium "$@" 3<&0 4>&1 </dev/null >&2', "-", *FLAGS, f"--user-data-dir={folder}"]
    with (folder / "log").open("wb") as log:
        process = subprocess.Popen(
            command, env={**os.environ, "HOME": str(folder)}, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log
        )
    with process:
        try:
            yield Browser(process)
        finally:
            process.kill()  # its children follow
