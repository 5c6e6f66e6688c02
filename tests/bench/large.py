"""Benchmarks of large tables. Their files have 20 columns, and lie 100 to a partition."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from support.readers import duckdb_connection, iceberg_table

from .figures import Figure, Sheet, direction
from .files import FILES_PER_PARTITION, DataFile, Source
from .masked import FILES, DeletionVectors, EqualityDeletes, MaskedTable
from .measure import Cost, Sync, measure, median_pair, time_yardstick
from .shelf import Shelf

MILLION = 1_000_000
MOST_MB = 256
TRIES = 3
EACH_TARGET = [("DELTA", "ICEBERG"), ("ICEBERG", "DELTA"), ("DELTA", "HUDI")]


@dataclass(frozen=True)
class Goal:
    source: str
    targets: str
    files: int
    ratio: float
    memory_mb: int
    written_mb: float  # a quarter more than XTable 0.4 writes for a table of this shape


FIRST_SYNCS = [
    Goal("DELTA", "ICEBERG", 100_000, 1.0, 100, 39.7),
    Goal("ICEBERG", "DELTA", 100_000, 0.15, 100, 192),
    Goal("HUDI", "ICEBERG,DELTA", 10_000, 0.2, 60, 34.2),
    Goal("PARQUET", "DELTA", 10_000, 0.15, 60, 18.7),
    Goal("DELTA", "HUDI", 10_000, 4, 100, 119),
]


def first(shelf: Shelf) -> Iterator[Sheet]:
    """First syncs, beside a native engine that only reads the source's metadata."""
    sheet = Sheet("First sync")
    for goal in FIRST_SYNCS:
        source = shelf.source(goal.source, goal.files)
        sync, yardstick = Sync(source, goal.targets), time_yardstick(source)
        cost = sync.first(source.files, tries=TRIES)
        sync.verify()
        sheet.rows[direction(goal.source, goal.targets, source.files)] = {
            "Yardstick": Figure(yardstick, "s"),
            "Time": Figure(cost.seconds, "s"),
            "Ratio": Figure(cost.seconds / yardstick, "x", most=goal.ratio),
            "Memory": Figure(cost.peak_mb, "MB", most=goal.memory_mb),
            "Written": Figure(sync.written_mb(), "MB", most=goal.written_mb),
        }
    yield sheet


def _small_changes(source: Source, sync: Sync, whole: Cost) -> dict[str, Figure]:
    def share(most: float | None, added: int, removed: int, *flags: str) -> Figure:
        os.sync()
        return Figure(100 * sync.next(added, removed, *flags).seconds / whole.seconds, "%", most=most)

    row = {"Nothing new": share(2, 0, 0)}
    source.commit(FILES_PER_PARTITION)
    row["100 more files"] = share(2, FILES_PER_PARTITION, 0)
    source.commit(0, replacing=range(FILES_PER_PARTITION))
    row["A partition removed"] = share(5, 0, FILES_PER_PARTITION)
    if sync.targets == "HUDI":
        source.commit(FILES_PER_PARTITION)
        row["100 more, and new base files"] = share(None, FILES_PER_PARTITION, 0, "--max-versions=1")
    return row


def _manifest_layout(source: Source) -> dict[str, Figure]:
    table = iceberg_table(source.path)
    manifests = table.snapshots()[-1].manifests(table.io)
    summaries = [summary for manifest in manifests for summary in manifest.partitions or []]
    partitions = [DataFile(number).partition.encode() for number in range(0, source.files, FILES_PER_PARTITION)]
    hits = sum((s.lower_bound or b"") <= value <= (s.upper_bound or b"") for s in summaries for value in partitions)
    return {
        "Manifests": Figure(len(manifests)),
        "Largest": Figure(max(manifest.manifest_length for manifest in manifests) / 2**20, "MB", most=9),
        "Read for one partition": Figure(hits / len(partitions), most=1.5),
    }


