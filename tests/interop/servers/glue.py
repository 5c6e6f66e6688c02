"""Glue's Data Catalog as its API reference describes it: with versions, limits, pages and signatures.

Requests are checked against the service's model in botocore. A page has two items, so every listing has several.
"""

import json
import threading
from collections import Counter
from typing import Any

import botocore.session

from .mock import Reply, Request
from .signature import is_signed

Json = dict[str, Any]
MODEL = botocore.session.get_session().get_service_model("glue")
PAGE = 2


class Failure(Exception):
    """Its argument is Glue's name for it."""


def _check(value: Any, shape: Any) -> None:
    kinds: dict[str, Any] = {"structure": dict, "map": dict, "list": list, "string": str, "boolean": bool}
    size = len(value) if isinstance(value, str | list | dict) else value
    if (
        not isinstance(value, kinds.get(shape.type_name, int | float))
        or not shape.metadata.get("min", size) <= size <= shape.metadata.get("max", size)
        or (shape.type_name == "structure" and not set(shape.required_members) <= set(value) <= set(shape.members))
        or (shape.name in ("NameString", "CommentString") and "\n" in str(value))
    ):
        raise Failure("ValidationException", f"{value!r} is no {shape.name}")
    if isinstance(value, dict):
        for key, member in value.items():
            _check(member, shape.members[key] if shape.type_name == "structure" else shape.value)
    elif isinstance(value, list):
        for element in value:
            _check(element, shape.member)


def _page(items: list[Json], request: Json, member: str) -> Json:
    start = int(request.get("NextToken", 0))
    return {member: items[start : start + PAGE]} | ({"NextToken": str(start + PAGE)} if items[start + PAGE :] else {})


class Glue:
    """An answer for `serving`. Each method with a capital is the action of that name."""

    def __init__(self) -> None:
        self.databases: dict[str, dict[str, Json]] = {}
        self.partitions: dict[tuple[str, str], dict[tuple[str, ...], Json]] = {}
        self.failures: Counter[str] = Counter()
        self._lock = threading.Lock()

    def __call__(self, request: Request) -> Reply:
        action = request.headers["x-amz-target"].removeprefix("AWSGlue.")
        body = json.loads(request.body)
        with self._lock:
            try:
                if not is_signed(request, "glue"):
                    raise Failure("InvalidSignatureException", "the signature does not match")
                _check(body, MODEL.operation_model(action).input_shape)
                return Reply.of_json(getattr(self, action)(body) or {})
            except Failure as failure:
                self.failures[failure.args[0]] += 1
                return Reply.of_json({"__type": failure.args[0], "Message": failure.args[-1]}, 400)

    def _tables(self, database: str) -> dict[str, Json]:
        if database.lower() not in self.databases:
            raise Failure("EntityNotFoundException", f"Database {database} not found.")
        return self.databases[database.lower()]

    def _table(self, request: Json, name: str) -> Json:
        if name.lower() not in self._tables(request["DatabaseName"]):
            raise Failure("EntityNotFoundException", f"Table {name} not found.")
        return self._tables(request["DatabaseName"])[name.lower()]

    def _store(self, request: Json, version: int) -> None:
        name, database = request["TableInput"]["Name"].lower(), request["DatabaseName"].lower()
        added = {"Name": name, "DatabaseName": database, "VersionId": str(version), "CreateTime": 1.7e9}
        self._tables(database)[name] = request["TableInput"] | added

    def _partitions(self, request: Json) -> dict[tuple[str, ...], Json]:
        table = self._table(request, request["TableName"])
        return self.partitions.setdefault((table["DatabaseName"], table["Name"]), {})

    def CreateDatabase(self, request: Json) -> None:
        if request["DatabaseInput"]["Name"].lower() in self.databases:
            raise Failure("AlreadyExistsException")
        self.databases[request["DatabaseInput"]["Name"].lower()] = {}

    def GetDatabase(self, request: Json) -> Json:
        self._tables(request["Name"])
        return {"Database": {"Name": request["Name"].lower()}}

    def CreateTable(self, request: Json) -> None:
        if request["TableInput"]["Name"].lower() in self._tables(request["DatabaseName"]):
            raise Failure("AlreadyExistsException")
        self._store(request, 0)

    def GetTable(self, request: Json) -> Json:
        return {"Table": self._table(request, request["Name"])}

    def GetTables(self, request: Json) -> Json:
        return _page(list(self._tables(request["DatabaseName"]).values()), request, "TableList")

    def UpdateTable(self, request: Json) -> None:
        version = self._table(request, request["TableInput"]["Name"])["VersionId"]
        if request.get("VersionId", version) != version:
            raise Failure("ConcurrentModificationException", "Update table failed due to concurrent modifications.")
        self._store(request, int(version) + 1)

    def DeleteTable(self, request: Json) -> None:
        table = self._table(request, request["Name"])
        del self.databases[table["DatabaseName"]][table["Name"]]
        self.partitions.pop((table["DatabaseName"], table["Name"]), None)

    def GetPartitions(self, request: Json) -> Json:
        return _page(list(self._partitions(request).values()), request, "Partitions")

    def BatchCreatePartition(self, request: Json) -> Json:
        known, errors = self._partitions(request), []
        for partition in request["PartitionInputList"]:
            if known.setdefault(tuple(partition["Values"]), partition) is not partition:
                detail = {"ErrorCode": "AlreadyExistsException"}
                errors.append({"PartitionValues": partition["Values"], "ErrorDetail": detail})
        return {"Errors": errors}

    def BatchDeletePartition(self, request: Json) -> Json:
        known, detail = self._partitions(request), {"ErrorCode": "EntityNotFoundException"}
        missing = [one["Values"] for one in request["PartitionsToDelete"] if not known.pop(tuple(one["Values"]), None)]
        return {"Errors": [{"PartitionValues": values, "ErrorDetail": detail} for values in missing]}
