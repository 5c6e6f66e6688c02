"""`sync` and `verify`, and the errors that their results stand for."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from ._call import run
from ._errors import BehindError, CancelledError, DiffersError, Error, FailedError, RefusedError, UsageError
from ._json import build
from ._options import (
    Catalog,
    Location,
    Request,
    SyncOptions,
    VerifyOptions,
    Words,
    check_keywords,
    request_of,
    request_of_catalog,
)
from ._results import FormatCheck, SyncResult, Verification

if TYPE_CHECKING:
    from typing_extensions import Unpack

_ERRORS: dict[str, type[Error]] = {
    "invalid": UsageError,
    "refused": RefusedError,
    "failed": FailedError,
    "unchecked": FailedError,
    "differs": DiffersError,
    "behind": BehindError,
}


def sync(
    path: Location | None = None,
    targets: Words | None = None,
    *,
    catalogs: Iterable[Catalog] | None = None,
    check: bool = True,
    **options: Unpack[SyncOptions],
) -> SyncResult:
    """Brings the formats `targets` up to date with the table at `path`, or with the one that `table` names.

    Each target commits by itself. Unless all are done, this raises an `Error` that has the result; with `check=False`
    it returns the result instead. The options are xt-sync's flags for one table:

        where     source_format, data_path, target_path, table_name, namespace, partition_spec
        stores    storage_options (as for delta-rs), hadoop_config
        catalogs  catalog, catalog_options, table, register_as; `catalogs` has further ones to publish in
        how       dry_run, mode, max_replay, retention, max_versions, stats, view, iceberg_version, accept, readers,
                  force, strict, verify, deep
        the call  threads, progress (a function that takes a `Progress`), cancel (a threading.Event)
    """
    check_keywords("sync()", options, SyncOptions)
    request = request_of({"path": path, "targets": targets, **options})
    entries = [request_of_catalog(catalog) for catalog in catalogs or ()]
    result = build(
        SyncResult, json.loads(run(lambda engine: engine.sync(request, entries), label_of(request), options))
    )
    if check and not result.ok:
        differs = result.status == "failed" and result.verification and result.verification.verdict == "differs"
        raise _error_of("differs" if differs else result.status, _faults_of_sync(result), request, options, result)
    return result


def verify(
    path: Location | None = None,
    targets: Words | None = None,
    *,
    check: bool = True,
    **options: Unpack[VerifyOptions],
) -> Verification:
    """Compares with its source each format that is found, or that `targets` names. It writes nothing.

    Unless all agree, this raises an `Error` that has the result; with `check=False` it returns the result instead.
    `deep` also checks every data file, and `max_lag` lets a target be so many commits behind. The other options are
    those of `sync` that say where the table is, and those of the call.
    """
    check_keywords("verify()", options, VerifyOptions)
    request = request_of({"path": path, "targets": targets, **options})
    result = build(Verification, json.loads(run(lambda engine: engine.verify(request), label_of(request), options)))
    if check and not result.ok:
        raise _error_of(result.verdict, _faults_of_verification(result), request, options, result)
    return result


def label_of(request: Request) -> str:
    return request.get("basepath") or request.get("table") or "xtkit"


def describe_fault(check: FormatCheck) -> str:
    if check.error:
        return check.error
    if not check.findings:
        return "it is behind" + (f" by {check.behind}" if check.behind else "")
    more = f" (and {check.finding_count - 1} more)" if check.finding_count > 1 else ""
    return check.findings[0].text + more + (f"; {check.remedy}" if check.remedy else "")


def _faults_of_verification(result: Verification) -> list[str]:
    if result.error:
        return [result.error]
    return [f"{check.format}: {describe_fault(check)}" for check in result.formats if check.verdict != "agrees"]


def _faults_of_sync(result: SyncResult) -> list[str]:
    if result.error:
        return [result.error]
    faults = [f"{target.format}: {target.error}" for target in result.targets if target.error]
    faults += [f"{entry.name} in {entry.catalog}: {entry.error}" for entry in result.registrations if entry.error]
    return faults + (_faults_of_verification(result.verification) if result.verification else [])


def _error_of(
    outcome: str, faults: list[str], request: Request, options: Mapping[str, Any], result: SyncResult | Verification
) -> Error:
    kind, cancel, message = _ERRORS[outcome], options.get("cancel"), "; ".join(faults)
    if kind is FailedError and cancel is not None and cancel.is_set():
        kind = CancelledError
    label = label_of(request)
    return kind(message if label in message else f"{label}: {message}", result)
