"""A bucket in memory that speaks enough S3 for a sync: for answers and delays that a real server does not give."""

import bisect
import hashlib
import threading
import time
from dataclasses import dataclass, field
from email.utils import formatdate
from pathlib import Path
from urllib.parse import unquote
from xml.sax.saxutils import escape

from .mock import Reply, Request

PAGE = 1000


def refusal(status: int, code: str, message: str = "", headers: dict[str, str] | None = None) -> Reply:
    body = f"<Error><Code>{code}</Code><Message>{escape(message)}</Message></Error>"
    return Reply(status, body.encode(), headers or {})


@dataclass(frozen=True)
class Object:
    content: bytes
    etag: str
    time: float = field(default_factory=time.time)


class Bucket:
    """An answer for `serving`, by path-style requests. It takes any bucket's name and any signature."""

    def __init__(self) -> None:
        self.objects: dict[str, Object] = {}
        self._keys: list[str] = []
        self.uploads: dict[str, dict[int, bytes]] = {}
        self._lock = threading.RLock()

    def put(self, key: str, content: bytes) -> None:
        with self._lock:
            if key not in self.objects:
                bisect.insort(self._keys, key)
            self.objects[key] = Object(content, f'"{hashlib.sha1(content).hexdigest()}"')

    def delete(self, key: str) -> None:
        with self._lock:
            if self.objects.pop(key, None):
                self._keys.remove(key)

    def upload(self, local: Path, folder: str) -> None:
        for file in local.rglob("*"):
            if file.is_file():
                self.put(f"{folder}/{file.relative_to(local)}", file.read_bytes())

    def __call__(self, request: Request) -> Reply:
        key = unquote(request.path).removeprefix("/").partition("/")[2]
        with self._lock:
            if not key:
                return self._list(request.query)
            if request.method in ("GET", "HEAD"):
                return self._get(key, request.headers.get("range"))
            if request.method == "DELETE":
                return self._delete(key, request.query.get("uploadId"))
            return self._write(key, request)

    def _get(self, key: str, wanted: str | None) -> Reply:
        if key not in self.objects:
            return refusal(404, "NoSuchKey")
        found = self.objects[key]
        size, headers = len(found.content), {"etag": found.etag, "last-modified": formatdate(found.time, usegmt=True)}
        if not wanted or not size:
            return Reply(200, found.content, headers)
        first, last = wanted.removeprefix("bytes=").split("-")
        start, stop = (int(first), min(int(last) + 1, size)) if first else (max(size - int(last), 0), size)
        if start >= size:
            return refusal(416, "InvalidRange")
        return Reply(206, found.content[start:stop], headers | {"content-range": f"bytes {start}-{stop - 1}/{size}"})

    def _delete(self, key: str, upload: str | None) -> Reply:
        if upload:
            self.uploads.pop(upload, None)
        else:
            self.delete(key)
        return Reply(204)

    def _write(self, key: str, request: Request) -> Reply:
        query = request.query
        if "uploads" in query:
            self.uploads[upload := str(time.monotonic_ns())] = {}
            return Reply(
                200,
                f"<InitiateMultipartUploadResult><UploadId>{upload}</UploadId></InitiateMultipartUploadResult>".encode(),
            )
        if "partNumber" in query:
            self.uploads[query["uploadId"]][int(query["partNumber"])] = request.body
            return Reply(200, headers={"etag": '"part"'})
        if "if-none-match" in request.headers and key in self.objects:
            return refusal(412, "PreconditionFailed")
        if "uploadId" in query:
            self.put(key, b"".join(part for _, part in sorted(self.uploads.pop(query["uploadId"]).items())))
            return Reply(200, b"<CompleteMultipartUploadResult/>")
        self.put(key, request.body)
        return Reply()

    def _list(self, query: dict[str, str]) -> Reply:
        prefix, items = query["prefix"], list[str]()
        after = query.get("continuation-token", query.get("start-after", ""))
        at = max(bisect.bisect_left(self._keys, prefix), bisect.bisect_right(self._keys, after))
        while at < len(self._keys) and (key := self._keys[at]).startswith(prefix):
            if len(items) == int(query.get("max-keys", PAGE)):
                token = escape(self._keys[at - 1])
                items.append(f"<IsTruncated>true</IsTruncated><NextContinuationToken>{token}</NextContinuationToken>")
                break
            name, slash, _ = key.removeprefix(prefix).partition("/")
            if slash and "delimiter" in query:
                items.append(f"<CommonPrefixes><Prefix>{escape(prefix + name)}/</Prefix></CommonPrefixes>")
                at = bisect.bisect_left(self._keys, f"{prefix}{name}0")
                continue
            found = self.objects[key]
            modified = time.strftime("%Y-%m-%dT%H:%M:%S.000Z", time.gmtime(found.time))
            items.append(
                f"<Contents><Key>{escape(key)}</Key><Size>{len(found.content)}</Size><ETag>{found.etag}</ETag>"
                f"<LastModified>{modified}</LastModified></Contents>"
            )
            at += 1
        return Reply(200, f"<ListBucketResult>{''.join(items)}</ListBucketResult>".encode())


def environment(url: str) -> dict[str, str]:
    """What leads xt-sync to a mock."""
    return {"AWS_ENDPOINT_URL": url, "AWS_ACCESS_KEY_ID": "made-up-key", "AWS_SECRET_ACCESS_KEY": "made-up-secret"}
