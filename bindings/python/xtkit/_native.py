"""xtkit.h, through ctypes: so one wheel serves every Python, and no call holds the GIL."""

from __future__ import annotations

import contextlib
import ctypes
import functools
import importlib.resources
import os
from collections.abc import Callable, Iterator, Sequence
from ctypes import CFUNCTYPE, POINTER, byref, c_char_p, c_int, c_size_t, c_uint, c_uint32, c_uint64, c_void_p
from typing import Any

from ._errors import CancelledError, Error, FailedError, RefusedError, UsageError
from ._options import Request, keyword_of

WARNING, ADVICE, DETAIL, PROGRESS = range(4)  # XtEventKind
_ERRORS: dict[int, type[Error]] = {0: UsageError, 4: RefusedError, 9: CancelledError}  # by XtError


class _GError(ctypes.Structure):
    _fields_ = (("domain", c_uint32), ("code", c_int), ("message", c_char_p))


class _Event(ctypes.Structure):
    _fields_ = (("kind", c_int), ("text", c_char_p), ("files", c_uint64))


_ErrorOut = POINTER(POINTER(_GError))
_EventFunc = CFUNCTYPE(None, POINTER(_Event), c_void_p)
_RecordFunc = CFUNCTYPE(c_int, c_char_p, c_void_p)

# The type of the result, then those of the arguments.
_SIGNATURES: dict[str, tuple[Any, ...]] = {
    "g_bytes_get_data": (c_void_p, c_void_p, POINTER(c_size_t)),
    "g_bytes_unref": (None, c_void_p),
    "g_error_free": (None, POINTER(_GError)),
    "g_free": (None, c_void_p),
    "g_strfreev": (None, POINTER(c_char_p)),
    "xt_context_cancel": (None, c_void_p),
    "xt_context_free": (None, c_void_p),
    "xt_context_new": (c_void_p, c_uint),
    "xt_inspect": (c_int, c_void_p, c_void_p, c_char_p, _RecordFunc, _EventFunc, c_void_p, _ErrorOut),
    "xt_list_tables": (POINTER(c_char_p), c_void_p, c_void_p, _ErrorOut),
    "xt_python_read_datasets": (c_void_p, POINTER(c_char_p), c_char_p, c_size_t, _ErrorOut),
    "xt_read": (c_void_p, c_void_p, c_void_p, c_char_p, _ErrorOut),
    "xt_request_add_catalog": (None, c_void_p, c_void_p),
    "xt_request_free": (None, c_void_p),
    "xt_request_has_wildcard": (c_int, c_void_p),
    "xt_request_new": (c_void_p,),
    "xt_request_set": (c_int, c_void_p, c_char_p, c_char_p, _ErrorOut),
    "xt_result_free": (None, c_void_p),
    "xt_result_to_json": (c_void_p, c_void_p),
    "xt_sync": (c_void_p, c_void_p, c_void_p, _EventFunc, c_void_p),
    "xt_verification_free": (None, c_void_p),
    "xt_verification_to_json": (c_void_p, c_void_p),
    "xt_verify": (c_void_p, c_void_p, c_void_p, _EventFunc, c_void_p),
}


def packaged(folder: str, name: str) -> str:
    """The path of a library or program of the package. In an editable install, it is in the build folder."""
    return str(importlib.resources.files("xtkit") / folder / name)


@functools.cache
def _library() -> ctypes.CDLL:
    try:
        library = ctypes.CDLL(os.environ.get("XT_PYTHON_LIBRARY") or packaged("lib", "libxtkit-python.so"))
    except OSError as error:
        advice = "install the package with pip, as a library cannot be loaded from an archive or a source folder"
        raise ImportError(f"xtkit cannot load its library ({error}); {advice}") from None
    for name, (result, *arguments) in _SIGNATURES.items():
        function = getattr(library, name)
        function.restype, function.argtypes = result, arguments
    return library


def _decode(text: bytes) -> str:
    return text.decode(errors="replace")


class Engine:
    """A context, and the calls that use it. `on_event` gets an XtEvent's members, on any thread."""

    def __init__(self, threads: int, on_event: Callable[[int, str, int], None]) -> None:
        self._c = _library()
        self._on_event = _EventFunc(lambda event, _: on_event(event[0].kind, _decode(event[0].text), event[0].files))
        self._context = self._c.xt_context_new(threads)

    def cancel(self) -> None:
        self._c.xt_context_cancel(self._context)

    def close(self) -> None:
        self._c.xt_context_free(self._context)

    def sync(self, options: Request, catalogs: Sequence[Request] = ()) -> str:
        with self._request(options) as request:
            for catalog in catalogs:
                with self._request(catalog) as entry:
                    self._c.xt_request_add_catalog(request, entry)
            result = self._c.xt_sync(self._context, request, self._on_event, None)
        try:
            return self._take(self._c.xt_result_to_json(result))
        finally:
            self._c.xt_result_free(result)

    def verify(self, options: Request) -> str:
        with self._request(options) as request:
            verification = self._c.xt_verify(self._context, request, self._on_event, None)
        try:
            return self._take(self._c.xt_verification_to_json(verification))
        finally:
            self._c.xt_verification_free(verification)

    def inspect(self, options: Request, subject: str, on_record: Callable[[str], bool]) -> None:
        callback = _RecordFunc(lambda record, _: on_record(_decode(record)))
        with self._request(options) as request:
            self._checked(self._c.xt_inspect, self._context, request, subject.encode(), callback, self._on_event, None)

    def read(self, options: Request, location: str) -> bytes:
        with self._request(options) as request:
            content = self._checked(self._c.xt_read, self._context, request, location.encode())
        try:
            size = c_size_t()
            start = self._c.g_bytes_get_data(content, byref(size))
            return ctypes.string_at(start, size.value) if size.value else b""
        finally:
            self._c.g_bytes_unref(content)

    def list_tables(self, options: Request) -> list[str] | None:
        """None unless the request stands for a namespace."""
        with self._request(options) as request:
            if not self._c.xt_request_has_wildcard(request):
                return None
            names = self._checked(self._c.xt_list_tables, self._context, request)
        try:
            return [_decode(name) for name in iter(iter(names).__next__, None)]
        finally:
            self._c.g_strfreev(names)

    def read_datasets(self, words: Sequence[str], content: bytes) -> str:
        vector = (c_char_p * (len(words) + 1))(*(word.encode() for word in words))
        return self._take(self._checked(self._c.xt_python_read_datasets, vector, content, len(content)))

    @contextlib.contextmanager
    def _request(self, options: Request) -> Iterator[int]:
        request = self._c.xt_request_new()
        try:
            for option, value in options.items():
                about = f"{keyword_of(option)}: "
                self._checked(self._c.xt_request_set, request, option.encode(), value.encode(), about=about)
            yield request
        finally:
            self._c.xt_request_free(request)

    def _checked(self, function: Any, *arguments: object, about: str = "") -> Any:
        """Calls a function whose last argument is for a GError, and raises that."""
        error = POINTER(_GError)()
        if value := function(*arguments, byref(error)):
            return value
        try:
            raise _ERRORS.get(error[0].code, FailedError)(about + _decode(error[0].message))
        finally:
            self._c.g_error_free(error)

    def _take(self, text: int) -> str:
        try:
            return _decode(ctypes.string_at(text))
        finally:
            self._c.g_free(text)
