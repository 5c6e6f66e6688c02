"""Azurite, with one container. It checks shared keys and SAS, and has no hierarchical accounts."""

import base64
import contextlib
import hmac
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import quote, urlencode
from xml.etree import ElementTree

from .process import free_port, installed, listens, running
from .store import Store, key_of, send

ACCOUNT, CONTAINER = "testacct", "tables"
HOST = f"{ACCOUNT}.dfs.core.windows.net"
KEY = base64.b64encode(b"made-up-secret-4711").decode()


def account_sas(permissions: str = "rwdlc") -> str:
    fields = {"sp": permissions, "ss": "b", "srt": "sco", "se": "2100-01-01T00:00:00Z", "sv": "2019-12-12"}
    text = f"{ACCOUNT}\n{permissions}\nb\nsco\n\n{fields['se']}\n\n\n{fields['sv']}\n"
    signature = hmac.digest(base64.b64decode(KEY), text.encode(), "sha256")
    return urlencode(fields | {"sig": base64.b64encode(signature).decode()})


class Azurite(Store):
    def __init__(self, url: str) -> None:
        self.url = url
        self.endpoint = f"{url}/{ACCOUNT}"
        self.root = f"abfss://{CONTAINER}@{HOST}"
        self.options = {"azure_endpoint": self.endpoint, "azure_storage_account_key": KEY}

    def _blob(self, key: str) -> str:
        return f"{self.endpoint}/{CONTAINER}/{quote(key)}?{account_sas()}"

    def put(self, location: str, content: bytes) -> None:
        send("PUT", self._blob(key_of(location)), content, {"x-ms-blob-type": "BlockBlob"})

    def mark_folder(self, location: str) -> None:
        """Writes the entry that a hierarchical account has for a directory."""
        send(
            "PUT", self._blob(key_of(location)), b"", {"x-ms-blob-type": "BlockBlob", "x-ms-meta-hdi_isfolder": "true"}
        )

    def files(self, folder: str) -> dict[str, bytes]:
        prefix = key_of(folder) + "/"
        query = urlencode({"restype": "container", "comp": "list", "include": "metadata", "prefix": prefix})
        page = ElementTree.fromstring(send("GET", f"{self.endpoint}/{CONTAINER}?{query}&{account_sas()}"))
        assert not page.findtext("NextMarker")
        keys = [blob.findtext("Name", "") for blob in page.iter("Blob") if blob.find("Metadata/*") is None]
        return {key.removeprefix(prefix): send("GET", self._blob(key)) for key in keys}


@contextlib.contextmanager
def run_azurite(folder: Path) -> Iterator[Azurite]:
    port, home = free_port(), installed("azurite")
    command = [home / "node", home / "node_modules/.bin/azurite-blob", "--blobHost", "127.0.0.1", "--blobPort", port]
    flags = ["--inMemoryPersistence", "--disableTelemetry", "--silent"]
    with running([*command, *flags], folder, lambda: listens(port), {"AZURITE_ACCOUNTS": f"{ACCOUNT}:{KEY}"}):
        azurite = Azurite(f"http://127.0.0.1:{port}")
        send("PUT", f"{azurite.endpoint}/{CONTAINER}?restype=container&{account_sas()}", b"")
        yield azurite
