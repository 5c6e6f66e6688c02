"""One view of each kind of catalog, through its own client. xt-sync reaches it through a relay."""

import contextlib
import uuid
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import boto3
import pyarrow as pa
import pytest
from hive_metastore import ThriftHiveMetastore, ttypes
from pyiceberg.catalog import Catalog as IcebergCatalog
from pyiceberg.catalog import load_catalog
from pyiceberg.table import Table
from thrift.protocol.TBinaryProtocol import TBinaryProtocol
from thrift.transport.TSocket import TSocket
from thrift.transport.TTransport import TBufferedTransport

from servers.relay import Relay
from servers.signature import KEY, REGION, SECRET

from .program import DONE, Program, Run
from .readers import Rows, rows_of

PARQUET_INPUT = "org.apache.hadoop.hive.ql.io.parquet.MapredParquetInputFormat"

# pyiceberg calls get_table, which Hive 4 lacks.
ThriftHiveMetastore.Client.get_table = lambda self, dbname, tbl_name: (
    self.get_table_req(ttypes.GetTableRequest(dbname, tbl_name)).table
)


def catalogs(*kinds: str) -> pytest.MarkDecorator:
    """Runs a test on each of these kinds of the fixture `catalog`."""
    marked = [pytest.param(kind, marks=() if kind == "glue-mock" else pytest.mark.servers) for kind in kinds]
    return pytest.mark.parametrize("catalog", marked, indirect=True)


on_hive = catalogs("hive2", "hive4")
on_metastores = catalogs("hive2", "hive4", "glue", "glue-mock")
on_every_catalog = catalogs("hive2", "hive4", "glue", "glue-mock", "rest")
on_catalogs_that_compare = catalogs("hive2", "hive4", "glue-mock", "rest")


@dataclass(frozen=True)
class Entry:
    location: str
    parameters: dict[str, str]
    columns: list[tuple[str, str]]
    partition_keys: list[tuple[str, str]]
    comments: dict[str, str | None]
    input_format: str
    serde_parameters: dict[str, str]
    owner: str | None
    kind: str


class Catalog:
    """Each test has a database of its own, which does not exist at first."""

    uri: str
    options: dict[str, str]
    iceberg: IcebergCatalog
    change_marker: bytes  # in the first request of a change to an entry that exists
    commit_marker: bytes  # in the request that makes the change

    def __init__(self, program: Program, relay: Relay) -> None:
        self.program, self.relay = program, relay
        self.db = f"db_{uuid.uuid4().hex[:12]}"

    @property
    def flags(self) -> list[str]:
        return ["--catalog", self.uri, *(f"--catalog-option={key}={value}" for key, value in self.options.items())]

    def publishing(self, table: Path, targets: str) -> list[object]:
        """The arguments that publish each target as `t_FORMAT`."""
        return ["--basepath", table, "--targets", targets, *self.flags, "--register-as", f"{self.db}.t_{{format}}"]

    def publish(self, table: Path, targets: str, *flags: object, status: int | None = DONE) -> Run:
        return self.program.run(*self.publishing(table, targets), "--json", *flags, status=status)

    def convert(self, name: str, targets: str, *flags: object, status: int | None = DONE) -> Run:
        arguments = [*self.flags, "--table", f"{self.db}.{name}", "--targets", targets, "--json", *flags]
        return self.program.run(*arguments, status=status)

    def create_iceberg(self, name: str, folder: Path, data: pa.Table) -> Table:
        self.iceberg.create_namespace_if_not_exists(self.db)
        table = self.iceberg.create_table((self.db, name), data.schema, location=f"file://{folder}")
        table.append(data)
        return table

    def table(self, name: str = "t_iceberg") -> Table:
        return self.iceberg.load_table((self.db, name))

    def rows(self, name: str = "t_iceberg") -> Rows:
        return rows_of(self.table(name).scan().to_arrow())


class Rest(Catalog):
    def __init__(self, program: Program, relay: Relay) -> None:
        super().__init__(program, relay)
        self.uri, self.options = f"http://127.0.0.1:{relay.port}", {"max_retries": "0"}
        self.iceberg = load_catalog("rest", type="rest", uri=f"http://127.0.0.1:{relay.upstream}")
        self.change_marker = self.commit_marker = f"POST /v1/namespaces/{self.db}/tables/".encode()


