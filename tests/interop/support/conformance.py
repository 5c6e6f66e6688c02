"""Runs tests/stores/xt-store-conformance."""

import os
import subprocess
from collections.abc import Mapping

from .program import SANITIZER_OPTIONS, Program


def conformance(
    sync: Program, folder: str, options: Mapping[str, str], only: str = "*", env: Mapping[str, str] | None = None
) -> "subprocess.CompletedProcess[str]":
    """Runs the tests that match `only` below `folder`. All that they print is in stdout."""
    built = sync.path.parents[1]
    return subprocess.run(
        [built / "tests/stores/xt-store-conformance", folder, *(f"{key}={value}" for key, value in options.items())],
        env={**os.environ, **SANITIZER_OPTIONS, **(env or {})}
        | {"XT_PLUGIN_PATH": str(built / "plugins"), "XT_CONFORMANCE_ONLY": only},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=900,
    )
