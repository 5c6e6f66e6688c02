"""Syncs many tables on the executors of a Spark cluster. The package must be installed there too."""

from __future__ import annotations

import functools
import json
import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from ._call import logger, run, stream
from ._errors import Error, RefusedError, UsageError, printable
from ._json import build
from ._native import Engine
from ._options import FleetOptions, Location, Request, check_keywords, request_of, text_of
from ._results import SyncResult, TargetResult
from ._sync import describe_fault, label_of

if TYPE_CHECKING:
    from pyspark.sql import DataFrame, SparkSession
    from typing_extensions import Unpack

__all__ = ["SCHEMA", "sync_all"]

_COLUMNS = {
    "table": "string",
    "format": "string",
    "status": "string",
    "error": "string",
    "source_format": "string",
    "source_version": "string",
    "path": "string",
    "mode": "string",
    "reason": "string",
    "version_before": "bigint",
    "version_after": "bigint",
    "commits": "bigint",
    "files_added": "bigint",
    "files_removed": "bigint",
    "rows_added": "bigint",
    "rows_removed": "bigint",
    "seconds": "double",
    "dry_run": "boolean",
    "registered_as": "array<string>",
    "verdict": "string",
    "warnings": "array<string>",
}
SCHEMA = ", ".join(f"`{name}` {kind}" for name, kind in _COLUMNS.items())

_BEST_TO_WORST = ("up-to-date", "synced", "skipped", "refused", "failed", "invalid")
_LOCATIONS = ("basepath", "datapath", "targetpath", "hadoopConfig", "catalog")
_HADOOP_KEYS = r"^(fs|dfs|google\.cloud|hadoop\.security)\."
_DEFAULT_SOURCES = ("-default.xml", "Set by Spark to default values")
_TASKS_PER_CORE = 4  # so that a few large tables do not leave the other cores idle
_TABLES_PER_TASK = 20  # so that a cluster that grows with its backlog does


