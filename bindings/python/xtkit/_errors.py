"""What the package raises. Each error survives pickling, with its result."""

from __future__ import annotations

import re

from ._results import SyncResult, Verification

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """Keeps the names of a user's files and columns from steering a terminal, or from forging a line of a log."""
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], text)


class Error(Exception):
    """The base of them all. `result` is that of `sync` or `verify`, if the call came so far."""

    def __init__(self, message: str, result: SyncResult | Verification | None = None) -> None:
        super().__init__(printable(message))
        self.result = result


class UsageError(Error, ValueError):
    """An option or a configuration is wrong."""


class RefusedError(Error):
    """The table cannot be handled exactly. Trying again will not help."""


class FailedError(Error):
    """Something could not be read or written. Trying again may help."""


class CancelledError(Error):
    """The event `cancel` was set before the call was done."""


class DiffersError(Error):
    """A verification found that a format disagrees with its source."""


class BehindError(Error):
    """Every format is right, but one is further behind its source than `max_lag` allows."""
