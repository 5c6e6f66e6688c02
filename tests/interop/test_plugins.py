"""An installed tree, after a move, and with plugins missing."""

import os
import re
import shutil

import pytest

from support.installed import install
from support.program import FAILED, SUCCESS, Program
from support.readers import read
from support.tables import write_config

MAIN_JOB = ["--sourceformat", "HUDI", "--targets", "ICEBERG,DELTA", "--partitionspec", "city:VALUE"]


@pytest.fixture(scope="module")
def prefix(build, tmp_path_factory):
    return install(build, tmp_path_factory.mktemp("stage"))


@pytest.fixture
def tree(prefix, tmp_path):
    """The installed tree in another place. Its files are links: remove one before changing it."""
    return shutil.copytree(prefix, tmp_path / "moved tree", symlinks=True, copy_function=os.link)


@pytest.fixture
def installed(tree):
    return Program(tree / "bin/xt-sync")


def plugin(tree, name):
    return next(tree.rglob(f"libxt-{name}.so"))


def libraries_of(program, *arguments, env=None):
    """The paths of the shared objects of ours that a run initialises."""
    run = program.run(*arguments, env={"LD_DEBUG": "files", **(env or {})})
    return re.findall(r"calling init: (.*/libxt[^/\n]*)$", run.stderr, re.MULTILINE)


def test_a_moved_tree_loads_its_own_files_and_only_those_needed(installed, tree, people):
    link = tree.parent / "link"
    link.symlink_to(installed.path)
    loaded = libraries_of(Program(link), "--basepath", people, "--sourceformat", "HUDI", "--targets", "DELTA")
    assert sorted(map(os.path.basename, loaded)) == ["libxt-delta.so", "libxt-hudi.so", "libxtkit.so.0"]
    assert all(path.startswith(str(tree)) for path in loaded)
    assert len(read("DELTA", people)) == 6


def test_the_plugin_path_replaces_the_default(installed, tree, people, tmp_path):
    elsewhere = plugin(tree, "hudi").parent.rename(tmp_path / "elsewhere")
    loaded = libraries_of(installed, "--basepath", people, *MAIN_JOB, env={"XT_PLUGIN_PATH": f"/nowhere:{elsewhere}"})
    assert str(elsewhere / "libxt-delta.so") in loaded


DAMAGE = {
    "removed": lambda path: None,
    "empty": lambda path: path.touch(),
    "text": lambda path: path.write_text("not a shared object\n" * 100),
    "another plugin": lambda path: shutil.copy(path.with_name("libxt-paimon.so"), path),
    "no plugin at all": lambda path: shutil.copy(path.parent.parent / "libxtkit.so.0", path),
    "cut short": lambda path: path.write_bytes(path.with_name("libxt-paimon.so").read_bytes()[:20_000]),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_without_the_delta_plugin_iceberg_is_still_written(installed, tree, people, damage):
    path = plugin(tree, "delta")
    path.unlink()
    DAMAGE[damage](path)
    run = installed.run("--basepath", people, *MAIN_JOB)
    assert run.stdout == SUCCESS + "ICEBERG\n"
    assert len(run.stderr.splitlines()) == 1
    assert "xtkit-delta" in run.warnings[0]
    assert len(read("ICEBERG", people)) == 6
    assert not (people / "_delta_log").exists()


@pytest.mark.parametrize(
    ("missing", "flags"),
    [
        ("delta", [*MAIN_JOB, "--strict"]),
        ("delta", ["--sourceformat", "HUDI", "--targets", "DELTA"]),
        ("hudi", MAIN_JOB),
        ("hudi", ["--targets", "DELTA"]),
    ],
    ids=["strict", "no target left", "the source", "the source, not named"],
)
def test_a_missing_plugin_that_is_needed_fails(installed, tree, people, missing, flags):
    plugin(tree, missing).unlink()
    run = installed.run("--basepath", people, *flags, status=FAILED)
    assert len(run.stderr.splitlines()) == 1
    assert f"xtkit-{missing}" in run.errors[0]


def test_the_source_is_detected_without_a_targets_plugin(installed, tree, people):
    plugin(tree, "delta").unlink()
    for _ in range(2):
        assert installed.run("--basepath", people, "--targets", "ICEBERG,DELTA").stdout == SUCCESS + "ICEBERG\n"


def test_many_tables_warn_once(installed, tree, people, tmp_path):
    plugin(tree, "delta").unlink()
    datasets = [{"tableBasePath": people, "targetPath": tmp_path / name} for name in "abc"]
    run = installed.run("-d", write_config(tmp_path, datasets, sourceFormat="HUDI", targetFormats="ICEBERG,DELTA"))
    assert run.stdout.count(SUCCESS + "ICEBERG\n") == 3
    assert sum("xtkit-delta" in warning for warning in run.warnings) == 1
