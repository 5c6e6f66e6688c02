"""fake-gcs-server, with one bucket. It checks no credentials."""

import contextlib
import json
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import quote, urlencode

from .process import answers, free_port, installed, running
from .store import Store, key_of, send

BUCKET = "tables"


class Gcs(Store):
    def __init__(self, url: str) -> None:
        self.url = url
        self.root = f"gs://{BUCKET}"
        self.options = {"google_base_url": url, "google_bearer_token": "made-up-token-4711"}

    def put(self, location: str, content: bytes) -> None:
        query = urlencode({"uploadType": "media", "name": key_of(location)})
        send("POST", f"{self.url}/upload/storage/v1/b/{BUCKET}/o?{query}", content)

    def files(self, folder: str) -> dict[str, bytes]:
        objects, prefix = f"{self.url}/storage/v1/b/{BUCKET}/o", key_of(folder) + "/"
        page = json.loads(send("GET", f"{objects}?{urlencode({'prefix': prefix})}"))
        assert "nextPageToken" not in page
        return {
            key.removeprefix(prefix): send("GET", f"{objects}/{quote(key, safe='')}?alt=media")
            for key in (item["name"] for item in page.get("items", []))
            if not key.endswith("/")
        }


@contextlib.contextmanager
def run_gcs(folder: Path) -> Iterator[Gcs]:
    port = free_port()
    flags = ["-scheme=http", "-host=127.0.0.1", f"-port={port}", "-backend=memory", "-log-level=error"]
    with running([installed("gcs") / "fake-gcs-server", *flags], folder, lambda: answers(port, "/storage/v1/b")):
        gcs = Gcs(f"http://127.0.0.1:{port}")
        send("POST", f"{gcs.url}/storage/v1/b", json.dumps({"name": BUCKET}).encode())
        yield gcs
