"""Checks what a build's library, plugins and programs export and import, and that a release is hardened.

Usage: binaries.py [--hardened] BUILD
"""

import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).parent.parent
LIST = "core/xtkit.symbols"
API_HEADERS = ("core/include/xtkit.h", "libs/base/xt-error.h")
HARDENING = {
    "immediate binding": r"BIND_NOW",
    "read-only relocations": r"GNU_RELRO",
    "position independence": r"Type:\s+DYN",
    "a stack that is not executable": r"GNU_STACK.* RW ",
    "the stack protector": r"__stack_chk_fail",
}
# GLib 2.74 takes the errno of a contended lock for an error of theirs, if two threads make the first call at once.
RACY_IMPORTS = {
    "g_ascii_string_to_signed": "xt_number_parse_between",
    "g_ascii_string_to_unsigned": "xt_number_parse_unsigned",
}


def output_of(*command: object) -> str:
    return subprocess.run(list(map(str, command)), check=True, stdout=subprocess.PIPE, text=True).stdout


def symbols(binary: Path, which: str) -> set[str]:
    return set(output_of("nm", "--dynamic", f"--{which}-only", "--format=just-symbols", binary).split())


def needed(binary: Path) -> list[str]:
    return re.findall(r"\(NEEDED\).*\[(.*)\]", output_of("readelf", "--dynamic", binary))


def library_faults(library: Path) -> Iterator[str]:
    listed = set(re.findall(r"^\w+", (ROOT / LIST).read_text(), re.M))
    exported = symbols(library, "defined")
    for name in sorted(exported - listed):
        yield f"{library} exports {name}; take its XT_API away, or promise it in {LIST}"
    for name in sorted(listed - exported):
        yield f"{library} lacks {name}, which {LIST} promises"
    for name in needed(library):
        if name.startswith(("libcurl", "libavro", "libxt-")):
            yield f"{library} needs {name}, which is for plugins"


def plugin_faults(plugin: Path) -> Iterator[str]:
    if (exported := symbols(plugin, "defined")) != {"xt_plugin"}:
        yield f"{plugin} exports {', '.join(sorted(exported))}, and not just xt_plugin"
    for name in needed(plugin):
        if name.startswith("libxt-"):
            yield f"{plugin} needs another plugin, {name}"


def program_faults(program: Path) -> Iterator[str]:
    headers = "".join((ROOT / header).read_text() for header in API_HEADERS)
    api = set(re.findall(r"^XT_API [^(]*?(\w+)\(", headers, re.M))
    for name in sorted(symbols(program, "undefined") - api):
        if name.startswith("xt_"):
            yield f"{program} uses {name}, which is not in xtkit.h"
    for name in sorted(symbols(program, "defined")):
        if name.startswith("xt_"):
            yield f"{program} exports {name}, which would replace the library's"


def import_faults(binary: Path) -> Iterator[str]:
    for name in sorted(symbols(binary, "undefined") & RACY_IMPORTS.keys()):
        yield f"{binary} calls {name}, which can reject a valid number under threads; use {RACY_IMPORTS[name]}"


def hardening_faults(binary: Path) -> Iterator[str]:
    description = output_of("readelf", "--wide", "--headers", "--dynamic", "--dyn-syms", binary)
    return (f"{binary} lacks {what}" for what, sign in HARDENING.items() if not re.search(sign, description))


def faults(build: Path, hardened: bool) -> Iterator[str]:
    library = build / "core/libxtkit.so"
    plugins = sorted(build.glob("plugins/libxt-*.so"))
    programs = sorted(path for path in build.glob("cli/**/xt-*") if path.is_file() and not path.suffix)
    if not plugins or not programs:
        yield f"{build} has no plugins or no programs; build it first"
        return
    yield from library_faults(library)
    for plugin in plugins:
        yield from plugin_faults(plugin)
    for program in programs:
        yield from program_faults(program)
    for binary in [library, *plugins, *programs]:
        yield from import_faults(binary)
        if hardened:
            yield from hardening_faults(binary)


if __name__ == "__main__":
    sys.exit("\n".join(faults(Path(sys.argv[-1]), "--hardened" in sys.argv)) or None)
