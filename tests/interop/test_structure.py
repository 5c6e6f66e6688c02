"""The checks of `.ci/run structure` pass on this tree, and name each fault that is planted."""

import shutil
import subprocess
import sys

import pytest

from support.program import ROOT


def check(script, *arguments):
    """The lines that the script complains with."""
    done = subprocess.run([sys.executable, ROOT / ".ci" / script, *arguments], capture_output=True, text=True)
    assert done.returncode == (1 if done.stderr else 0)
    return done.stderr.splitlines()


def test_the_tree_passes(build):
    assert check("layers.py") == []
    assert check("binaries.py", build) == []


def test_each_wrong_dependency_is_named(tmp_path):
    planted = {
        "libs/json/a.c": ('#include "xt-schema.h"', "libs use only libs"),
        "core/sync/a.c": ('#include "xt-avro-reader.h"', "neither Avro nor HTTP"),
        "core/sync/b.c": ("#include <curl/curl.h>", "neither Avro nor HTTP"),
        "core/sync/c.c": ('#include "xt-remote.h"', "the core uses only libs"),
        "core/sync/d.c": ('const char *name = "/* ICEBERG */";', "names no table format"),
        "core/sync/e.h": ("int xt_is_paimon(void);", "names no table format"),
        "plugins/delta/a.c": ('#  include "../iceberg/xt-iceberg-entry.h"', "no plugin includes another"),
        "plugins/delta/b.c": ('#include "xt-remote.h"', "no plugin includes another"),
        "plugins/delta/c.c": ("#include <xt-loader.h>", "only core/include and libs"),
        "plugins/stores/gcs/a.c": ('#include "xt-s3.h"', "no plugin includes another"),
        "cli/a.c": ('#include "xt-io.h"', "only xtkit.h and libs"),
        "cli/b.c": ('#include "xt-delta-log.h"', "only xtkit.h and libs"),
    }
    for layer in ("libs", "core", "plugins", "cli"):
        shutil.copytree(ROOT / layer, tmp_path / layer)
    for path, (line, _) in planted.items():
        (tmp_path / path).write_text(f'/* A comment may name Hudi,\n#include "xt-avro-reader.h" */\n{line}\n')
    complaints = dict(line.split(":3: ") for line in check("layers.py", tmp_path))
    assert complaints.keys() == planted.keys()
    for path, (_, reason) in planted.items():
        assert reason in complaints[path]


@pytest.mark.parametrize(
    ("binary", "code", "complaints"),
    [
        ("core/libxtkit.so", "void xt_secret(void) {}", ["exports xt_secret", "lacks xt_sync"]),
        ("plugins/libxt-odd.so", "int xt_plugin, helper;", ["not just xt_plugin", "lacks immediate binding"]),
        ("cli/xt-odd", "void xt_io_read(void); void xt_mine(void) { xt_io_read(); }", ["uses xt_io_read", "xt_mine"]),
        (
            "plugins/libxt-racy.so",
            "void g_ascii_string_to_unsigned(void); void xt_plugin(void) { g_ascii_string_to_unsigned(); }",
            ["use xt_number_parse_unsigned"],
        ),
    ],
)
def test_each_wrong_binary_is_named(build, tmp_path, binary, code, complaints):
    for path in ("core/libxtkit.so", "plugins/libxt-delta.so", "cli/xt-sync"):
        (tmp_path / path).parent.mkdir()
        shutil.copy(build / path, tmp_path / path)
    command = ["cc", "-shared", "-fPIC", "-Wl,-z,lazy", "-xc", "-", "-o", tmp_path / binary]
    subprocess.run(command, input=code, text=True, check=True)
    found = [line for line in check("binaries.py", "--hardened", tmp_path) if line.startswith(str(tmp_path / binary))]
    assert all(any(complaint in line for line in found) for complaint in complaints), found
