"""What the tests that run on every store need of its server."""

import abc
import urllib.request
import uuid
from collections.abc import Mapping
from pathlib import Path
from xml.sax.saxutils import escape

from pyiceberg.io.pyarrow import PyArrowFile, PyArrowFileIO
from pyiceberg.table import StaticTable

from support.readers import Rows, rows_of


def hadoop_file(folder: Path, options: Mapping[str, object]) -> tuple[str, Path]:
    """The arguments that give xt-sync these options."""
    properties = (
        f"<property><name>{escape(key)}</name><value>{escape(str(value))}</value></property>"
        for key, value in options.items()
    )
    file = folder / f"{uuid.uuid4()}-site.xml"
    file.write_text(f"<configuration>{''.join(properties)}</configuration>")
    return "--hadoopConfig", file


def key_of(location: str) -> str:
    return location.split("/", 3)[3]


def send(method: str, url: str, body: bytes | None = None, headers: Mapping[str, str] | None = None) -> bytes:
    """The body of the reply, which must be a success."""
    request = urllib.request.Request(url, body, {"content-type": "application/json", **(headers or {})}, method=method)
    with urllib.request.urlopen(request, timeout=120) as reply:
        return bytes(reply.read())


class Store(abc.ABC):
    """A running server, and a client for it that is not ours."""

    root: str  # a location that tests may write below
    options: dict[str, str]  # with which xt-sync reaches it

    @abc.abstractmethod
    def put(self, location: str, content: bytes) -> None: ...

    @abc.abstractmethod
    def files(self, folder: str) -> dict[str, bytes]:
        """All files below the folder, by their paths from there."""

    def new_folder(self) -> str:
        return f"{self.root}/{uuid.uuid4().hex[:12]}"

    def upload(self, local: Path, folder: str) -> None:
        for file in sorted(local.rglob("*")):
            if file.is_file():
                self.put(f"{folder}/{file.relative_to(local)}", file.read_bytes())

    def download(self, folder: str, local: Path) -> Path:
        for path, content in self.files(folder).items():
            (local / path).parent.mkdir(parents=True, exist_ok=True)
            (local / path).write_bytes(content)
        return local


class CopyIO(PyArrowFileIO):
    """Has pyiceberg find the files of a remote folder in a copy of it."""

    def new_input(self, location: str) -> PyArrowFile:
        return super().new_input(location.replace(self.properties["folder"], self.properties["copy"]))


def iceberg_rows(table: Path, folder: str, copy: Path) -> Rows:
    """The rows of a local Iceberg table that names files in `folder`, which was downloaded to `copy`."""
    properties = {"py-io-impl": f"{__name__}.CopyIO", "folder": folder, "copy": str(copy)}
    return rows_of(StaticTable.from_metadata(str(table), properties).scan().to_arrow())
