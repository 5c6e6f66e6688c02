"""Reads any target quickly, for tests that look at thousands of states."""

import shutil
import tempfile
from pathlib import Path

from deltalake import DeltaTable

from .program import Program
from .readers import Rows, delta_rs, iceberg_table, rows_of


def _iceberg_head(path: Path) -> Path | None:
    """The metadata file that Iceberg's own path-based reader ends at, which may be past the hint."""
    versions = [int(file.name.split(".")[0][1:]) for file in path.glob("metadata/v*.metadata.json")]
    return path / f"metadata/v{max(versions)}.metadata.json" if versions else None


def _hudi_rows(sync: Program, path: Path) -> Rows:
    """Only Spark reads a Hudi target, too slowly for this. So the product lists it, and delta-rs reads the files."""
    scratch = Path(tempfile.mkdtemp(dir=path.parent))
    try:
        sync(path, "DELTA", "--sourceformat", "HUDI", "--targetpath", scratch, "--stats", "source")
        return delta_rs(scratch)
    finally:
        shutil.rmtree(scratch)


def target_rows(sync: Program, table_format: str, path: Path) -> Rows | None:
    """The rows of the target's newest version, or None if it has no version yet."""
    if table_format == "DELTA":
        return delta_rs(path) if any(path.glob("_delta_log/*.json")) else None
    if table_format == "ICEBERG":
        head = _iceberg_head(path)
        return rows_of(iceberg_table(head).scan().to_arrow()) if head else None
    return _hudi_rows(sync, path) if (path / ".hoodie/hoodie.properties").exists() else None


def commit_count(table_format: str, path: Path) -> int:
    """How many commits the target retains."""
    if table_format == "DELTA":
        return DeltaTable(path).version() + 1
    if table_format == "ICEBERG":
        return len(iceberg_table(path).snapshots())
    return len(list(path.glob(".hoodie/*.replacecommit")))


def unsettled_markers(path: Path) -> list[Path]:
    """The markers of commits whose staged files may still lie around."""
    return list(path.glob("_xtkit/*/staging/*"))
