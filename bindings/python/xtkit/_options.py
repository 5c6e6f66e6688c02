"""The keyword arguments, and how they become the options of a request. The library judges their values."""

import difflib
import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime, timezone
from typing import Any, Optional, Protocol, TypedDict, Union

from ._errors import UsageError
from ._results import Progress

Location = Union[str, "os.PathLike[str]"]
Words = Union[str, Iterable[str]]
Settings = Mapping[str, Union[str, int, float, bool, "os.PathLike[str]", None]]
Moment = Union[str, int, datetime]
Request = dict[str, str]  # as xt_request_set() takes them


class Flag(Protocol):
    """A threading.Event, or the like."""

    def is_set(self) -> bool: ...


class CommonOptions(TypedDict, total=False):
    hadoop_config: Optional[Location]
    storage_options: Optional[Settings]
    catalog: Optional[Location]
    catalog_options: Optional[Settings]
    view: Optional[str]
    accept: Optional[Words]
    threads: Optional[int]


class TableOptions(CommonOptions, total=False):
    source_format: Optional[str]
    data_path: Optional[Location]
    target_path: Optional[Location]
    namespace: Optional[str]
    partition_spec: Optional[Words]
    table: Optional[str]
    progress: Optional[Callable[[Progress], object]]
    cancel: Optional[Flag]


class FleetOptions(CommonOptions, total=False):
    register_as: Optional[str]
    dry_run: Optional[bool]
    mode: Optional[str]
    max_replay: Optional[int]
    retention: Optional[int]
    max_versions: Optional[int]
    stats: Optional[str]
    iceberg_version: Optional[int]
    readers: Optional[Words]
    force: Optional[bool]
    strict: Optional[bool]
    verify: Optional[bool]
    deep: Optional[bool]


class SyncOptions(TableOptions, FleetOptions, total=False):
    table_name: Optional[str]


class VerifyOptions(TableOptions, total=False):
    deep: Optional[bool]
    max_lag: Optional[int]


class VersionOptions(TableOptions, total=False):
    format: Optional[str]
    at: Optional[Moment]


class PartitionOptions(VersionOptions, total=False):
    partition: Optional[str]


class FileOptions(PartitionOptions, total=False):
    with_stats: Optional[bool]


class DiffOptions(PartitionOptions, total=False):
    since: Moment


class DumpOptions(TableOptions, total=False):
    format: Optional[str]


class CheckOptions(TableOptions, total=False):
    targets: Optional[Words]
    readers: Optional[Words]
    iceberg_version: Optional[int]


@dataclass(frozen=True)
class Catalog:
    """A further catalog to publish in: all of a sync's targets, or just `targets`."""

    uri: Location
    register_as: str
    options: Optional[Settings] = field(default=None, repr=False)
    targets: Optional[Words] = None


# Any other keyword is its option with dashes.
_OPTIONS = {
    "path": "basepath",
    "source_format": "sourceformat",
    "data_path": "datapath",
    "target_path": "targetpath",
    "table_name": "tablename",
    "partition_spec": "partitionspec",
    "hadoop_config": "hadoopConfig",
    "since": "from",
}
_KEYWORDS = {option: keyword for keyword, option in _OPTIONS.items()}
_PREFIXES = {"storage_options": "storage.", "catalog_options": "catalog."}
_LISTS = ("targets", "partition_spec", "accept", "readers")
_OF_THE_CALL = ("threads", "progress", "cancel")


def keyword_of(option: str) -> str:
    return _KEYWORDS.get(option, option.replace("-", "_"))


def check_keywords(function: str, given: Iterable[str], kind: type) -> None:
    for keyword in given:
        if keyword not in kind.__annotations__:
            near = difflib.get_close_matches(keyword, kind.__annotations__, 1)
            hint = f"; did you mean {near[0]!r}?" if near else ""
            raise TypeError(f"{function} got an unexpected keyword argument {keyword!r}{hint}")


def text_of(name: str, value: object) -> str:
    """No message repeats the value, which may be a secret."""
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, datetime):
        moment = value.astimezone(timezone.utc).replace(tzinfo=None) if value.tzinfo else value
        return moment.isoformat(timespec="milliseconds") + "Z"
    if isinstance(value, (int, float)):
        return str(value)
    if not isinstance(value, (str, bytes, os.PathLike)):
        raise TypeError(f"{name}: expected text, a number or a path, not {type(value).__name__}")
    text = os.fsdecode(value)
    if any(character == "\0" or "\ud800" <= character <= "\udfff" for character in text):
        raise UsageError(f"{name}: it must be UTF-8 text without NUL")
    return text


def request_of(keywords: Mapping[str, Any]) -> Request:
    request = {}
    for keyword, value in keywords.items():
        if value is None or keyword in _OF_THE_CALL:
            continue
        if keyword in _PREFIXES:
            if not isinstance(value, Mapping):
                raise TypeError(f"{keyword}: expected a mapping, not {type(value).__name__}")
            for key, setting in value.items():
                if setting is not None:
                    request[_PREFIXES[keyword] + text_of(keyword, key)] = text_of(f"{keyword}[{key!r}]", setting)
            continue
        is_list = keyword in _LISTS and isinstance(value, Iterable) and not isinstance(value, (str, bytes))
        texts = [text_of(keyword, item) for item in (value if is_list else [value])]
        request[_OPTIONS.get(keyword, keyword.replace("_", "-"))] = ",".join(texts)
    return request


def request_of_catalog(catalog: Catalog) -> Request:
    if not isinstance(catalog, Catalog):
        raise TypeError(f"catalogs: expected xtkit.Catalog, not {type(catalog).__name__}")
    keywords = {"catalog": catalog.uri, "register_as": catalog.register_as, "catalog_options": catalog.options}
    return request_of({**keywords, "targets": catalog.targets})
