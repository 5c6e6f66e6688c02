"""Times xt-sync, and the native engines that it is compared with."""

import json
import multiprocessing
import os
import resource
import subprocess
import tempfile
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from deltalake import DeltaTable

from support.program import SANITIZER_OPTIONS, Program
from support.readers import duckdb_connection

from .files import PARTITION_COLUMN, Table

MANY_THREADS = 64
POLL_SECONDS = 0.02

# A sanitizer's finding fails the run. Nothing is set that would slow a release.
ENVIRONMENT = os.environ | {name: SANITIZER_OPTIONS[name] for name in ("ASAN_OPTIONS", "UBSAN_OPTIONS")}


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_seconds: float
    peak_mb: float


def measure(command: Sequence[object]) -> tuple[Cost, str]:
    """Runs a command, which must succeed. Returns its output too."""
    # A child's peak memory starts at its parent's, so the small GNU time stands between this process and it.
    with tempfile.NamedTemporaryFile("r") as peak:
        cpu_before, start = _cpu_of_children(), time.perf_counter()
        timed = ["time", "-f", "%M", "-o", peak.name, *map(str, command)]
        done = subprocess.run(timed, capture_output=True, text=True, env=ENVIRONMENT)
        seconds, cpu_seconds = time.perf_counter() - start, _cpu_of_children() - cpu_before
        if done.returncode:
            raise RuntimeError(f"{command[0]} exited with status {done.returncode}: {done.stderr}{done.stdout}")
        return Cost(seconds, cpu_seconds, int(peak.read()) / 1024), done.stdout


def median_pair(first: Callable[[], Cost], second: Callable[[], Cost], tries: int) -> tuple[Cost, Cost]:
    """Runs the two in turn, so that both meet the same machine, and returns the pair with the median ratio of times."""
    pairs = [(first(), second()) for _ in range(tries)]
    return sorted(pairs, key=lambda pair: pair[0].seconds / pair[1].seconds)[tries // 2]


@dataclass(frozen=True)
class Sync:
    table: Table
    targets: str

    def command(self, *flags: str, program: str = "xt-sync") -> list[str]:
        where = ["--basepath", str(self.table.path), "--sourceformat", self.table.format, "--targets", self.targets]
        return [str(Program.built().beside(program).path), "--json", "--strict", *where, *flags]

    def next(self, added: int, removed: int = 0, *flags: str) -> Cost:
        """Runs one sync, and checks that every target gained and lost that many files."""
        cost, output = measure(self.command(*flags))
        _check_counts(output, added, removed)
        return cost

    def first(self, files: int, *flags: str, tries: int = 1) -> Cost:
        """The time of the fastest try, and the memory of the largest."""
        costs = []
        for _ in range(tries):
            self.table.drop_targets()
            os.sync()
            costs.append(self.next(files, 0, *flags))
        return replace(min(costs, key=lambda cost: cost.seconds), peak_mb=max(cost.peak_mb for cost in costs))

    def written_mb(self) -> float:
        files = (file for folder in self.table.target_folders() for file in folder.rglob("*") if file.is_file())
        return sum(file.stat().st_size for file in files) / 1e6

    def verify(self) -> Cost:
        """Has xt-verify compare the targets with the source."""
        return measure(self.command(program="xt-verify"))[0]

    def instructions(self, files: int) -> int:
        """Of a first sync on one thread, outside the kernel."""
        self.table.drop_targets()
        with tempfile.NamedTemporaryFile("r") as counts:
            counter = ["valgrind", "--tool=cachegrind", "--cache-sim=no", f"--cachegrind-out-file={counts.name}"]
            _check_counts(measure([*counter, *self.command("--threads=1")])[1], files, 0)
            return int(counts.read().rpartition("summary:")[2])

    def serial_share(self, files: int) -> float:
        """The busiest thread's part of the CPU time of a first sync with many threads.

        Parallel work is spread evenly over them, however few cores are free, but a serial stage stays on one.
        """
        self.table.drop_targets()
        nanoseconds: dict[Path, int] = {}
        cpu_before, command = _cpu_of_children(), self.command("--quiet", f"--threads={MANY_THREADS}")
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=ENVIRONMENT) as process:
            has_ended = False
            while not has_ended:
                time.sleep(POLL_SECONDS)
                has_ended = os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOHANG | os.WNOWAIT) is not None
                for thread in Path(f"/proc/{process.pid}/task").iterdir():
                    with suppress(FileNotFoundError, ProcessLookupError):
                        nanoseconds[thread] = int((thread / "schedstat").read_text().split()[0])
            _check_counts(process.communicate()[0], files, 0)
        return max(nanoseconds.values()) / 1e9 / (_cpu_of_children() - cpu_before)


def _check_counts(output: str, added: int, removed: int) -> None:
    for target in json.loads(output)["tables"][0]["targets"]:
        if (target["filesAdded"], target["filesRemoved"]) != (added, removed):
            raise RuntimeError(f"expected {added} files added and {removed} removed, but got {target}")


def _cpu_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _delta_files(table: Path) -> object:
    return DeltaTable(table).get_add_actions(flatten=True)


def _iceberg_files(table: Path) -> object:
    return duckdb_connection().execute("SELECT sum(record_count) FROM iceberg_metadata(?)", [str(table)]).fetchall()


def _footers(table: Path) -> object:
    pattern = f"{table}/{PARTITION_COLUMN}=*/*.parquet"
    return duckdb_connection().execute("SELECT max(stats_max) FROM parquet_metadata(?)", [pattern]).fetchall()


YARDSTICKS = {"DELTA": _delta_files, "ICEBERG": _iceberg_files, "HUDI": _footers, "PARQUET": _footers}


def _time_first_read(table_format: str, path: Path) -> float:
    duckdb_connection().execute(f"SET threads = {len(os.sched_getaffinity(0))}")
    duckdb_connection().execute("SELECT ?", [""]).fetchall()  # the first parameter makes it import modules
    start = time.perf_counter()
    YARDSTICKS[table_format](path)
    return time.perf_counter() - start


def time_yardstick(table: Table) -> float:
    """Seconds that a native engine, already started and on all cores, takes to read the metadata: the best of two.

    Each is in a new process, as a sync is. A second read in one process can take half the time.
    """
    times = []
    for _ in range(2):
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
            times.append(process.submit(_time_first_read, table.format, table.path).result())
    return min(times)