def scale(shelf: Shelf) -> Iterator[Sheet]:
    """A million files: time beside a tenth of them, memory, small changes, and what readers get."""
    files = shelf.size(MILLION)
    growth, changes, readers = Sheet(f"{files:,} files"), Sheet("Share of that first sync"), Sheet("For readers")
    memory = Sheet(f"Memory for {files:,} files")
    for source_format, target in EACH_TARGET:
        name, tenth = direction(source_format, target), shelf.source(source_format, MILLION // 10)
        source = shelf.source(source_format, MILLION)
        sync = Sync(source, target)
        source.warm_metadata()
        small, whole = median_pair(partial(Sync(tenth, target).first, tenth.files), partial(sync.first, files), TRIES)
        growth.rows[name] = {
            "First sync": Figure(whole.seconds, "s"),
            "Of a tenth": Figure(small.seconds, "s"),
            "Ratio": Figure(whole.seconds / small.seconds, "x", most=11),
            "Ratio of CPU time": Figure(whole.cpu_seconds / small.cpu_seconds, "x", most=11),
            "Written": Figure(sync.written_mb(), "MB"),
        }
        if target == "ICEBERG":
            readers.rows[name] = _manifest_layout(source)
        elif target == "DELTA":
            checkpoints = list(source.path.glob("_delta_log/*.checkpoint.parquet"))
            readers.rows[name] = {"Checkpoints": Figure(len(checkpoints), least=1)}
        changes.rows[name] = _small_changes(source, sync, whole)
        costs = {"First sync": whole, "`--mode full`": sync.next(0, 0, "--mode=full"), "xt-verify": sync.verify()}
        memory.rows[name] = {step: Figure(cost.peak_mb, "MB", most=MOST_MB) for step, cost in costs.items()}
        source.drop_targets()
    yield from (growth, memory, changes, readers)


def listing(shelf: Shelf) -> Iterator[Sheet]:
    """Later syncs of a Parquet folder, beside one listing of it."""
    source = shelf.source("PARQUET", MILLION // 10)
    yardstick = min(measure(["find", source.path, "-size", "+1G"])[0].seconds for _ in range(TRIES))
    sync = Sync(source, "DELTA")
    sync.first(source.files)
    row = {"`find -size`": Figure(yardstick, "s"), "Nothing new": Figure(sync.next(0).seconds / yardstick, "x")}
    source.commit(FILES_PER_PARTITION)
    row["100 more files"] = Figure(sync.next(FILES_PER_PARTITION).seconds / yardstick, "x")
    sync.verify()
    yield Sheet("Later syncs of a folder", {direction("PARQUET", "DELTA", source.files): row})


def huge(shelf: Shelf) -> Iterator[Sheet]:
    """Ten million files, which exist only in the metadata."""
    source = shelf.source("DELTA", 10 * MILLION)
    sync = Sync(source, "ICEBERG")
    source.warm_metadata()
    cost = sync.first(source.files)
    row = {"Time": Figure(cost.seconds, "s"), "Memory": Figure(cost.peak_mb, "MB", most=1024)}
    row["Written"] = Figure(sync.written_mb(), "MB")
    row["Memory of xt-verify"] = Figure(sync.verify().peak_mb, "MB", most=1024)
    source.drop_targets()
    yield Sheet("First sync", {direction("DELTA", "ICEBERG", source.files): row})


def cores(shelf: Shelf) -> Iterator[Sheet]:
    """Two threads beside one, the serial share of the work, and three targets in one run beside three runs."""
    sheet = Sheet("Threads")
    for source_format, target in [*EACH_TARGET, ("PARQUET", "DELTA")]:
        source = shelf.source(source_format, MILLION // 10 if source_format == "PARQUET" else MILLION)
        sync = Sync(source, target)
        serial_share = sync.serial_share(source.files)  # which also warms the page cache
        with_threads = partial(sync.first, source.files, "--threads")
        one, two = median_pair(partial(with_threads, "1"), partial(with_threads, "2"), TRIES)
        sync.verify()
        source.drop_targets()
        sheet.rows[direction(source_format, target, source.files)] = {
            "One": Figure(one.seconds, "s"),
            "Two": Figure(two.seconds, "s"),
            "Speed-up": Figure(one.seconds / two.seconds, "x", least=1.7),
            "CPU time of two": Figure(two.cpu_seconds / one.cpu_seconds, "x"),
            "Serial share": Figure(100 * serial_share, "%", most=10),
        }
    yield sheet
    source, targets = shelf.source("PARQUET", 10_000), [target for _, target in EACH_TARGET]
    apart = [Sync(source, target).first(source.files, tries=TRIES) for target in targets]
    together = Sync(source, ",".join(targets)).first(source.files, tries=TRIES)
    row = {
        "Time": Figure(together.seconds / sum(cost.seconds for cost in apart), "x", most=1),
        "CPU time": Figure(together.cpu_seconds / sum(cost.cpu_seconds for cost in apart), "x", most=1),
    }
    yield Sheet("One run beside three", {f"Parquet to all targets, {source.files:,} files": row})


def deletes(shelf: Shelf) -> Iterator[Sheet]:
    """Ten million rows in 100 files, 1% of them deleted. DuckDB checks the rows of the target."""
    rows = 10 * MILLION
    sheet = Sheet(f"{shelf.size(rows):,} rows, 1% deleted")
    tables: dict[str, tuple[MaskedTable, str]] = {
        "deletion vectors": (shelf.table("vectors", DeletionVectors, rows), "ICEBERG"),
        "equality deletes": (shelf.table("equality", EqualityDeletes, rows), "DELTA"),
    }
    for kind, (table, target) in tables.items():
        sync = Sync(table, target)
        cost = sync.first(FILES, tries=TRIES)
        sync.verify()
        query = f"SELECT count(*), sum(id) FROM {target.lower()}_scan(?)"
        if (found := duckdb_connection().execute(query, [str(table.path)]).fetchone()) != table.live_count_and_sum:
            raise RuntimeError(f"the count and sum of the keys are {found}, not {table.live_count_and_sum}")
        sheet.rows[f"{direction(table.format, target)}, {kind}"] = {
            "Time": Figure(cost.seconds, "s"),
            "Memory": Figure(cost.peak_mb, "MB", most=300),
        }
    yield sheet