def sync_all(
    spark: SparkSession,
    config: Location | Mapping[str, Any] | Sequence[Mapping[str, Any]],
    *,
    tasks: int | None = None,
    **options: Unpack[FleetOptions],
) -> DataFrame:
    """Syncs the tables of `config`, and returns a row for each table and target, with the columns of `SCHEMA`.

    `config` is the path or URL of a file for `xt-sync --datasetconfig`, the same as a dict, or its list of datasets.
    A mistake in it raises `UsageError` before any table is synced. A table that fails only has that in its rows.
    All is done when this returns, and using the frame syncs nothing again.

    `options` are those of `xtkit.sync` that suit all tables, and win over `config`. The stores also get the session's
    Hadoop settings. `tasks` is the number of Spark tasks that the tables are dealt out to.
    """
    check_keywords("sync_all()", options, FleetOptions)
    if tasks is not None and tasks < 1:
        raise UsageError("tasks: it must be at least 1")
    context = spark.sparkContext
    hadoop = _hadoop_settings(spark)
    datasets, unlisted = _plan(config, request_of(options), hadoop, options)
    results = unlisted
    if datasets:
        count = tasks or max(_TASKS_PER_CORE * context.defaultParallelism, len(datasets) // _TABLES_PER_TASK)
        threads = options.get("threads") or int(context.getConf().get("spark.task.cpus") or 1)
        work = functools.partial(_sync_share, hadoop=hadoop, threads=threads)
        texts = context.parallelize(datasets, min(count, len(datasets))).mapPartitions(work).collect()
        results = [*zip(datasets, texts), *unlisted]
    rows = (row for dataset, text in results for row in _rows_of(dataset, build(SyncResult, json.loads(text))))
    return spark.createDataFrame([tuple(map(row.get, _COLUMNS)) for row in rows], SCHEMA)


# ---- On the driver: which tables there are ----


def _hadoop_settings(spark: SparkSession) -> Request:
    """What the session's own reads of a store go by. Its defaults are left out, as they would hide the environment."""
    hadoop = spark._jsparkSession.sessionState().newHadoopConf()
    return {
        f"storage.{key}": value
        for key, value in hadoop.getValByRegex(_HADOOP_KEYS).items()
        if not any(source.endswith(_DEFAULT_SOURCES) for source in hadoop.getPropertySources(key) or ())
    }


def _with_hadoop(dataset: Request, hadoop: Request) -> Request:
    return dataset if "hadoopConfig" in dataset else hadoop | dataset


def _as_yaml(config: object) -> bytes:
    """JSON is YAML, once all that YAML reads in its own way is escaped. Line 1 is the top, and each dataset has one."""

    def plain(value: object) -> object:
        if isinstance(value, Mapping):
            return dict(value)
        return list(value) if isinstance(value, Iterable) and not isinstance(value, bytes) else text_of("config", value)

    def line(value: object) -> str:
        text = json.dumps(value, default=plain, ensure_ascii=False)
        return re.sub("[\x7f-\x9f\u2028\u2029\ud800-\udfff\ufeff\ufffe\uffff]", lambda it: f"\\u{ord(it[0]):04x}", text)

    top: dict[str, Any] = dict(config) if isinstance(config, Mapping) else {"datasets": config}
    if not isinstance(top.get("datasets"), (list, tuple)):
        return line(top).encode()
    datasets = ",\n".join(map(line, top.pop("datasets")))
    return f"{line({**top, 'datasets': []}).removesuffix(']}')}\n{datasets}]}}".encode()


def _place_in_config(message: str) -> str:
    return re.sub(r"^line (\d+)", lambda it: f"dataset {int(it[1]) - 1}" if it[1] != "1" else "top level", message)


def _as_word(option: str, value: str) -> str:
    kind, dot, key = option.partition(".")
    return f"--{kind}-option={key}={value}" if dot else f"--{option}={value}"


def _read_config(engine: Engine, config: object, flags: Request, hadoop: Request) -> dict[str, Any]:
    name = text_of("config", config) if isinstance(config, (str, bytes, os.PathLike)) else None
    content = _as_yaml(config) if name is None else engine.read(_with_hadoop(flags, hadoop), name)

    def placed(message: str) -> str:
        if not message.startswith("line "):
            return message
        return f"{name}, {message}" if name else f"config, {_place_in_config(message)}"

    words = ["--datasetconfig=config", *(_as_word(*option) for option in flags.items())]
    try:
        found = json.loads(engine.read_datasets(words, content))
    except UsageError as error:
        raise UsageError(placed(str(error))) from None
    return {"datasets": found["datasets"], "warnings": list(map(placed, found["warnings"]))}


def _anchored(dataset: Request) -> Request:
    """An executor has another working folder."""
    relative = (key for key in _LOCATIONS if key in dataset and not re.match(r"/|file:|[\w+.-]+://", dataset[key]))
    return dataset | {key: os.path.join(os.getcwd(), dataset[key]) for key in relative}


def _plan(
    config: object, flags: Request, hadoop: Request, options: Mapping[str, Any]
) -> tuple[list[Request], list[tuple[Request, str]]]:
    """One request for each table, and a result for each namespace that could not be listed."""

    def work(engine: Engine) -> str:
        found, datasets, unlisted = _read_config(engine, config, flags, hadoop), [], []
        for dataset in map(_anchored, found["datasets"]):
            try:
                tables = engine.list_tables(_with_hadoop(dataset, hadoop)) if "table" in dataset else None
            except Error as error:
                unlisted.append((dataset, _result_of(error)))
                continue
            if tables == []:
                found["warnings"].append(f"{dataset['table']} has no table to take as a source")
            datasets += [dataset] if tables is None else [dataset | {"table": table} for table in tables]
        return json.dumps([datasets, unlisted, found["warnings"]])

    datasets, unlisted, warnings = json.loads(run(work, "config", options))
    for warning in warnings:
        logger.warning("%s", printable(warning))
    return datasets, unlisted


# ---- On an executor ----


def _result_of(error: Error) -> str:
    statuses: dict[type, str] = {UsageError: "invalid", RefusedError: "refused"}
    return json.dumps({"status": statuses.get(type(error), "failed"), "error": str(error)})


def _sync_share(datasets: Iterable[Request], hadoop: Request, threads: int) -> Iterator[str]:
    """One result for each dataset. It may run twice, or be killed: a sync commits each change once, or not at all."""
    share = list(datasets)

    def work(engine: Engine, send: Callable[[str], bool]) -> None:
        for dataset in share:
            try:
                result = engine.sync(_with_hadoop(dataset, hadoop))
            except Error as error:
                result = _result_of(error)
            if not send(result):
                return

    return stream(work, "sync_all", {"threads": threads})


# ---- The frame ----


def _rows_of(dataset: Request, result: SyncResult) -> Iterator[dict[str, Any]]:
    table = {
        "table": label_of(dataset),
        "status": result.status,
        "error": result.error,
        "source_format": result.source_format,
        "source_version": result.source_version,
        "dry_run": dataset.get("dry-run") == "true",
        "registered_as": [],
        "warnings": list(result.warnings),
    }
    for target in result.targets:
        yield table | vars(target) | _outcome_of(target, result)
    if not result.targets:  # the request was wrong, or its only target is the source
        for name in filter(None, map(str.strip, dataset["targets"].upper().split(","))):
            yield table | {"format": name}


def _outcome_of(target: TargetResult, result: SyncResult) -> dict[str, Any]:
    """A target is only as good as its entries in catalogs, and as its verification."""
    entries = [entry for entry in result.registrations if entry.format == target.format]
    outcomes = [(target.status, target.error)]
    outcomes += [(entry.status, entry.error and f"{entry.name} in {entry.catalog}: {entry.error}") for entry in entries]
    if target.status == "skipped" and not result.ok:
        outcomes.append(("failed", None))
    verdict = None
    if (verification := result.verification) and not target.error:
        checks = [check for check in verification.formats if check.role == "source" or check.format == target.format]
        faulty = [check for check in checks if check.verdict not in ("agrees", "behind")]
        verdict = verification.verdict if verification.error else (faulty or checks)[-1].verdict
        faults = [verification.error] if verification.error else map(describe_fault, faulty)
        outcomes += [("failed", fault) for fault in faults]
    return {
        "status": max((status for status, _ in outcomes), key=_BEST_TO_WORST.index),
        "error": "; ".join(error for _, error in outcomes if error) or None,
        "registered_as": [entry.name for entry in entries if not entry.error],
        "verdict": verdict,
    }
