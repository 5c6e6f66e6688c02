"""The manual's transcripts are what the programs print.

A `console` block that follows the line `<!-- transcript -->` is run, command by command, in a folder that holds a copy
of examples/people. The blocks of one page share that folder, which the page calls /data. `…` stands for any text on
one line, and times that differ from run to run are masked, as is the padding around them.
"""

import os
import re
import subprocess

import pytest

from support.program import ROOT, SANITIZER_OPTIONS
from support.tables import copy_example

BLOCK = re.compile(r"^<!-- transcript -->\n```console\n(.*?)^```", re.M | re.S)
COMMAND = re.compile(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", re.M)
PAGES = [page for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))] if BLOCK.search(page.read_text())]


def pattern_of(shown):
    return re.escape(shown).replace("…", ".*")


def steady(text):
    text = re.sub(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(\.\d+)?Z?", "TIME", text)
    return re.sub(r"[ \t]+", " ", text)


def test_both_programs_have_transcripts():
    assert {"xt-verify.md", "xt-inspect.md"} <= {page.name for page in PAGES}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_transcripts(sync, tmp_path, page):
    copy_example("people", tmp_path)
    env = {**os.environ, **SANITIZER_OPTIONS, "PATH": f"{sync.path.parent}{os.pathsep}{os.environ['PATH']}"}
    for block in BLOCK.findall(page.read_text()):
        for command, shown in COMMAND.findall(block):
            script = command.replace("/data", str(tmp_path))
            done = subprocess.run(
                ["bash", "-c", script],
                cwd=tmp_path,
                env=env,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                text=True,
            )
            printed = done.stdout.replace(str(tmp_path), "/data")
            assert re.fullmatch(pattern_of(steady(shown)), steady(printed)), f"$ {command}\n{printed}"
