"""An HTTP server in this process, whose answers come from a function."""

import contextlib
import json
import socketserver
import ssl
import subprocess
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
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


class _Server(socketserver.ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 1024
    answer: Answer
    requests: list[Request]


class _Handler(socketserver.StreamRequestHandler):
    """Parses by hand, since http.server would be the slowest part of the benchmark."""

    disable_nagle_algorithm = True
    server: _Server

    def handle(self) -> None:
        with contextlib.suppress(ConnectionError, ssl.SSLError):  # a client may go away at any time
            while (request := self._receive()) and self._send(request, self.server.answer(request)):
                pass

    def _receive(self) -> Request | None:
        lines = list(iter(lambda: self.rfile.readline().decode("latin-1").strip(), ""))
        if not lines or len(words := lines[0].split(" ")) != 3:
            return None
        headers = {name.lower(): value.strip() for name, _, value in (line.partition(":") for line in lines[1:])}
        if headers.get("expect", "").lower() == "100-continue":
            self.wfile.write(b"HTTP/1.1 100 -\r\n\r\n")
        length = int(headers.get("content-length", 0))
        request = Request(words[0], words[1], headers, self.rfile.read(length))
        self.server.requests.append(request)
        return request if len(request.body) == length else None

    def _send(self, request: Request, reply: Reply | None) -> bool:
        """Returns whether the connection stays open."""
        if reply is None:
            return False
        fields = {"content-length": str(len(reply.body))} | reply.headers
        lines = [f"HTTP/1.1 {reply.status} -", *(f"{name}: {value}" for name, value in fields.items()), "", ""]
        head, body = "\r\n".join(lines).encode("latin-1"), b"" if request.method == "HEAD" else reply.body
        if reply.cut_short:
            self.wfile.write(head + body[: len(body) // 2] if body else head[:7])
            return False
        self.wfile.write(head + body)
        return request.headers.get("connection", "").lower() != "close"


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
            yield Mock(f"{'https' if tls else 'http'}://127.0.0.1:{server.server_address[1]}", server.requests)
        finally:
            server.shutdown()
            thread.join()


def make_authority(folder: Path) -> tuple[str, ssl.SSLContext]:
    """The file of a private authority, and a server's context with a certificate of it for 127.0.0.1."""
    make = ["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-days", "2"]
    for more in (
        "-subj /CN=made-up -keyout ca.key -out ca.pem",
        "-subj /CN=server -keyout key.pem -out cert.pem -CA ca.pem -CAkey ca.key -addext subjectAltName=IP:127.0.0.1",
    ):
        subprocess.run([*make, *more.split()], cwd=folder, check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(folder / "cert.pem", folder / "key.pem")
    return str(folder / "ca.pem"), context
