"""Whether cost grows no faster than a table's columns, partitions and commits, and what a refusal at a limit costs."""

import shutil
from collections.abc import Iterator

from .figures import Figure, Sheet, direction
from .files import Table
from .measure import Cost, Sync, measure
from .oversized import OVERSIZED
from .shapes import SHAPED, Shape
from .shelf import Shelf

SIZES = {"columns": 10_000, "partitions": 100_000, "commits": 100_000}
# Every source, and every target.
TARGETS = {"DELTA": ("ICEBERG", "HUDI")}
USUAL_TARGETS = ("DELTA",)
# Ten times the input. Sorting and caches add a little; what is quadratic gives up to 100.
MOST_GROWTH = 20


def _costs(shelf: Shelf, source_format: str, shape: Shape) -> dict[str, tuple[Cost, Cost]]:
    """For each target: of the first sync, and of the one after another commit."""
    home = shelf.empty_folder("shaped")
    table = SHAPED[source_format](home, shape)
    syncs = [Sync(table, target) for target in TARGETS.get(source_format, USUAL_TARGETS)]
    first = [sync.next(table.files, 0, "--threads=2") for sync in syncs]
    table.grow(1)
    costs = {sync.targets: (cost, sync.next(1, 0, "--threads=2")) for sync, cost in zip(syncs, first, strict=True)}
    shutil.rmtree(home)
    return costs


def _growth(shelf: Shelf, dimension: str) -> Iterator[Sheet]:
    size = shelf.size(SIZES[dimension])
    sheet = Sheet(f"{size:,} {dimension}")
    for source in SHAPED:
        if source == "PARQUET" and dimension == "commits":
            continue
        tenth, whole = (_costs(shelf, source, Shape(**{dimension: count})) for count in (max(size // 10, 1), size))
        for target in whole:
            row = sheet.rows[direction(source, target)] = {}
            for name, small, large in zip(("First", "Next"), tenth[target], whole[target], strict=True):
                row[f"{name}: CPU"] = Figure(large.cpu_seconds, "s")
                row[f"{name}: CPU growth"] = Figure(large.cpu_seconds / small.cpu_seconds, "x", most=MOST_GROWTH)
                row[f"{name}: memory"] = Figure(large.peak_mb, "MB")
                row[f"{name}: memory growth"] = Figure(large.peak_mb / small.peak_mb, "x", most=MOST_GROWTH)
    yield sheet


def columns(shelf: Shelf) -> Iterator[Sheet]:
    """10,000 columns against a tenth of them."""
    return _growth(shelf, "columns")


def partitions(shelf: Shelf) -> Iterator[Sheet]:
    """100,000 partitions against a tenth of them."""
    return _growth(shelf, "partitions")


def commits(shelf: Shelf) -> Iterator[Sheet]:
    """100,000 commits against a tenth of them."""
    return _growth(shelf, "commits")


def limits(shelf: Shelf) -> Iterator[Sheet]:
    """The refusal of a file that is past a limit, under a cap of 1 GB."""
    sheet = Sheet("Past a limit")
    for name, case in OVERSIZED.items():
        path, _ = case.make(shelf.empty_folder("oversized"))
        sync = Sync(Table(path, case.format), TARGETS.get(case.format, USUAL_TARGETS)[0])
        # `measure` wants success, so the shell turns the status round.
        cost, output = measure(["sh", "-c", '! "$@"', "-", "prlimit", f"--as={1 << 30}", *sync.command("--threads=2")])
        if f"past the limit of {case.limit}" not in output:
            raise RuntimeError(f"{name} was not refused: {output}")
        sheet.rows[name] = {"CPU": Figure(cost.cpu_seconds, "s", most=1), "Memory": Figure(cost.peak_mb, "MB")}
    shutil.rmtree(shelf.folder / "oversized")
    yield sheet
