"""Random histories with row-level deletes and renamed columns, which only Spark writes."""

import random
from pathlib import Path

from .readers import Rows
from .spark import Spark

WEIGHTS = {"append": 3, "delete": 4, "update": 2, "rename": 2, "swap": 1, "replace_column": 1, "compact": 1}
PROPERTIES = {
    "DELTA": "'delta.enableDeletionVectors' = 'true', 'delta.columnMapping.mode' = 'name'",
    "ICEBERG": "'write.delete.mode' = 'merge-on-read', 'write.update.mode' = 'merge-on-read', 'format-version' = '{}'",
}


class SparkHistory:
    """A table with its first rows. Each key of WEIGHTS is a method."""

    def __init__(self, spark: Spark, table_format: str, folder: Path, seed: int) -> None:
        self.spark, self.format, self.chance = spark, table_format, random.Random(seed)
        self.path = folder if table_format == "DELTA" else spark.warehouse / f"db/history{seed}"
        self.name = f"delta.`{folder}`" if table_format == "DELTA" else f"iceberg.db.history{seed}"
        self.columns = ["a", "b"]
        self.steps: list[str] = []
        self.next_id = 0
        spark.sql(
            f"CREATE TABLE {self.name} (id bigint, part int, a bigint, b bigint) USING {table_format} "
            f"PARTITIONED BY (part) TBLPROPERTIES ({PROPERTIES[table_format].format(2 + seed % 2)})"
        )
        self.append()

    def take_a_step(self) -> None:
        (step,) = self.chance.choices(list(WEIGHTS), list(WEIGHTS.values()))
        self.steps.append(step)
        getattr(self, step)()

    def rows(self) -> Rows:
        return self.spark.read(self.format, self.path)

    def _some_rows(self) -> str:
        return f"id % 7 = {self.chance.randrange(7)}"

    def _rename(self, old: str, new: str) -> None:
        self.spark.sql(f"ALTER TABLE {self.name} RENAME COLUMN {old} TO {new}")

    def append(self) -> None:
        ids = f"range({self.next_id}, {self.next_id + 20}, 1, 1)"
        self.next_id += 20
        self.spark.sql(f"INSERT INTO {self.name} SELECT id, int(id % 2), id * 10, id * 100 FROM {ids}")

    def delete(self) -> None:
        self.spark.sql(f"DELETE FROM {self.name} WHERE {self._some_rows()}")

    def update(self) -> None:
        self.spark.sql(f"UPDATE {self.name} SET {self.chance.choice(self.columns)} = -id WHERE {self._some_rows()}")

    def rename(self) -> None:
        old = self.columns.pop(self.chance.randrange(2))
        self.columns.append(f"c{len(self.steps)}")
        self._rename(old, self.columns[-1])

    def swap(self) -> None:
        first, second = self.columns
        for old, new in (first, "spare"), (second, first), ("spare", second):
            self._rename(old, new)

    def replace_column(self) -> None:
        """Drops a column, and adds a new one under its name."""
        column = self.chance.choice(self.columns)
        self.spark.sql(f"ALTER TABLE {self.name} DROP COLUMN {column}")
        self.spark.sql(f"ALTER TABLE {self.name} ADD COLUMN {column} bigint")

    def compact(self) -> None:
        if self.format == "DELTA":
            self.spark.sql(f"OPTIMIZE {self.name}")
        else:
            self.spark.sql(
                f"CALL iceberg.system.rewrite_data_files(table => '{self.name}', options => map('rewrite-all', 'true'))"
            )
