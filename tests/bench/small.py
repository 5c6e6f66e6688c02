"""Benchmarks of small work: a table of six rows, a thousand of them, and thousands of small commits."""

import json
import shlex
import shutil
import statistics
from collections.abc import Iterator

from support.program import ROOT, Program

from .figures import Figure, Sheet, direction
from .files import Table
from .large import EACH_TARGET
from .measure import Cost, Sync, measure
from .shelf import SOURCES, Shelf

EXAMPLE = ROOT / "examples/people"
EXAMPLE_FILES = 5
STEADY_FILES = 1000
STEADY_COMMIT = 5
STEADY_WINDOWS = 20


def instant(shelf: Shelf) -> Iterator[Sheet]:
    """The six-row Hudi table, beside the start of a JVM."""
    home = shelf.empty_folder("instant")
    sync = Sync(Table(shutil.copytree(EXAMPLE, home / "people"), "HUDI"), "ICEBERG,DELTA")
    peak = sync.first(EXAMPLE_FILES).peak_mb
    sync.verify()
    prepare = shlex.join(["rm", "-rf", *map(str, sync.table.target_folders())])
    options = ["--shell=none", "--warmup=3", f"--prepare={prepare}", f"--export-json={home / 'times.json'}"]
    measure(["hyperfine", *options, shlex.join(sync.command()), "java -version"])
    ours, java = (result["median"] for result in json.loads((home / "times.json").read_text())["results"])
    row = {"Time": Figure(ours * 1000, "ms"), "`java -version`": Figure(java * 1000, "ms")}
    row |= {"Ratio": Figure(ours / java, "x", most=1), "Memory": Figure(peak, "MB")}
    yield Sheet("Six rows", {direction("HUDI", sync.targets): row})


def many(shelf: Shelf) -> Iterator[Sheet]:
    """1,000 copies of that table in one YAML file."""
    home, count = shelf.empty_folder("many"), shelf.size(1000)
    datasets = [{"tableBasePath": str(shutil.copytree(EXAMPLE, home / str(number)))} for number in range(count)]
    config = home / "tables.yaml"
    config.write_text(json.dumps({"sourceFormat": "HUDI", "targetFormats": ["ICEBERG", "DELTA"], "datasets": datasets}))
    sheet = Sheet(f"{count:,} tables")
    for step, expected in ("First sync", 2 * count * EXAMPLE_FILES), ("Nothing new", 0):
        cost, output = measure([Program.built().path, "--json", "--datasetconfig", config])
        added = sum(target["filesAdded"] for table in json.loads(output)["tables"] for target in table["targets"])
        if added != expected:
            raise RuntimeError(f"expected {expected} files added, but got {added}")
        sheet.rows[step] = {"Time": Figure(cost.seconds, "s"), "Memory": Figure(cost.peak_mb, "MB", most=100)}
    measure([Program.built().beside("xt-verify").path, "--datasetconfig", config])
    shutil.rmtree(home)
    yield sheet


def _medians(costs: list[Cost]) -> tuple[float, float]:
    return statistics.median(cost.seconds for cost in costs), statistics.median(cost.cpu_seconds for cost in costs)


def steady(shelf: Shelf) -> Iterator[Sheet]:
    """2,000 commits that each replace five of 1,000 files, with a sync after each."""
    window = shelf.size(100)
    sheet = Sheet(f"{window * STEADY_WINDOWS:,} commits")
    for source_format, target in EACH_TARGET:
        source = SOURCES[source_format](shelf.empty_folder("steady"), STEADY_FILES)
        sync, latest, costs = Sync(source, target), source.commit(STEADY_COMMIT), []
        sync.first(STEADY_FILES + STEADY_COMMIT)
        for _ in range(window * STEADY_WINDOWS):
            latest = source.commit(STEADY_COMMIT, replacing=latest)
            costs.append(sync.next(STEADY_COMMIT, STEADY_COMMIT))
        sync.verify()
        (early, early_cpu), (late, late_cpu) = _medians(costs[window : 2 * window]), _medians(costs[-window:])
        sheet.rows[direction(source_format, target)] = {
            f"Second {window}": Figure(early * 1000, "ms"),
            f"Last {window}": Figure(late * 1000, "ms"),
            "Ratio": Figure(late / early, "x", most=1.5),
            "Ratio of CPU time": Figure(late_cpu / early_cpu, "x", most=1.5),
            "Memory": Figure(max(cost.peak_mb for cost in costs), "MB"),
        }
    yield sheet
