"""Runs the library on a thread of its own, while the caller's waits for what it sends.

So the caller's thread stays open to signals, and is the only one that logs or calls back. Each call has its own
context, which leaves neither threads nor credentials behind for a fork to inherit.
"""

from __future__ import annotations

import atexit
import contextlib
import ctypes
import logging
import os
import queue
import threading
from collections.abc import Callable, Generator, Mapping
from typing import Any

from . import _native
from ._errors import CancelledError, UsageError, printable
from ._results import Progress

logger = logging.getLogger("xtkit")
logger.addHandler(logging.NullHandler())

_LEVELS = {_native.WARNING: logging.WARNING, _native.ADVICE: logging.INFO, _native.DETAIL: logging.DEBUG}
_MAX_THREADS = 1024
_MAX_WAITING = 4096
_LOOK_UP_SECONDS = 0.05

# Not a threading.Thread, whose join() returns before the thread has ended. Its last steps would race with a fork, and
# with OpenSSL's clean-up at exit.
_libc = ctypes.CDLL(None)
_ThreadFunc = ctypes.CFUNCTYPE(ctypes.c_void_p, ctypes.c_void_p)

_gate = threading.RLock()  # no call starts while a fork has it
_running: set[_Call] = set()

# Gets the engine, and a function that sends one text to the caller and returns whether more is wanted.
Work = Callable[[_native.Engine, Callable[[str], bool]], object]


class _Call:
    def __init__(self, work: Work, threads: int) -> None:
        # Texts, events, and last of all None or an exception.
        self.items: queue.SimpleQueue[str | tuple[int, str, int] | BaseException | None] = queue.SimpleQueue()
        self.room = threading.Event()
        self._work, self._threads = work, threads
        self._cancelled = self._unbounded = False
        self._ended = threading.Event()
        self._lock = threading.RLock()  # of the next two
        self._engine: _native.Engine | None = None
        self._thread = ctypes.c_ulong()
        self._entry: object = _ThreadFunc(self._run)

    def start(self) -> None:
        with _gate:
            _running.add(self)
            if cause := _libc.pthread_create(ctypes.byref(self._thread), None, self._entry, None):
                self._thread.value = 0
                raise OSError(cause, f"xtkit cannot start a thread: {os.strerror(cause)}")

    def cancel(self) -> None:
        with self._lock:
            self._cancelled = True
            if self._engine:
                self._engine.cancel()
        self.room.set()

    def join(self) -> None:
        """Waits for the end, however many texts are then left for the caller to take."""
        self._unbounded = True
        self.room.set()
        if self._thread.value == threading.get_ident():  # the collector found an iterator of this very call
            return
        while self._thread.value and not self._ended.wait(_LOOK_UP_SECONDS):
            pass
        with self._lock:
            thread, self._thread.value = self._thread.value, 0
            if thread:
                _libc.pthread_join(ctypes.c_ulong(thread), None)
            self._entry = None
        _running.discard(self)

    def _send(self, text: str) -> bool:
        if self.items.qsize() >= _MAX_WAITING:
            self.room.clear()
            if self.items.qsize() >= _MAX_WAITING and not (self._cancelled or self._unbounded):
                self.room.wait()
        self.items.put(text)
        return not self._cancelled

    def _run(self, _: object) -> None:
        try:
            with contextlib.closing(_native.Engine(self._threads, lambda *event: self.items.put(event))) as engine:
                try:
                    self._set_engine(engine)
                    self._work(engine, self._send)
                finally:
                    self._set_engine(None)
            self.items.put(None)
        except BaseException as error:
            self.items.put(error)
        self._ended.set()

    def _set_engine(self, engine: _native.Engine | None) -> None:
        with self._lock:
            self._engine = engine
            if self._cancelled:
                self.cancel()


def stream(work: Work, label: str, keywords: Mapping[str, Any]) -> Generator[str, None, None]:
    """Yields what `work` sends. Of `keywords`, it heeds threads, progress and cancel. `label` starts each log line.

    However this ends, by Ctrl-C, by an error of a callback or by being dropped, the work has stopped by then."""
    threads, progress, cancel = keywords.get("threads"), keywords.get("progress"), keywords.get("cancel")
    if threads is not None and not (isinstance(threads, int) and 1 <= threads <= _MAX_THREADS):
        raise UsageError(f"threads: {threads!r} is not a number from 1 to {_MAX_THREADS}")
    call = _Call(work, threads or 0)
    try:
        if cancel is not None and cancel.is_set():
            raise CancelledError(f"{label}: cancelled before the start")
        call.start()
        while True:
            if cancel is not None and cancel.is_set():
                call.cancel()
            if call.items.empty():
                call.room.set()
            try:
                item = call.items.get(timeout=_LOOK_UP_SECONDS)
            except queue.Empty:
                continue
            if item is None:
                return
            if isinstance(item, BaseException):
                raise item
            if isinstance(item, str):
                yield item
            elif item[0] != _native.PROGRESS:
                logger.log(_LEVELS.get(item[0], logging.DEBUG), "%s: %s", printable(label), printable(item[1]))
            elif progress:
                progress(Progress(*item[1:]))
    finally:
        call.cancel()
        call.join()


def run(work: Callable[[_native.Engine], str], label: str, keywords: Mapping[str, Any]) -> str:
    """The same, for work that returns one text."""
    (text,) = stream(lambda engine, send: send(work(engine)), label, keywords)
    return text


def _before_fork() -> None:
    """A child would inherit each lock that a running call holds, in GLib or OpenSSL, but no thread to release it."""
    _gate.acquire()
    for call in list(_running):
        call.join()


def _after_fork_in_parent() -> None:
    with contextlib.suppress(RuntimeError):  # Ctrl-C may have ended the wait for it
        _gate.release()


def _after_fork_in_child() -> None:
    global _gate
    _gate = threading.RLock()
    _running.clear()


@atexit.register
def _stop_all() -> None:
    """A call that is left, as of a daemon thread, must not call back into an interpreter that is gone."""
    with _gate:
        for call in list(_running):
            call.cancel()
            call.join()


os.register_at_fork(before=_before_fork, after_in_parent=_after_fork_in_parent, after_in_child=_after_fork_in_child)
