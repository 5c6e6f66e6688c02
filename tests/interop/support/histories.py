"""Tables to which a real engine does one random thing after another."""

import random
from abc import ABC, abstractmethod
from pathlib import Path

import pyarrow as pa
from deltalake import DeltaTable, Field, write_deltalake
from deltalake.schema import PrimitiveType
from pyiceberg.types import LongType

from .readers import Rows, delta_rs, rows_of
from .tables import open_iceberg, sample

WEIGHTS = {"append": 6, "delete": 3, "overwrite": 1, "compact": 2, "clean": 1, "roll_back": 1, "add_column": 1}


class History(ABC):
    """A table with its first rows. Each key of WEIGHTS is a method."""

    def __init__(self, path: Path, chance: random.Random) -> None:
        self.path, self.chance = path, chance
        self.partition_by = chance.choice([[], ["city"]])
        self.steps: list[str] = []
        self.next_id = 0
        self.create(self.new_rows(sample(0, 0).schema))

    def take_a_step(self) -> None:
        (step,) = self.chance.choices(list(WEIGHTS), list(WEIGHTS.values()))
        self.steps.append(step)
        getattr(self, step)()

    def new_rows(self, schema: pa.Schema) -> pa.Table:
        """A few rows with new ids, and values for any added columns."""
        rows = sample(self.next_id, self.next_id + self.chance.randint(1, 6))
        self.next_id += rows.num_rows
        for name in schema.names[rows.num_columns :]:
            rows = rows.append_column(name, rows["id"])
        return rows

    def doomed(self) -> str:
        """A filter on a few ids."""
        start = self.chance.randrange(self.next_id)
        return f"id >= {start} AND id < {start + self.chance.randint(1, 4)}"

    def new_column(self) -> str:
        return f"added_{len(self.steps)}"

    @abstractmethod
    def create(self, rows: pa.Table) -> None: ...

    @abstractmethod
    def rows(self) -> Rows:
        """What the engine itself reads now."""


class DeltaHistory(History):
    def create(self, rows: pa.Table) -> None:
        write_deltalake(self.path, rows, partition_by=self.partition_by or None)
        self.oldest_whole = 0

    def rows(self) -> Rows:
        return delta_rs(self.path)

    def _next_rows(self) -> pa.Table:
        return self.new_rows(pa.schema(DeltaTable(self.path).schema().to_arrow()))

    def append(self) -> None:
        write_deltalake(self.path, self._next_rows(), mode="append")

    def overwrite(self) -> None:
        write_deltalake(self.path, self._next_rows(), mode="overwrite")

    def delete(self) -> None:
        DeltaTable(self.path).delete(self.doomed())

    def compact(self) -> None:
        DeltaTable(self.path).optimize.compact()

    def clean(self) -> None:
        """Deletes dead data files, and the log before a new checkpoint."""
        DeltaTable(self.path).vacuum(retention_hours=0, dry_run=False, enforce_retention_duration=False)
        table = DeltaTable(self.path)
        table.create_checkpoint()
        self.oldest_whole = table.version()
        for file in (self.path / "_delta_log").glob("0*"):
            if int(file.name.split(".")[0]) < self.oldest_whole:
                file.unlink()

    def roll_back(self) -> None:
        table = DeltaTable(self.path)
        if self.oldest_whole < table.version():
            table.restore(self.chance.randrange(self.oldest_whole, table.version()))

    def add_column(self) -> None:
        DeltaTable(self.path).alter.add_columns(Field(self.new_column(), PrimitiveType("long")))


class IcebergHistory(History):
    def create(self, rows: pa.Table) -> None:
        self.table = open_iceberg(self.path, rows.schema, self.partition_by)
        self.table.append(rows)

    def rows(self) -> Rows:
        return rows_of(self.table.scan().to_arrow())

    def append(self) -> None:
        self.table.append(self.new_rows(self.table.schema().as_arrow()))

    def overwrite(self) -> None:
        self.table.overwrite(self.new_rows(self.table.schema().as_arrow()))

    def delete(self) -> None:
        self.table.delete(self.doomed())

    def compact(self) -> None:
        """pyiceberg has no compaction of its own, so this writes the same rows again."""
        self.table.overwrite(self.table.scan().to_arrow())

    def clean(self) -> None:
        """Expires all but the current snapshot, and deletes the data files that only they had."""
        current = self.table.metadata.current_snapshot_id
        if old := [snapshot.snapshot_id for snapshot in self.table.snapshots() if snapshot.snapshot_id != current]:
            self.table.maintenance.expire_snapshots().by_ids(old).commit()
        live = {Path(task.file.file_path).name for task in self.table.scan().plan_files()}
        for file in (self.path / "data").rglob("*.parquet"):
            if file.name not in live:
                file.unlink()

    def roll_back(self) -> None:
        snapshot = self.chance.choice(self.table.snapshots())
        if snapshot.snapshot_id != self.table.metadata.current_snapshot_id:
            self.table.manage_snapshots().set_current_snapshot(snapshot.snapshot_id).commit()

    def add_column(self) -> None:
        self.table.update_schema().add_column(self.new_column(), LongType()).commit()
