"""Engines that read a table without Spark, and rows in a form that compares equal across engines.

A filter is SQL that every engine here understands, such as "id >= 3 AND city = 'NYC'".
"""

import datetime
import math
from collections.abc import Callable, Iterable, Mapping
from decimal import Context, Decimal
from functools import cache
from pathlib import Path
from typing import Any
from uuid import UUID

import duckdb
import duckdb_extensions
import pyarrow as pa
from deltalake import DeltaTable, QueryBuilder
from pyiceberg.table import StaticTable

Rows = list[dict[str, Any]]
Reader = Callable[[Path, str], Rows]


def _plain(value: Any) -> Any:
    """One form for each value that engines return in several."""
    if isinstance(value, Mapping):
        return {key: _plain(value[key]) for key in sorted(value)}
    if isinstance(value, list):
        items = [_plain(item) for item in value]
        is_map = all(isinstance(item, tuple) for item in value)
        return sorted(items, key=repr) if is_map else items
    if isinstance(value, tuple):
        return tuple(map(_plain, value))
    if isinstance(value, float) and math.isnan(value):
        return "NaN"
    if isinstance(value, datetime.datetime) and value.tzinfo:
        return value.astimezone(datetime.timezone.utc)
    if isinstance(value, Decimal):
        return value.normalize(Context(prec=76))
    return value.bytes if isinstance(value, UUID) else value


def rows_of(data: pa.Table | Iterable[Mapping[str, Any]]) -> Rows:
    """Sorted rows, from an Arrow table or from dictionaries. NaN becomes "NaN", and a map a sorted list of pairs."""
    rows = data.to_pylist() if isinstance(data, pa.Table) else data
    return sorted(map(_plain, rows), key=repr)


def without_hudi_columns(rows: Rows) -> Rows:
    return rows_of({name: value for name, value in row.items() if not name.startswith("_hoodie_")} for row in rows)


@cache
def duckdb_connection() -> duckdb.DuckDBPyConnection:
    """A connection in UTC, with the Delta and Iceberg extensions from their Python packages."""
    connection = duckdb.connect(config={"autoinstall_known_extensions": False, "threads": 1})
    for extension in ("avro", "delta", "iceberg"):
        duckdb_extensions.import_extension(extension, con=connection)
        connection.load_extension(extension)
    connection.execute("SET TimeZone = 'UTC'")
    return connection


def _duckdb_scan(function: str, path: Path, where: str) -> Rows:
    result = duckdb_connection().execute(f"SELECT * FROM {function}(?) WHERE {where}", [str(path)])
    return rows_of(result.to_arrow_table())


def duckdb_delta(path: Path, where: str = "true") -> Rows:
    return _duckdb_scan("delta_scan", path, where)


def duckdb_iceberg(path: Path, where: str = "true") -> Rows:
    return _duckdb_scan("iceberg_scan", path, where)


def delta_rs(path: Path, where: str = "true") -> Rows:
    """Reads by SQL, as the pyarrow engine of delta-rs knows neither deletion vectors nor column mapping."""
    stream = QueryBuilder().register("t", DeltaTable(path)).execute(f"SELECT * FROM t WHERE {where}")
    return rows_of(pa.RecordBatchReader.from_stream(stream).read_all())


def iceberg_table(path: Path) -> StaticTable:
    """Opens a metadata file, or the one that a folder's version hint names."""
    return StaticTable.from_metadata(str(path))


def pyiceberg(path: Path, where: str = "true") -> Rows:
    return rows_of(iceberg_table(path).scan(where).to_arrow())


READERS: dict[str, list[Reader]] = {"DELTA": [duckdb_delta, delta_rs], "ICEBERG": [duckdb_iceberg, pyiceberg]}


def read(table_format: str, path: Path, where: str = "true") -> Rows:
    """The rows that both readers of the format return. Fails if they disagree."""
    first, second = (reader(path, where) for reader in READERS[table_format])
    assert first == second, f"the readers of {table_format} disagree"
    return first
