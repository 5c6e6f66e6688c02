"""Times xt-sync on generated tables with 20 columns, 100 files to a partition, and a warm page cache."""

import argparse
import json
import os
import statistics
import sys
import tempfile
from dataclasses import asdict
from pathlib import Path
from typing import Any

from support.program import Program
from support.tables import METADATA_FOLDERS

from . import latency
from .delta import DeltaSource
from .files import Source
from .hudi import HudiSource
from .iceberg import IcebergSource
from .measure import YARDSTICKS, Sync, time_yardstick

SOURCES = {"DELTA": DeltaSource, "ICEBERG": IcebergSource, "HUDI": HudiSource, "PARQUET": Source}
SMALL_COMMIT = 100
STEADY_COMMIT = 5
STEADY_WINDOWS = 20

# Source, targets, and the files at the start.
DEFAULT_RUNS = {
    "scale": [
        ("DELTA", "ICEBERG", 100_000),
        ("ICEBERG", "DELTA", 100_000),
        ("HUDI", "ICEBERG,DELTA", 10_000),
        ("PARQUET", "DELTA", 10_000),
        ("DELTA", "HUDI", 10_000),
    ],
    "steady": [("DELTA", "ICEBERG", 1000), ("ICEBERG", "DELTA", 1000), ("DELTA", "HUDI", 1000)],
}


def written_mb(sync: Sync) -> float:
    folders = ["_xtkit", *(METADATA_FOLDERS[target] for target in sync.targets.split(","))]
    files = (file for folder in folders for file in (sync.table / folder).rglob("*") if file.is_file())
    return sum(file.stat().st_size for file in files) / 1e6


def scale(source: Source, sync: Sync, files: int) -> dict[str, Any]:
    yardstick = time_yardstick(sync.source, sync.table)
    print(f"  yardstick        {yardstick:8.3f} s  ({YARDSTICKS[sync.source][0]})")
    steps = {}

    def step(name: str, added: int, removed: int = 0) -> None:
        os.sync()
        cost = sync.measure(added, removed)
        steps[name] = asdict(cost)
        print(
            f"  {name:16} {cost.seconds:8.3f} s {cost.seconds / yardstick:7.3f} x "
            f"{cost.cpu_seconds / cost.seconds:5.2f} cores {cost.peak_mb:6.0f} MB"
        )

    step("first sync", files)
    written = written_mb(sync)
    step("nothing new", 0)
    latest = source.commit(SMALL_COMMIT)
    step(f"{SMALL_COMMIT} more files", SMALL_COMMIT)
    source.commit(1, replacing=latest)
    step(f"{SMALL_COMMIT} replaced", 1, SMALL_COMMIT)
    print(f"  the first sync wrote {written:.1f} MB")
    return {"yardstick_seconds": yardstick, "written_mb": written, "steps": steps}


def steady(source: Source, sync: Sync, files: int, commits: int) -> dict[str, Any]:
    latest = source.commit(STEADY_COMMIT)
    sync.measure(files + STEADY_COMMIT)
    window, medians = commits // STEADY_WINDOWS, []
    for first in range(0, window * STEADY_WINDOWS, window):
        costs = []
        for _ in range(window):
            latest = source.commit(STEADY_COMMIT, replacing=latest)
            costs.append(sync.measure(STEADY_COMMIT, STEADY_COMMIT))
        medians.append(statistics.median(cost.seconds for cost in costs))
        peak = max(cost.peak_mb for cost in costs)
        print(f"  syncs {first + 1:5} to {first + window:5}: median {medians[-1] * 1000:7.1f} ms, {peak:4.0f} MB")
    ratio, written = medians[-1] / medians[1], written_mb(sync)
    print(
        f"  the last {window} take {ratio:.2f} times as long as the second {window}; the targets hold {written:.1f} MB"
    )
    return {"median_seconds": medians, "ratio": ratio, "written_mb": written}


def parse_arguments(words: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
    parser.add_argument(
        "benchmark",
        choices=DEFAULT_RUNS,
        help="scale: a first sync and small ones after it, as multiples of the time that a native engine takes only "
        "to read the source's metadata; steady: many small commits with a sync after each, and no growth in files",
    )
    parser.add_argument("source", nargs="?", type=str.upper, choices=SOURCES, help="default: several directions")
    parser.add_argument("targets", nargs="?", type=str.upper, help="separated by commas")
    parser.add_argument("--files", type=int, help="in the table at the start (default: up to 100,000)")
    parser.add_argument("--commits", type=int, default=2000, help="for steady (default: %(default)s)")
    parser.add_argument("--flag", action="append", default=[], help="for xt-sync, as in --flag=--threads=1")
    parser.add_argument("--folder", type=Path, help="where tables are made, and removed again (default: TMPDIR)")
    parser.add_argument("--json", type=Path, help="also write the figures to this file")
    arguments = parser.parse_args(words)
    if arguments.source and not set((arguments.targets or "").split(",")) <= METADATA_FOLDERS.keys() - {
        arguments.source
    }:
        parser.error(f"name targets other than the source, out of {', '.join(METADATA_FOLDERS)}")
    if arguments.commits < STEADY_WINDOWS or (arguments.files is not None and arguments.files < 1):
        parser.error(f"there must be at least one file, and {STEADY_WINDOWS} commits")
    return arguments


def main(words: list[str]) -> None:
    arguments, program, results = parse_arguments(words), Program.built().path, []
    runs = DEFAULT_RUNS[arguments.benchmark]
    if arguments.source:
        usual = next((files for source, _, files in runs if source == arguments.source), runs[0][2])
        runs = [(arguments.source, arguments.targets, usual)]
    for source_format, targets, usual_files in runs:
        files = arguments.files or usual_files
        print(f"{source_format} to {targets}, {files:,} files")
        with tempfile.TemporaryDirectory(prefix="xtkit-bench-", dir=arguments.folder) as home:
            source = SOURCES[source_format](Path(home).resolve())
            source.commit(files)
            sync = Sync(program, source.path, source_format, targets, arguments.flag)
            if arguments.benchmark == "scale":
                figures = scale(source, sync, files)
            else:
                figures = steady(source, sync, files, arguments.commits)
        results.append({"source": source_format, "targets": targets, "files": files} | figures)
    if arguments.json:
        arguments.json.write_text(json.dumps(results, indent=2) + "\n")


if __name__ == "__main__":
    latency.main(sys.argv[2:]) if sys.argv[1:2] == ["latency"] else main(sys.argv[1:])
