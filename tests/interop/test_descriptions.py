"""The man pages render, and real shells complete with what packaging/describe.py writes."""

import os
import pty
import re
import select
import subprocess
import sys

import pytest

from support.program import ROOT, SANITIZER_OPTIONS, TIMEOUT_SECONDS

PROGRAMS = ("xt-sync", "xt-verify", "xt-inspect", "xt-serve")
SHELLS = {
    "bash": (
        ["bash", "--norc", "-i"],
        '. /usr/share/bash-completion/bash_completion; for f in xt-*[^1]; do . "./$f"; done',
    ),
    "zsh": (["zsh", "-f", "-i"], "fpath=($PWD $fpath); autoload compinit; compinit -u -D"),
}
COMPLETIONS = {
    "xt-sync --base\t": "--basepath",
    "xt-sync --mode inc\t": "--mode incremental",
    "xt-sync --view=r\t": "--view=read-optimized",
    "xt-sync --targets DELTA,I\t": "--targets DELTA,ICEBERG",
    "xt-sync --targets PAI\t": "--targets PAI",
    "xt-sync --sourceformat PAI\t": "--sourceformat PAIMON",
    "xt-sync -d tab\t": "-d tables.yaml",
    "xt-sync --tablename tab\t": "--tablename tab",
    "xt-sync --max-la\t": "--max-la",
    "xt-verify --max-la\t": "--max-lag",
    "xt-verify tab\t": "tables.yaml",
    "xt-inspect hist\t": "history",
    "xt-inspect dump tab\t": "dump tables.yaml",
    "xt-serve --bi\t": "--bind",
}


@pytest.fixture(scope="module")
def described(sync, tmp_path_factory):
    folder = tmp_path_factory.mktemp("described")
    for name in PROGRAMS:
        command = [sys.executable, ROOT / "packaging/describe.py", folder, "1.2", sync.beside(name).path]
        subprocess.run(command, check=True, env={**os.environ, **SANITIZER_OPTIONS})
    return folder


def test_the_man_pages_have_every_option_and_all_of_the_help(sync, described):
    sources = "".join((described / f"{name}.1").read_text() for name in PROGRAMS).replace("\\-", "-")
    table = (ROOT / "cli/xt-option.c").read_text()
    options = re.findall(r'\[XT_OPTION_\w+\] = \{ "([\w-]+)", (?:NULL|"\w+"), (?:NULL|"(.+?)"),', table)
    assert len(options) == table.count("] = { ", 0, table.index("};"))
    assert set(re.findall(r"\\fB--([\w-]+)\\fR(?: \\fI(.+)\\fR)?\n", sources)) == set(options)

    for name in PROGRAMS:
        command = ["groff", "-man", "-ww", "-Tascii", "-P-cbou", "-rLL=500n", described / f"{name}.1"]
        page = subprocess.run(command, capture_output=True, text=True, check=True)
        assert page.stderr == ""
        lines = sync.beside(name).run("--help").stdout.splitlines()
        for line in lines:
            words = line.removeprefix("Usage:").removeprefix("Exit status:").removesuffix(":").lower().split()
            assert " ".join(words) in " ".join(page.stdout.lower().split())


@pytest.mark.parametrize("shell", SHELLS)
def test_completion(described, shell):
    command, setup = SHELLS[shell]
    (described / "tables.yaml").touch()
    terminal, theirs = pty.openpty()
    env = {"PATH": os.environ["PATH"], "HOME": str(described), "TERM": "xterm"}
    streams = {"stdin": theirs, "stdout": theirs, "stderr": theirs}

    def enter(line):
        """What the program is given, after the line is typed."""
        seen = b""
        os.write(terminal, line.encode() + b"\n")
        while not (answer := re.search(rb"<<given (.*?)>>", seen)):
            assert select.select([terminal], [], [], TIMEOUT_SECONDS)[0], seen
            seen += os.read(terminal, 65536)
        return answer[1].decode().removesuffix("=")

    with subprocess.Popen(["setsid", "--ctty", *command], cwd=described, env=env, **streams) as process:
        try:
            stand_ins = "".join(f"{name}() {{ printf '<<%s %s>>' given \"$*\"; }}; " for name in PROGRAMS)
            enter(f"{stand_ins}{setup}; xt-sync")
            assert {line: enter(line) for line in COMPLETIONS} == COMPLETIONS
        finally:
            process.kill()
            os.close(terminal)
            os.close(theirs)
