"""A mock in front of a store's server. It hands out tokens and checks them, as the emulators cannot."""

import threading
import time
import uuid
from collections.abc import Callable, Mapping
from pathlib import Path

from support.program import DONE, FAILED, Program, Run

from .mock import Reply, Request
from .proxy import forward
from .store import Store, hadoop_file

# Every secret of these tests holds this word.
SECRET = "s3cr3t"


class Guard:
    """An answer for `serving`. A subclass adds the services that issue tokens."""

    url: str
    requests: list[Request]

    def __init__(self, sync: Program, store: Store, source: Path) -> None:
        self.store, self.table, self.home = store, store.new_folder(), source.parent
        self.lifetime = 3600  # as it is announced
        self.rounding = 0.0  # what the last token got beyond that, where its end is told in whole seconds
        self.issued = {f"{SECRET}-given"}  # the valid tokens
        self.used: list[str] = []  # whose token each admitted request had
        self.refusals = 0
        # May give a reply in the server's place, or False for none at all.
        self.intercept: Callable[[Request], Reply | bool | None] = lambda request: None
        self._sync, self._lock = sync, threading.Lock()
        store.upload(source, self.table)

    def issue(self, owner: str) -> str:
        with self._lock:
            token = f"{SECRET}-{owner}.{uuid.uuid4().hex}"
            self.issued.add(token)
        return token

    def owner_of(self, token: str) -> str | None:
        """Who got the token, if it is still valid."""
        is_valid = (token := token.removeprefix("Bearer ")) in self.issued
        return token.removeprefix(f"{SECRET}-").partition(".")[0] if is_valid else None

    def pass_on(self, request: Request, server: str, owner: str) -> Reply | None:
        self.used.append(owner)
        reply = self.intercept(request)
        return forward(request, server) if reply is None else reply if isinstance(reply, Reply) else None

    def file(self, name: str, text: str) -> str:
        (self.home / name).parent.mkdir(exist_ok=True)
        (self.home / name).write_text(text)
        return str(self.home / name)

    def defaults(self) -> tuple[dict[str, str], dict[str, str]]:
        """The options and the environment that lead every run to this mock."""
        raise NotImplementedError

    def sync(
        self, options: Mapping[str, str] | None = None, env: Mapping[str, str] | None = None, status: int = DONE
    ) -> Run:
        """In the values, URL stands for this mock and HOME for the test's folder."""

        def filled(values: Mapping[str, str]) -> dict[str, str]:
            return {key: text.replace("URL", self.url).replace("HOME", str(self.home)) for key, text in values.items()}

        usual_options, usual_env = self.defaults()
        flags = hadoop_file(self.home, filled({**usual_options, **(options or {})}))
        run = self._sync(
            self.table, "ICEBERG", "--verbose", *flags, env=filled({**usual_env, **(env or {})}), status=status
        )
        assert SECRET not in run.stdout + run.stderr
        if status == DONE:
            files = self.store.files(f"{self.table}/metadata")
            assert "v1.metadata.json" in files and not any(SECRET.encode() in content for content in files.values())
        return run

    def error(
        self, options: Mapping[str, str] | None = None, env: Mapping[str, str] | None = None, status: int = FAILED
    ) -> str:
        return "\n".join(self.sync(options, env, status).errors)

    def assert_renews(self, options: Mapping[str, str], env: Mapping[str, str]) -> None:
        """A token is replaced when half of its short life is over, and when the server no longer takes it."""

        def age(request: Request) -> None:
            if len(self.used) == 1:
                time.sleep(0.6 * (self.lifetime + self.rounding))
                self.lifetime = 3600

        self.lifetime, self.intercept = 1, age
        self.sync(options, env)
        assert self.refusals == 0 and sum(self.owner_of(token) == self.used[0] for token in self.issued) >= 2

        self.used = []
        self.intercept = lambda request: self.issued.clear() if len(self.used) == 1 else None
        self.sync(options, env)
        assert self.refusals > 0
