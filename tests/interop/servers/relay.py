"""A TCP relay in front of a server on loopback, which can be down, hold a request back, or lose a reply."""

import contextlib
import socket
import socketserver
import threading
from collections.abc import Iterator

WAIT_SECONDS = 300


class Trap:
    """Catches the first request that holds `marker`."""

    def __init__(self, marker: bytes, loses_reply: bool) -> None:
        self.marker, self.loses_reply = marker, loses_reply
        self.sprung, self._released = threading.Event(), threading.Event()

    def wait(self) -> None:
        assert self.sprung.wait(WAIT_SECONDS), f"no request held {self.marker!r}"

    def release(self) -> None:
        self._released.set()

    def catches(self, request: bytes) -> bool:
        if self.sprung.is_set() or self.marker not in request:
            return False
        self.sprung.set()
        if not self.loses_reply:
            self._released.wait(WAIT_SECONDS)
        return True


class Relay(socketserver.ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 128

    def __init__(self, upstream: int) -> None:
        super().__init__(("127.0.0.1", 0), _Connection)
        self.upstream, self.port = upstream, self.server_address[1]
        self.is_down = False
        self.turn: threading.Lock | None = None  # with one, the server gets one request at a time
        self.trap = Trap(b"", False)
        self.trap.sprung.set()

    def hold(self, marker: bytes) -> Trap:
        self.trap = Trap(marker, loses_reply=False)
        return self.trap

    def lose_reply(self, marker: bytes) -> Trap:
        self.trap = Trap(marker, loses_reply=True)
        return self.trap


class _Connection(socketserver.BaseRequestHandler):
    server: Relay
    loses_reply = has_turn = False

    def handle(self) -> None:
        if self.server.is_down:
            return
        with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", self.server.upstream)) as upstream:
            for end in (upstream, self.request):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            threading.Thread(target=self._pass_replies, args=(upstream,), daemon=True).start()
            while request := self.request.recv(1 << 16):
                trap = self.server.trap
                self.loses_reply |= trap.catches(request) and trap.loses_reply
                if self.server.turn and not self.has_turn:
                    self.has_turn = self.server.turn.acquire()
                upstream.sendall(request)
            upstream.shutdown(socket.SHUT_RDWR)

    def _pass_replies(self, upstream: socket.socket) -> None:
        with contextlib.suppress(OSError):
            while (reply := upstream.recv(1 << 16)) and not self.loses_reply:
                self._end_turn()
                self.request.sendall(reply)
            self.request.shutdown(socket.SHUT_RDWR)
        self._end_turn()

    def _end_turn(self) -> None:
        if self.server.turn and self.has_turn:
            self.has_turn = False
            self.server.turn.release()


@contextlib.contextmanager
def relaying(upstream: int) -> Iterator[Relay]:
    with Relay(upstream) as relay:
        threading.Thread(target=relay.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield relay
        finally:
            relay.trap.release()
            relay.shutdown()
