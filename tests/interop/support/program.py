"""Runs the built programs."""

import json
import os
import re
import subprocess
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[3]
SUCCESS = "Sync is successful for the following formats "
DONE, FAILED, USAGE, REFUSED, BEHIND = range(5)
TIMEOUT_SECONDS = 300

# A sanitizer's own status is 1, which a test of bad input would take for the right answer.
SANITIZER_STATUS = 86
SANITIZER_OPTIONS = {
    # The leak check guesses where a plugin's thread-local data lies, and now and then crashes on a wrong guess.
    "ASAN_OPTIONS": f"exitcode={SANITIZER_STATUS}:intercept_tls_get_addr=0",
    "UBSAN_OPTIONS": f"exitcode={SANITIZER_STATUS}:halt_on_error=1:print_stacktrace=1",
    "TSAN_OPTIONS": f"exitcode={SANITIZER_STATUS}:halt_on_error=1:second_deadlock_stack=1",
    "G_DEBUG": "fatal-warnings",
    "G_SLICE": "always-malloc",
}


@dataclass(frozen=True)
class Run:
    """How one run of the program ended."""

    status: int
    stdout: str
    stderr: str
    program: str = "xt-sync"

    @property
    def json(self) -> Any:
        """The document that --json printed."""
        return json.loads(self.stdout)

    @property
    def records(self) -> list[Any]:
        """The lines that xt-inspect --json printed."""
        return [json.loads(line) for line in self.stdout.split("\n") if line]

    @property
    def table(self) -> Any:
        """The only table of the JSON document."""
        (table,) = self.json["tables"]
        return table

    def target(self, table_format: str) -> Any:
        """That table's result for one target."""
        (target,) = (target for target in self.table["targets"] if target["format"] == table_format)
        return target

    @property
    def errors(self) -> list[str]:
        return self._messages("error")

    @property
    def warnings(self) -> list[str]:
        return self._messages("warning")

    def _messages(self, level: str) -> list[str]:
        prefix = f"{self.program}: {level}: "
        return [line.removeprefix(prefix) for line in self.stderr.splitlines() if line.startswith(prefix)]


@dataclass(frozen=True)
class Program:
    """An xt-sync, or one of the programs beside it. A crash or a sanitizer's finding always fails the test."""

    path: Path
    launcher: tuple[str, ...] = ()

    @staticmethod
    def built() -> "Program":
        """The program that XT_SYNC names, or else the one in build/."""
        path = Path(os.environ.get("XT_SYNC", ROOT / "build/cli/xt-sync")).resolve()
        if not path.is_file():
            raise FileNotFoundError(f"there is no {path}; run scripts/test, or set XT_SYNC")
        return Program(path)

    def beside(self, name: str) -> "Program":
        """Another program of the same build, such as xt-verify."""
        return Program(self.path.with_name(name), self.launcher)

    def through(self, *launcher: str) -> "Program":
        """The same program, started by a command such as `prlimit`."""
        return Program(self.path, launcher)

    def __call__(self, table: Path | str, targets: str, *flags: object, status: int | None = DONE, **how: Any) -> Run:
        """Syncs one table, with --json. The other arguments are those of `run`."""
        return self.run("--basepath", table, "--targets", targets, "--json", *flags, status=status, **how)

    def run(self, *arguments: object, status: int | None = DONE, **how: Any) -> Run:
        """Runs with just these arguments, and asserts the exit `status` unless it is None. `how` goes to `start`."""
        return finish(self.start(*arguments, **how), status)

    def start(self, *arguments: object, env: Mapping[str, str] | None = None, **how: Any) -> "subprocess.Popen[str]":
        """Starts the program, for `finish` to wait for. `env` adds to the environment, and `how` goes to Popen."""
        streams: dict[str, Any] = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return subprocess.Popen(
            [*self.launcher, str(self.path), *map(str, arguments)],
            env={**os.environ, **SANITIZER_OPTIONS, **(env or {})},
            encoding="utf-8",
            **streams | how,
        )


def finish(process: "subprocess.Popen[str]", status: int | None = DONE) -> Run:
    """Waits for a started program. A negative `status` expects the death by that signal."""
    try:
        stdout, stderr = process.communicate(timeout=TIMEOUT_SECONDS)
    except BaseException:
        process.kill()
        process.wait()
        raise
    program = re.search(r"\bxt-(verify|inspect)'", repr(process.args))
    run = Run(process.returncode, stdout or "", stderr or "", f"xt-{program[1] if program else 'sync'}")
    allowed = (DONE, FAILED, USAGE, REFUSED, BEHIND) if status is None else (status,)
    if run.status not in allowed or "Sanitizer" in run.stderr:
        raise AssertionError(f"exit status {run.status}, not {status}, from {process.args!r}\n{run.stderr}{run.stdout}")
    return run
