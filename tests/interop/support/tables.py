"""Source tables: the bundled one, and small ones written by real engines."""

import hashlib
import json
import shutil
import uuid
from collections.abc import Mapping, Sequence
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from deltalake import write_deltalake
from pyiceberg.catalog.sql import SqlCatalog
from pyiceberg.table import Table

from .program import ROOT

METADATA_FOLDERS = {"DELTA": "_delta_log", "ICEBERG": "metadata", "HUDI": ".hoodie"}
CITIES = ("NYC", "SFO")


def copy_example(name: str, folder: Path) -> Path:
    """Copies a table of examples/ into the folder, and returns the copy."""
    return Path(shutil.copytree(ROOT / "examples" / name, folder / name))


def fingerprint(folder: Path) -> dict[str, tuple[str, int]]:
    """Each file's content and modification time, by relative path: equal results mean that nothing was written."""
    return {
        str(path.relative_to(folder)): (hashlib.sha256(path.read_bytes()).hexdigest(), path.stat().st_mtime_ns)
        for path in folder.rglob("*")
        if path.is_file()
    }


def write_config(folder: Path, datasets: Sequence[Mapping[str, object]], **top_level: object) -> Path:
    """Replaces `folder`/config.yaml in one step, as a running sync may be reading it."""
    lines = [f"{key}: {json.dumps(value, default=str)}" for key, value in top_level.items()]
    lines += ["datasets:", *(f"  - {json.dumps(dataset, default=str)}" for dataset in datasets)]
    draft = folder / "config.draft"
    draft.write_text("\n".join(lines) + "\n")
    return draft.replace(folder / "config.yaml")


def sample(start: int, stop: int) -> pa.Table:
    """Rows with the ids from `start` to before `stop`. `city` suits partitioning, and the rest rise with the id."""
    ids = range(start, stop)
    return pa.table(
        {
            "id": pa.array(ids, pa.int64()),
            "name": pa.array([f"name-{i:04}" for i in ids], pa.string()),
            "score": pa.array([None if i % 5 == 4 else i / 2 for i in ids], pa.float64()),
            "seen": pa.array([1_700_000_000_000_000 + i * 1_000_001 for i in ids], pa.timestamp("us", "UTC")),
            "city": pa.array([CITIES[i % len(CITIES)] for i in ids], pa.string()),
        }
    )


def append_delta(path: Path, data: pa.Table, partition_by: Sequence[str] = ()) -> None:
    """One commit by delta-rs, which creates the table if need be."""
    write_deltalake(path, data, mode="append", partition_by=list(partition_by) or None)


def open_iceberg(
    path: Path,
    schema: pa.Schema,
    partition_by: Sequence[str] = (),
    location: str = "",
    options: Mapping[str, str] | None = None,
) -> Table:
    """A pyiceberg table, created if need be. It is at `location` or else `path`, and its catalog beside `path`."""
    path.parent.mkdir(parents=True, exist_ok=True)
    catalog = SqlCatalog("tests", uri=f"sqlite:///{path}.catalog", **(options or {}))
    catalog.create_namespace_if_not_exists("db")
    if catalog.table_exists("db.t"):
        return catalog.load_table("db.t")
    with catalog.create_table_transaction("db.t", schema, location=location or f"file://{path}") as creation:
        for column in partition_by:
            creation.update_spec().add_identity(column).commit()
    return catalog.load_table("db.t")


def append_iceberg(path: Path, data: pa.Table, partition_by: Sequence[str] = ()) -> None:
    """One commit by pyiceberg, which creates the table if need be."""
    open_iceberg(path, data.schema, partition_by).append(data)


def append_parquet(path: Path, data: pa.Table, partition_by: Sequence[str] = ()) -> None:
    """New files by pyarrow, in Hive-style folders."""
    pq.write_to_dataset(data, path, list(partition_by) or None, basename_template=f"{uuid.uuid4()}-{{i}}.parquet")


APPENDERS = {"DELTA": append_delta, "ICEBERG": append_iceberg, "PARQUET": append_parquet}
