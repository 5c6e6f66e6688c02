"""Has Hudi 1.1 write the fixtures `version-8` and `version-9`. Run it with tests/interop in PYTHONPATH.

The other fixtures are the metadata of a table by Hudi 0.14 (`version-6`), and a Delta table that XTable 0.4 synced.
The metadata tables' own commits are emptied, since only their names are read.
"""

import shutil
import tempfile
from pathlib import Path

from support.spark import Spark

FIXTURES = Path(__file__).parent / "fixtures"
NEEDLESS = shutil.ignore_patterns("*.crc", "*.requested", "*.inflight", "partition_stats", ".*temp", ".aux", ".schema")


def write(spark: Spark, table: Path, version: int) -> None:
    """Three commits of one file each. The metadata table is compacted while the second is under way."""
    options = {
        "hoodie.table.name": "t",
        "hoodie.write.table.version": str(version),
        "hoodie.datasource.write.operation": "bulk_insert",
        "hoodie.datasource.write.recordkey.field": "id",
        "hoodie.datasource.write.partitionpath.field": "city",
        "hoodie.metadata.compact.max.delta.commits": "4",
        "hoodie.metadata.index.column.stats.file.group.count": "1",
        "hoodie.embed.timeline.server": "false",
    }
    for start, city in ((0, "a"), (10, "b"), (20, "a")):
        rows = spark.session.range(start, start + 3, numPartitions=1).selectExpr("id", f"'{city}' AS city")
        rows.write.format("hudi").options(**options).mode("append").save(str(table))


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        spark = Spark(Path(scratch))
        for version in (9, 8):
            table, fixture = Path(scratch, f"t{version}"), FIXTURES / f"version-{version}"
            write(spark, table, version)
            shutil.rmtree(fixture, ignore_errors=True)
            shutil.copytree(table / ".hoodie", fixture / ".hoodie", ignore=NEEDLESS)
            for commit in fixture.glob(".hoodie/metadata/.hoodie/timeline/*commit"):
                commit.write_bytes(b"")
        spark.stop()


if __name__ == "__main__":
    main()