class Hive(Catalog):
    change_marker = b"\0\0\0\4lock"
    commit_marker = b"alter_table"

    def __init__(self, program: Program, relay: Relay) -> None:
        super().__init__(program, relay)
        self.uri, self.options = f"thrift://127.0.0.1:{relay.port}", {}
        self.direct_uri = f"thrift://127.0.0.1:{relay.upstream}"
        self.iceberg = load_catalog("hive", **{"type": "hive", "uri": self.direct_uri, "hive.hive2-compatible": "true"})

    @contextlib.contextmanager
    def client(self) -> Iterator[Any]:
        with contextlib.closing(TBufferedTransport(TSocket("127.0.0.1", self.relay.upstream))) as transport:
            transport.open()
            yield ThriftHiveMetastore.Client(TBinaryProtocol(transport))

    def entry(self, name: str) -> Entry:
        with self.client() as client:
            table = client.get_table(self.db, name)
        return Entry(
            table.sd.location,
            table.parameters,
            [(column.name, column.type) for column in table.sd.cols],
            [(column.name, column.type) for column in table.partitionKeys],
            {column.name: column.comment for column in table.sd.cols},
            table.sd.inputFormat,
            table.sd.serdeInfo.parameters,
            table.owner,
            table.tableType,
        )

    def partitions(self, name: str) -> dict[tuple[str, ...], str]:
        with self.client() as client:
            return {tuple(one.values): one.sd.location for one in client.get_partitions(self.db, name, -1)}

    def create_parquet(
        self, name: str, folder: Path, parameters: Mapping[str, str] = {}, cities: Sequence[tuple[str, Path]] = ()
    ) -> None:
        """A table as Hive makes it, with a partition for each of the `cities`."""

        def storage(location: Path) -> Any:
            columns, serde = [ttypes.FieldSchema("id", "bigint")], ttypes.SerDeInfo(parameters={})
            return ttypes.StorageDescriptor(columns, f"file:{location}", PARQUET_INPUT, serdeInfo=serde)

        self.iceberg.create_namespace_if_not_exists(self.db)
        keys = [ttypes.FieldSchema("city", "string")] if cities else []
        table = ttypes.Table(name, self.db, sd=storage(folder), partitionKeys=keys, tableType="EXTERNAL_TABLE")
        table.parameters = {"EXTERNAL": "TRUE", **parameters}
        with self.client() as client:
            client.create_table(table)
            for city, location in cities:
                client.add_partition(ttypes.Partition([city], self.db, name, sd=storage(location), parameters={}))

    def annotate(self, name: str) -> None:
        """Sets the owner "steward", the parameter "tier", and the first column's comment."""
        with self.client() as client:
            table = client.get_table(self.db, name)
            table.owner, table.parameters["tier"], table.sd.cols[0].comment = "steward", "gold", "the key"
            client.alter_table(self.db, name, table)


class Glue(Catalog):
    change_marker = commit_marker = b"AWSGlue.UpdateTable"

    def __init__(self, program: Program, relay: Relay) -> None:
        super().__init__(program, relay)
        url = f"http://127.0.0.1:{relay.upstream}"
        identity = {"glue.region": REGION, "glue.access-key-id": KEY, "glue.secret-access-key": SECRET}
        self.uri = "glue://"
        self.options = identity | {"glue.endpoint": f"http://127.0.0.1:{relay.port}", "max_retries": "0"}
        self.iceberg = load_catalog("glue", **identity | {"type": "glue", "glue.endpoint": url})
        self.client = boto3.client(
            "glue", REGION, endpoint_url=url, aws_access_key_id=KEY, aws_secret_access_key=SECRET
        )

    def get(self, name: str) -> Any:
        return self.client.get_table(DatabaseName=self.db, Name=name)["Table"]

    def entry(self, name: str) -> Entry:
        table = self.get(name)
        storage = table["StorageDescriptor"]
        return Entry(
            storage["Location"],
            table["Parameters"],
            [(column["Name"], column["Type"]) for column in storage["Columns"]],
            [(column["Name"], column["Type"]) for column in table["PartitionKeys"]],
            {column["Name"]: column.get("Comment") for column in storage["Columns"]},
            storage["InputFormat"],
            storage["SerdeInfo"]["Parameters"],
            table.get("Owner"),
            table["TableType"],
        )

    def partitions(self, name: str) -> dict[tuple[str, ...], str]:
        pages = self.client.get_paginator("get_partitions").paginate(DatabaseName=self.db, TableName=name)
        return {tuple(one["Values"]): one["StorageDescriptor"]["Location"] for one in pages.search("Partitions")}

    def create_parquet(
        self, name: str, folder: Path, parameters: Mapping[str, str] = {}, cities: Sequence[tuple[str, Path]] = ()
    ) -> None:
        self.iceberg.create_namespace_if_not_exists(self.db)
        table = {
            "Name": name,
            "Parameters": dict(parameters),
            "PartitionKeys": [{"Name": "city", "Type": "string"}] if cities else [],
            "StorageDescriptor": {"Location": f"file:{folder}", "InputFormat": PARQUET_INPUT},
        }
        self.client.create_table(DatabaseName=self.db, TableInput=table)
        for city, location in cities:
            partition = {"Values": [city], "StorageDescriptor": {"Location": f"file:{location}"}}
            self.client.batch_create_partition(DatabaseName=self.db, TableName=name, PartitionInputList=[partition])

    def annotate(self, name: str) -> None:
        kept = ("Name", "Parameters", "PartitionKeys", "StorageDescriptor", "TableType")
        table = {key: value for key, value in self.get(name).items() if key in kept}
        table["Owner"] = "steward"
        table["Parameters"]["tier"], table["StorageDescriptor"]["Columns"][0]["Comment"] = "gold", "the key"
        self.client.update_table(DatabaseName=self.db, TableInput=table)


def registration(run: Run) -> Any:
    """The only one of a run."""
    (only,) = run.table["registrations"]
    return only
