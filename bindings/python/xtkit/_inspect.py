"""`inspect`, and the kind of record that each of its subjects gives."""

from __future__ import annotations

import contextlib
import json
from collections.abc import Callable, Generator, Mapping
from typing import TYPE_CHECKING, Any, Literal, TypeVar, overload

from ._call import stream
from ._errors import CancelledError, UsageError
from ._json import build
from ._native import Engine
from ._options import (
    CheckOptions,
    DiffOptions,
    DumpOptions,
    FileOptions,
    Location,
    PartitionOptions,
    Request,
    TableOptions,
    VersionOptions,
    check_keywords,
    request_of,
)
from ._records import (
    Column,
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
from ._sync import label_of

if TYPE_CHECKING:
    from typing_extensions import Unpack

T = TypeVar("T")
Records = Generator[T, None, None]

_SUBJECTS: dict[str, tuple[type, Callable[[Any], object]]] = {
    "overview": (TableOptions, lambda record: build(FormatOverview, record)),
    "history": (VersionOptions, lambda record: build(Commit, record)),
    "schema": (VersionOptions, lambda record: build(Column, record)),
    "partitions": (PartitionOptions, lambda record: build(Partition, record)),
    "files": (FileOptions, lambda record: build(DataFile, record)),
    "diff": (DiffOptions, lambda record: build(FileChange, record) if "path" in record else build(TableChange, record)),
    "manifests": (VersionOptions, lambda record: build(Manifest, record)),
    "dump": (DumpOptions, lambda record: record),
    "check": (
        CheckOptions,
        lambda record: build(SizeClass, record) if "from" in record else build(TargetCheck, record),
    ),
    "plugins": (TableOptions, lambda record: build(Plugin, record)),
}


@overload
def inspect(
    path: Location | None = None, subject: Literal["overview"] = "overview", **options: Unpack[TableOptions]
) -> Overview: ...
@overload
def inspect(
    path: Location | None = None, subject: Literal["history"] = ..., **options: Unpack[VersionOptions]
) -> Records[Commit]: ...
@overload
def inspect(
    path: Location | None = None, subject: Literal["schema"] = ..., **options: Unpack[VersionOptions]
) -> Records[Column]: ...
@overload
def inspect(
    path: Location | None = None, subject: Literal["partitions"] = ..., **options: Unpack[PartitionOptions]
) -> Records[Partition]: ...
@overload
def inspect(
    path: Location | None = None, subject: Literal["files"] = ..., **options: Unpack[FileOptions]
) -> Records[DataFile]: ...
@overload
def inspect(
    path: Location | None = None, subject: Literal["diff"] = ..., **options: Unpack[DiffOptions]
) -> Records[TableChange | FileChange]: ...
@overload
def inspect(
    path: Location | None = None, subject: Literal["manifests"] = ..., **options: Unpack[VersionOptions]
) -> Records[Manifest]: ...
@overload
def inspect(path: Location, subject: Literal["dump"], **options: Unpack[DumpOptions]) -> Records[dict[str, Any]]: ...
@overload
def inspect(
    path: Location | None = None, subject: Literal["check"] = ..., **options: Unpack[CheckOptions]
) -> Records[TargetCheck | SizeClass]: ...
@overload
def inspect(*, subject: Literal["plugins"]) -> Records[Plugin]: ...
def inspect(path: Location | None = None, subject: str = "overview", **options: Any) -> Any:
    """Shows what the table at `path` holds, and writes nothing. The subjects are xt-inspect's commands.

    "overview" returns an `Overview`. Each other returns a generator, which holds only a few records at a time:

        history     Commit, newest first              format, at
        schema      Column, parents first             format, at
        partitions  Partition                         format, at, partition
        files       DataFile, in no order             format, at, partition, with_stats
        diff        TableChange, then FileChange      format, since, at, partition
        manifests   Manifest                          format, at
        dump        dict, of the file at `path`       format
        check       TargetCheck, then SizeClass       targets, readers, iceberg_version
        plugins     Plugin

    All also take the options of `sync` that say where the table is, and those of the call.
    """
    if subject not in _SUBJECTS:
        raise UsageError(f"subject: {subject!r} is not one of {', '.join(_SUBJECTS)}")
    check_keywords(f"inspect() of {subject!r}", options, _SUBJECTS[subject][0])
    records = _records(request_of({"path": path, **options}), subject, options)
    next(records)
    if subject != "overview":
        return records
    source, *targets = records
    return Overview(source, tuple(targets))


def _records(request: Request, subject: str, options: Mapping[str, Any]) -> Records[Any]:
    """Yields None once the first record is there, so that a table that cannot be opened raises in `inspect` itself."""

    def work(engine: Engine, send: Callable[[str], bool]) -> None:
        is_whole = True

        def on_record(text: str) -> bool:
            nonlocal is_whole
            is_whole = send(text)
            return is_whole

        engine.inspect(request, subject, on_record)
        if not is_whole:
            raise CancelledError(f"{label_of(request)}: the inspection was cancelled")

    with contextlib.closing(stream(work, label_of(request), options)) as texts:
        text = next(texts, None)
        yield None
        while text is not None:
            yield _SUBJECTS[subject][1](json.loads(text))
            text = next(texts, None)
