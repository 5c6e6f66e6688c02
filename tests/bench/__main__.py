"""Measures xt-sync on generated tables, and prints the tables of docs/performance.md.

A figure that misses its limit is printed in bold, and makes the exit status 1.
`scripts/bench latency --help` tells of a benchmark on a slow object store.
"""

import argparse
import json
import sys
import tempfile
import time
from dataclasses import asdict
from pathlib import Path

from . import latency
from .budget import budget
from .growth import columns, commits, limits, partitions
from .large import cores, deletes, first, huge, listing, scale
from .shelf import Shelf
from .small import instant, many, steady

BENCHMARKS = {run.__name__: run for run in (first, instant, scale, huge, listing, cores, deletes, many, steady, budget)}
BENCHMARKS |= {run.__name__: run for run in (columns, partitions, commits, limits)}


def parse_arguments(words: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="scripts/bench",
        description=__doc__,
        epilog="benchmarks:\n" + "".join(f"  {name:11}{run.__doc__}\n" for name, run in BENCHMARKS.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("benchmarks", nargs="+", choices=[*BENCHMARKS, "all"], metavar="BENCHMARK", help="or all")
    parser.add_argument("--cache", type=Path, help="keep the tables in this folder, and use those that it has")
    parser.add_argument("--shrink", type=int, default=1, help="divide all sizes by this; the limits stay as they are")
    parser.add_argument("--json", type=Path, help="also write the figures to this file")
    arguments = parser.parse_args(words)
    if arguments.shrink < 1:
        parser.error("--shrink must be at least 1")
    return arguments


def main(words: list[str]) -> int:
    if words[:1] == ["latency"]:
        latency.main(words[1:])
        return 0
    arguments, sheets = parse_arguments(words), []
    with tempfile.TemporaryDirectory(prefix="xtkit-bench-") as temporary:
        shelf = Shelf(Path(arguments.cache or temporary).resolve(), arguments.shrink)
        for name in BENCHMARKS if "all" in arguments.benchmarks else arguments.benchmarks:
            start = time.monotonic()
            for sheet in BENCHMARKS[name](shelf):
                sheets.append(sheet)
                print(sheet)
            print(f"{name} took {time.monotonic() - start:.0f} s\n", file=sys.stderr)
    if arguments.json:
        arguments.json.write_text(json.dumps([asdict(sheet) for sheet in sheets], indent=2) + "\n")
    missed = [figure for sheet in sheets for figure in sheet.missed()]
    for figure in missed:
        print(f"missed: {figure}", file=sys.stderr)
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
