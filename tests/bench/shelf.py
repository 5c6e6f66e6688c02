"""Generated tables, kept in a folder from run to run."""

import pickle
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from .delta import DeltaSource
from .files import Source, Table
from .hudi import HudiSource
from .iceberg import IcebergSource

AnyTable = TypeVar("AnyTable", bound=Table)
SOURCES: dict[str, Callable[[Path, int], Source]] = {
    "DELTA": DeltaSource,
    "ICEBERG": IcebergSource,
    "HUDI": HudiSource,
    "PARQUET": Source,
}


@dataclass(frozen=True)
class Shelf:
    folder: Path
    shrink: int  # every size is divided by it

    def size(self, full_size: int) -> int:
        return max(full_size // self.shrink, 1)

    def source(self, table_format: str, full_size: int) -> Source:
        return self.table(table_format.lower(), SOURCES[table_format], full_size)

    def table(self, name: str, make: Callable[[Path, int], AnyTable], full_size: int) -> AnyTable:
        """The table as it was made, with no targets. An earlier object for it must no longer be used."""
        name = f"{name}-{self.size(full_size)}"
        saved = self.folder / name / "generator.pickle"
        if not saved.exists():
            saved.write_bytes(pickle.dumps(make(self.empty_folder(name), self.size(full_size))))
        table: AnyTable = pickle.loads(saved.read_bytes())
        if not table.path.is_relative_to(saved.parent):
            raise RuntimeError(f"{saved.parent} was made elsewhere, and tables cannot move; delete it")
        table.rewind()
        return table

    def empty_folder(self, name: str) -> Path:
        shutil.rmtree(self.folder / name, ignore_errors=True)
        (self.folder / name).mkdir(parents=True)
        return self.folder / name
