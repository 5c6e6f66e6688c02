"""What CI checks: instructions and memory at a small size, which a busy machine does not change."""

from collections.abc import Iterator

from .figures import Figure, Sheet, direction
from .measure import Sync
from .shelf import Shelf

# The smaller has as many files as a survey reads footers of, so the difference is the cost of a file in a large table.
COUNTED_SIZES = (1000, 3000)
WEIGHED_SIZE = 30_000

# The most instructions for each file, a quarter above what a release build takes, and the most megabytes.
BUDGETS = {
    ("DELTA", "ICEBERG"): (113_000, 55),
    ("ICEBERG", "DELTA"): (82_000, 60),
    ("HUDI", "ICEBERG,DELTA"): (178_000, 72),
    ("PARQUET", "DELTA"): (145_000, 62),
    ("DELTA", "HUDI"): (254_000, 80),
}


def budget(shelf: Shelf) -> Iterator[Sheet]:
    """Instructions for each file, and memory, on small tables. For CI."""
    sheet = Sheet("First sync")
    for (source_format, targets), (most_instructions, most_mb) in BUDGETS.items():
        few, more = (shelf.source(source_format, files) for files in COUNTED_SIZES)
        extra = Sync(more, targets).instructions(more.files) - Sync(few, targets).instructions(few.files)
        source = shelf.source(source_format, WEIGHED_SIZE)
        peak = Sync(source, targets).next(source.files, 0, "--threads=2").peak_mb
        sheet.rows[direction(source_format, targets)] = {
            "Instructions for each file": Figure(extra / (more.files - few.files), most=most_instructions),
            f"Memory for {source.files:,} files": Figure(peak, "MB", most=most_mb),
        }
    yield sheet
