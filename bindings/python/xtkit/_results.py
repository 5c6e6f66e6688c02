"""What `sync` and `verify` return. The fields are the members of the programs' JSON; None means unknown or absent."""

from dataclasses import dataclass
from typing import Literal, Optional

Status = Literal["up-to-date", "synced", "skipped", "refused", "failed", "invalid"]
Verdict = Literal["agrees", "behind", "unchecked", "differs", "invalid"]


@dataclass(frozen=True)
class Progress:
    """So many `files` have been handled in this `stage`."""

    stage: str
    files: int


@dataclass(frozen=True)
class Totals:
    files: Optional[int]
    rows: Optional[int]
    deleted_rows: Optional[int]
    bytes: Optional[int]


@dataclass(frozen=True)
class Finding:
    """One difference. `kind` is a fixed word, such as "missing-file"."""

    kind: str
    file: Optional[str]
    column: Optional[str]
    text: str


@dataclass(frozen=True)
class FormatCheck:
    """One format of a verified table. A target was compared with the version `mirrors`, which had `expected`."""

    format: str
    role: Literal["source", "target"]
    path: Optional[str]
    version: Optional[str]
    verdict: Verdict
    error: Optional[str]
    files: Optional[int]
    rows: Optional[int]
    deleted_rows: Optional[int]
    bytes: Optional[int]
    mirrors: Optional[str]
    behind: Optional[int]
    expected: Optional[Totals]
    finding_count: int
    findings: tuple[Finding, ...]
    remedy: Optional[str]


@dataclass(frozen=True)
class Verification:
    """`formats` has the source first, and `verdict` is the worst of theirs."""

    base_path: Optional[str]
    verdict: Verdict
    error: Optional[str]
    deep: bool
    seconds: float
    warnings: tuple[str, ...]
    formats: tuple[FormatCheck, ...]

    @property
    def ok(self) -> bool:
        return self.verdict == "agrees"

    def format(self, name: str) -> FormatCheck:
        """Raises KeyError if that format was not checked."""
        return {check.format: check for check in self.formats}[name.upper()]


@dataclass(frozen=True)
class TargetResult:
    """What a sync did to one target. `reason` says why the `mode` is "full"."""

    format: str
    status: Status
    error: Optional[str]
    path: Optional[str]
    mode: Literal["incremental", "full", "none"]
    reason: Optional[str]
    version_before: Optional[int]
    version_after: Optional[int]
    commits: int
    files_added: int
    files_removed: int
    rows_added: Optional[int]
    rows_removed: Optional[int]
    source_time_ms: Optional[int]
    seconds: float


@dataclass(frozen=True)
class Registration:
    """One target's entry in one catalog."""

    catalog: str
    name: str
    format: str
    status: Status
    error: Optional[str]
    partitions_added: int
    partitions_dropped: int


@dataclass(frozen=True)
class SyncResult:
    """`status` is the worst of the targets and registrations, and `error` is what stopped all targets at once."""

    name: Optional[str]
    base_path: Optional[str]
    source_format: Optional[str]
    source_version: Optional[str]
    status: Status
    error: Optional[str]
    dry_run: bool
    seconds: float
    requests: int
    bytes_sent: int
    bytes_received: int
    warnings: tuple[str, ...]
    targets: tuple[TargetResult, ...]
    registrations: tuple[Registration, ...]
    verification: Optional[Verification]

    @property
    def ok(self) -> bool:
        return self.status in ("synced", "up-to-date")

    def target(self, name: str) -> TargetResult:
        """Raises KeyError if that format was no target."""
        return {target.format: target for target in self.targets}[name.upper()]
