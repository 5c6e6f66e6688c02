"""What `inspect` gives. The fields are the keys of xt-inspect's JSON; None means unknown or absent."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal, Optional


@dataclass(frozen=True)
class Column:
    """A field at any depth. `path` has its parents' names too."""

    path: str
    name: str
    depth: int
    type: str
    required: bool
    id: Optional[int]
    stored_names: tuple[str, ...]
    former_names: tuple[str, ...]
    key: bool
    comment: Optional[str]


@dataclass(frozen=True)
class FormatOverview:
    """One format of a table. A target that cannot be read has little but its `error`."""

    format: str
    role: Literal["source", "target"]
    path: str
    error: Optional[str]
    version: Optional[str]
    time: Optional[datetime]
    name: Optional[str]
    comment: Optional[str]
    files: Optional[int]
    rows: Optional[int]
    deleted_rows: Optional[int]
    bytes: Optional[int]
    partitioning: tuple[str, ...]
    schema: tuple[Column, ...]
    synced_by: Optional[str]
    mirrors: Optional[str]
    behind: Optional[int]
    foreign_commit: Optional[str]


@dataclass(frozen=True)
class Overview:
    source: FormatOverview
    targets: tuple[FormatOverview, ...]

    def target(self, name: str) -> FormatOverview:
        """Raises KeyError if the table has no such target."""
        return {target.format: target for target in self.targets}[name.upper()]


@dataclass(frozen=True)
class Commit:
    version: str
    time: Optional[datetime]
    operation: Optional[str]
    pending: Optional[str]
    files_added: Optional[int]
    files_removed: Optional[int]
    rows_added: Optional[int]
    rows_removed: Optional[int]
    synced_by: Optional[str]
    source_format: Optional[str]
    mirrors: Optional[str]


@dataclass(frozen=True)
class Partition:
    partition: str
    values: Mapping[str, Any]
    files: int
    rows: Optional[int]
    deleted_rows: Optional[int]
    bytes: Optional[int]


@dataclass(frozen=True)
class ColumnStats:
    """The bounds are as JSON has them: decimals, dates, times and bytes are text."""

    min: Any
    max: Any
    nulls: Optional[int]
    nans: Optional[int]
    bytes: Optional[int]


@dataclass(frozen=True)
class DataFile:
    """`stats` is by column, and empty without `with_stats`."""

    path: str
    file_format: str
    rows: Optional[int]
    deleted_rows: Optional[int]
    bytes: Optional[int]
    modified: Optional[datetime]
    partition: str
    values: Mapping[str, Any]
    stats: Mapping[str, ColumnStats]


@dataclass(frozen=True)
class TableChange:
    """A change of a column, of the partitioning or of a comment."""

    change: str
    column: Optional[str]
    before: Optional[str]
    after: Optional[str]


@dataclass(frozen=True)
class FileChange:
    change: str
    path: str
    rows_before: Optional[int]
    rows_after: Optional[int]
    bytes: int
    partition: str
    values: Mapping[str, Any]


@dataclass(frozen=True)
class Manifest:
    """A metadata file that lists data files."""

    path: str
    kind: str
    bytes: Optional[int]
    version: Optional[int]
    instant: Optional[str]
    spec: Optional[int]
    schema: Optional[int]
    sequence: Optional[int]
    files_added: Optional[int]
    files_kept: Optional[int]
    files_removed: Optional[int]


@dataclass(frozen=True)
class TargetCheck:
    """What a sync to `format` would say."""

    format: str
    status: Literal["possible", "skipped", "refused", "failed", "invalid"]
    error: Optional[str]
    warnings: tuple[str, ...]


@dataclass(frozen=True)
class SizeClass:
    """The files of at least `from_` bytes, and fewer than `below`."""

    from_: int
    below: Optional[int]
    files: int
    bytes: int


@dataclass(frozen=True)
class Plugin:
    kind: Literal["format", "store", "catalog"]
    name: str
    path: Optional[str]
    error: Optional[str]
    writes: bool
