"""Checks the dependency rule of docs/architecture.md in the C sources. Usage: layers.py [ROOT]"""

import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

LAYERS = ("libs", "core", "plugins", "cli", "bindings")
FAMILIES = ("stores", "catalogs")
NOT_FOR_THE_CORE = ("libs/avro/", "libs/http/", "libs/aws/", "avro", "curl/")
# Parquet is also the format of every table's data files.
NO_TABLE_FORMATS = {*FAMILIES, "parquet"}
# --readers takes the names of engines.
ENGINE = re.compile(r"(delta|hudi)[-_]rs|pyiceberg", re.I)

INCLUDE = re.compile(r'^[ \t]*#[ \t]*include[ \t]*["<](.+?)[">]', re.M)
LITERAL_OR_COMMENT = re.compile(r""""(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|(/\*.*?\*/|//[^\n]*)""", re.S)


def without_comments(text: str) -> str:
    return LITERAL_OR_COMMENT.sub(lambda match: " " + "\n" * match[0].count("\n") if match[1] else match[0], text)


def plugin_of(path: str) -> str:
    parts = path.split("/")
    return "/".join(parts[: 3 if parts[1] in FAMILIES else 2])


def objection(source: str, header: str) -> str | None:
    """Why one file of the tree must not include another, if so."""
    layer, other = source.split("/")[0], header.split("/")[0]
    if layer == "libs":
        return None if other == "libs" else "libs use only libs"
    if layer == "core":
        return None if other in ("core", "libs") else "the core uses only libs"
    if layer == "plugins":
        own = plugin_of(source)
        if other == "plugins":
            is_allowed = plugin_of(header) in (own, f"{Path(own).parent}/common")
            return None if is_allowed else "no plugin includes another"
        return None if header.startswith(("libs/", "core/include/")) else "plugins use only core/include and libs"
    is_allowed = other in ("libs", "cli", layer) or header == "core/include/xtkit.h"
    return None if is_allowed else "programs use only xtkit.h and libs"


def faults(root: Path) -> Iterator[str]:
    sources = sorted(path.relative_to(root).as_posix() for layer in LAYERS for path in (root / layer).rglob("*.[ch]"))
    by_name = defaultdict(list)
    for source in sources:
        by_name[Path(source).name].append(source)
    formats = {path.name for path in (root / "plugins").iterdir() if path.is_dir()} - NO_TABLE_FORMATS
    format_name = re.compile("|".join(sorted(formats)), re.I)

    for source in sources:
        is_core = source.startswith("core/")
        for number, line in enumerate(without_comments((root / source).read_text()).split("\n"), 1):
            if is_core and (named := format_name.search(ENGINE.sub("", line))):
                yield f"{source}:{number}: says {named[0]}, but the core names no table format"
            if not (include := INCLUDE.match(line)):
                continue
            headers = by_name[Path(include[1]).name]
            if is_core and any(header.startswith(NOT_FOR_THE_CORE) for header in headers or [include[1]]):
                yield f"{source}:{number}: includes {include[1]}, but the core uses neither Avro nor HTTP"
            # Where two headers share a name, the compiler sees only the one that is in reach.
            elif headers and all(objection(source, header) for header in headers):
                yield f"{source}:{number}: includes {headers[0]}, but {objection(source, headers[0])}"


if __name__ == "__main__":
    sys.exit("\n".join(faults(Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parent.parent)) or None)
