"""Makes one set of data files readable as Hudi, Iceberg and Delta, by translating its metadata.

    result = xtkit.sync("s3://lake/orders", targets=["ICEBERG", "DELTA"])

`verify` proves that the formats agree, `inspect` shows what a table holds, and `xtkit.spark.sync_all` spreads many
tables over a cluster.
"""

from ._errors import BehindError, CancelledError, DiffersError, Error, FailedError, RefusedError, UsageError
from ._inspect import inspect
from ._options import Catalog
from ._records import (
    Column,
    ColumnStats,
    Commit,
    DataFile,
    FileChange,
    FormatOverview,
    Manifest,
    Overview,
    Partition,
    Plugin,
    SizeClass,
    TableChange,
    TargetCheck,
)
from ._results import (
    Finding,
    FormatCheck,
    Progress,
    Registration,
    Status,
    SyncResult,
    TargetResult,
    Totals,
    Verdict,
    Verification,
)
from ._sync import sync, verify

__version__ = "0.1.0"
__all__ = [
    "BehindError",
    "CancelledError",
    "Catalog",
    "Column",
    "ColumnStats",
    "Commit",
    "DataFile",
    "DiffersError",
    "Error",
    "FailedError",
    "FileChange",
    "Finding",
    "FormatCheck",
    "FormatOverview",
    "Manifest",
    "Overview",
    "Partition",
    "Plugin",
    "Progress",
    "RefusedError",
    "Registration",
    "SizeClass",
    "Status",
    "SyncResult",
    "TableChange",
    "TargetCheck",
    "TargetResult",
    "Totals",
    "UsageError",
    "Verdict",
    "Verification",
    "inspect",
    "sync",
    "verify",
]
