"""Damages each metadata file of a table in turn, syncs, and judges the outcome."""

import json
import os
import random
import shutil
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from .damage import Damage, damages, is_invisible, leaves_whole_actions
from .program import DONE, Program, Run
from .tables import METADATA_FOLDERS

DENSITY = int(os.environ.get("XT_DAMAGE", "1"))
SEED = os.environ.get("XT_DAMAGE_SEED", "1")
PARQUET_TAIL_BYTES = 8


def _put(file: Path, content: bytes) -> None:
    """As a new file, since the old one has a second name in the kept copy."""
    file.unlink()
    file.write_bytes(content)


def _footer_start(file: Path) -> int:
    content = file.read_bytes()
    return len(content) - PARQUET_TAIL_BYTES - int.from_bytes(content[-PARQUET_TAIL_BYTES:-4], "little")


class Sweep:
    """One table and one target. Each of the two sweeps leaves the target synced, and adds what it saw to `faults`."""

    def __init__(self, sync: Program, table: Path, source: str, target: str, tally: Counter[str]) -> None:
        self.sync, self.table, self.source, self.target, self.tally = sync, table, source, target, tally
        self.faults: list[str] = []
        self._chance = random.Random(f"{SEED} {source} {target}")
        self._kept = table.with_name(table.name + ".kept")
        self._right: Any = None

    def damage_the_source(self) -> None:
        for damage, original in self._each([file for file in self._files() if self._is_sources(file)]):
            run = self._sync()
            invisible = is_invisible(damage, original, self.source == "PARQUET")
            if run.status != DONE:
                self._judge_failure(damage, original, run, invisible)
            elif self._listing() == self._right:
                self._count("right result")
            elif invisible:
                self._count("valid file that says something else")
            else:
                self.faults.append(f"{damage}: it was committed from")

    def damage_the_target(self) -> None:
        for damage, original in self._each([file for file in self._files() if self._is_targets(file)]):
            run = self._sync()
            invisible = is_invisible(damage, original)
            if run.status != DONE:
                self._judge_failure(damage, original, run, invisible)
            elif self._listing() == self._right:
                self._count("right result")
            else:
                self._judge_wrong_target(damage, original, invisible)

    def _judge_failure(self, damage: Damage, original: bytes, run: Run, invisible: bool) -> None:
        """A valid file may be blamed for what it points to. Of a .crc file, the message names both."""
        if not run.errors:
            self.faults.append(f"{damage}: status {run.status} with no message")
        elif any(target["commits"] for target in run.table["targets"]) and not invisible:
            self.faults.append(f"{damage}: a commit, and then {run.errors}")
        elif damage.file.name in run.errors[0]:
            self._count("error that names the file")
        elif invisible:
            self._count("error about what a valid file says")
        elif leaves_whole_actions(damage, original) and str(damage.file.parent) in run.errors[0]:
            self._count("error that names the log")
        else:
            self.faults.append(f"{damage}: the file is not named in {run.errors}")

    def _judge_wrong_target(self, damage: Damage, original: bytes, invisible: bool) -> None:
        """A small commit does not read all of its target, so a flipped byte may stay where it was."""
        if invisible:
            self._count("valid file that says something else")
        else:
            with self._mended(damage, original):
                has_spread = self._listing() != self._right
            if damage.is_cut or has_spread:
                self.faults.append(f"{damage}: {'it was committed from' if has_spread else 'it was not noticed'}")
            self._count("flip in a target's file that the commit did not use")
        run = self._sync("--mode", "full", "--force")
        if self._listing() != self._right and (run.status == DONE or not run.errors or not invisible):
            self.faults.append(f"{damage}: a forced full sync does not mend it: {run.errors}")

    @contextmanager
    def _mended(self, damage: Damage, original: bytes) -> Iterator[None]:
        if not damage.file.exists():
            yield
            return
        content = damage.file.read_bytes()
        _put(damage.file, original)
        yield
        _put(damage.file, content)

    def _each(self, files: Sequence[Path]) -> Iterator[tuple[Damage, bytes]]:
        assert files
        planned = [
            damage
            for file in files
            for damage in damages(
                file,
                self._chance,
                DENSITY,
                _footer_start(file) if self.source == "PARQUET" and self._is_sources(file) else 0,
            )
        ]
        shutil.copytree(self.table, self._kept, copy_function=os.link)
        assert self._sync().status == DONE
        self._right = self._listing()
        assert self._right
        for damage in planned:
            self._restore()
            original = damage.file.read_bytes()
            _put(damage.file, damage.applied_to(original))
            yield damage, original
        self._restore()
        shutil.rmtree(self._kept)
        assert self._sync().status == DONE

    def _restore(self) -> None:
        shutil.rmtree(self.table)
        shutil.copytree(self._kept, self.table, copy_function=os.link)

    def _sync(self, *flags: str) -> Run:
        return self.sync(self.table, self.target, "--sourceformat", self.source, *flags, status=None)

    def _listing(self) -> Any:
        """The target's columns, and its files with their partitions, deletes and statistics; None if it is broken."""
        inspect = self.sync.beside("xt-inspect")
        where = (self.table, "--format", self.target, "--json")
        files = inspect.run("files", *where, "--with-stats", status=None)
        schema = inspect.run("schema", *where, status=None) if files.status == DONE else files
        if schema.status != DONE:
            return None
        columns = [(column["path"], column["type"], column["required"]) for column in schema.records]
        return columns, sorted(json.dumps(file | {"modified": None}) for file in files.records)

    def _files(self) -> list[Path]:
        """In an order that does not depend on their random names, so that a seed means the same in each run."""
        files = [file for file in self.table.rglob("*") if file.is_file()]
        return sorted(files, key=lambda file: (file.parent, file.stat().st_mtime_ns, file.name))

    def _is_targets(self, file: Path) -> bool:
        """The rows from Hudi's logs are data."""
        top = file.relative_to(self.table).parts[0]
        return top in (METADATA_FOLDERS[self.target], "_xtkit") and not (
            self.source == "HUDI" and file.suffix == ".parquet"
        )

    def _is_sources(self, file: Path) -> bool:
        top = file.relative_to(self.table).parts[0]
        if top in (METADATA_FOLDERS[self.target], "_xtkit"):
            return False
        if file.name.startswith(".") and file.suffix == ".crc":
            return DENSITY > 1 and self.source != "PARQUET" and self._is_sources(file.with_name(file.name[1:-4]))
        if self.source == "PARQUET":
            return file.suffix == ".parquet"
        return file.suffix != ".parquet" or top in ("_delta_log", ".hoodie") or file.name.endswith("-deletes.parquet")

    def _count(self, outcome: str) -> None:
        self.tally[f"damaged metadata, {outcome}"] += 1
