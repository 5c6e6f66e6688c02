"""An HTTP server in this process, whose answers come from a function."""

import contextlib
import json
import ssl
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import parse_qsl, urlsplit


@dataclass(frozen=True)
class Request:
    method: str
    target: str  # as it was sent
    headers: dict[str, str]  # by names in lower case
    body: bytes

    @property
    def path(self) -> str:
        return urlsplit(self.target).path

    @property
    def query(self) -> dict[str, str]:
        return dict(parse_qsl(urlsplit(self.target).query, keep_blank_values=True))

    @property
    def form(self) -> dict[str, str]:
        return dict(parse_qsl(self.body.decode()))


@dataclass(frozen=True)
class Reply:
    status: int = 200
    body: bytes = b""
    headers: dict[str, str] = field(default_factory=dict)
    cut_short: bool = False  # the connection closes in the middle of it

    @staticmethod
    def of_json(document: object, status: int = 200) -> "Reply":
        return Reply(status, json.dumps(document).encode(), {"content-type": "application/json"})


# None closes the connection without a reply.
Answer = Callable[[Request], Reply | None]


@dataclass(frozen=True)
class Mock:
    url: str
    requests: list[Request]


class _Server(ThreadingHTTPServer):
    request_queue_size = 1024
    answer: Answer
    requests: list[Request]


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: _Server

    def handle(self) -> None:
        with contextlib.suppress(ConnectionError, ssl.SSLError):  # a client may go away at any time
            super().handle()

    def _serve(self) -> None:
        headers = {name.lower(): value for name, value in self.headers.items()}
        length = int(headers.get("content-length", 0))
        request = Request(self.command, self.path, headers, self.rfile.read(length))
        self.server.requests.append(request)
        reply = self.server.answer(request) if len(request.body) == length else None
        if reply is None or reply.cut_short:
            self.close_connection = True
        if reply is not None:
            fields = {"content-length": str(len(reply.body))} | reply.headers
            lines = [f"HTTP/1.1 {reply.status} -", *(f"{name}: {value}" for name, value in fields.items()), "", ""]
            head, body = "\r\n".join(lines).encode("latin-1"), b"" if self.command == "HEAD" else reply.body
            if reply.cut_short:
                self.wfile.write(head + body[: len(body) // 2] if body else head[:7])
            else:
                self.wfile.write(head + body)

    do_GET = do_HEAD = do_PUT = do_POST = do_PATCH = do_DELETE = do_CONNECT = _serve

    def log_message(self, format: str, *args: Any) -> None:
        pass


@contextlib.contextmanager
def serving(answer: Answer, tls: ssl.SSLContext | None = None) -> Iterator[Mock]:
    """Serves on a free port of loopback, with a thread for each connection."""
    with _Server(("127.0.0.1", 0), _Handler) as server:
        server.answer, server.requests = answer, []
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True, do_handshake_on_connect=False)
        thread = threading.Thread(target=server.serve_forever, args=(0.02,))
        thread.start()
        try:
            yield Mock(f"{'https' if tls else 'http'}://127.0.0.1:{server.server_port}", server.requests)
        finally:
            server.shutdown()
            thread.join()
