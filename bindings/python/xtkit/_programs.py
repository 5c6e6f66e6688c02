"""The commands that pip puts on the PATH. Each becomes the program of its name inside the package."""

import os
import sys
from typing import NoReturn

from ._native import packaged


def _become(program: str) -> NoReturn:
    os.execv(packaged("bin", program), [program, *sys.argv[1:]])


def sync() -> NoReturn:
    _become("xt-sync")


def verify() -> NoReturn:
    _become("xt-verify")


def inspect() -> NoReturn:
    _become("xt-inspect")
