"""Paimon tables, written and read by pypaimon."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa
from pypaimon import CatalogFactory, Schema
from pypaimon.schema.data_types import PyarrowFieldParser

from .readers import Rows, rows_of


class Paimon:
    """The table db.t of a warehouse."""

    def __init__(self, warehouse: Path) -> None:
        self.path = warehouse / "db.db/t"
        self.catalog = CatalogFactory.create({"warehouse": str(warehouse)})
        self.catalog.create_database("db", True)

    def create(self, columns: dict[str, Any], options: dict[str, str], by: Sequence[str] = (), key: str = "") -> None:
        options = {"file.format": "parquet"} | ({"bucket": "2"} if key else {}) | options
        schema = Schema.from_pyarrow_schema(pa.schema(columns), list(by), key.split(), options)
        self.catalog.create_table("db.t", schema, False)

    def insert(self, *rows: Sequence[Any], overwrite: bool = False) -> None:
        table = self.catalog.get_table("db.t")
        builder = table.new_batch_write_builder()
        writer = (builder.overwrite() if overwrite else builder).new_write()
        columns = [list(column) for column in zip(*rows, strict=True)]
        writer.write_arrow(pa.table(columns, PyarrowFieldParser.from_paimon_schema(table.fields)))
        builder.new_commit().commit(writer.prepare_commit())
        writer.close()

    def alter(self, change: Any) -> None:
        self.catalog.alter_table("db.t", [change], False)

    def rows(self) -> Rows:
        builder = self.catalog.get_table("db.t").new_read_builder()
        return rows_of(builder.new_read().to_arrow(builder.new_scan().plan().splits()))
