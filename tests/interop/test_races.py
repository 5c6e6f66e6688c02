"""Real processes that are killed, or that run at once: no commit is lost or doubled."""

import random
import re
import time
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest

from support.program import finish
from support.readers import rows_of
from support.tables import append_delta, append_iceberg, sample
from support.targets import commit_count, target_rows, unsettled_markers

SOURCES = {"DELTA": (append_delta, ["ICEBERG", "HUDI"]), "ICEBERG": (append_iceberg, ["DELTA", "HUDI"])}
KILLS = 30
RACERS = 8
RACE_COMMITS = 15


def assert_mirrored(sync, table, targets, commits):
    for target in targets:
        assert target_rows(sync, target, table) == rows_of(sample(0, commits)), target
        assert commit_count(target, table) == commits, target
    assert not unsettled_markers(table)


@pytest.mark.parametrize("source", SOURCES)
def test_kill_at_random_moments(sync, tmp_path, tally, source):
    append, targets = SOURCES[source]
    table, chance = tmp_path / "t", random.Random(source)
    arguments = ("--basepath", table, "--sourceformat", source, "--targets", ",".join(targets))
    killed = 0
    for commits in range(1, KILLS + 1):
        append(table, sample(commits - 1, commits), ["city"])
        if commits % 10 == 1:
            start = time.perf_counter()
            sync.run(*arguments)
            if commits == 1:
                duration = time.perf_counter() - start
            continue
        process = sync.start(*arguments)
        time.sleep(chance.uniform(0.2, 1.1) * duration)
        process.kill()
        process.communicate()
        killed += process.returncode < 0
        for target in targets:
            rows = target_rows(sync, target, table)
            assert rows == rows_of(sample(0, len(rows))), f"{target} after kill {commits}"
    sync.run(*arguments)
    assert_mirrored(sync, table, targets, KILLS)
    assert killed
    tally["processes killed"] += killed


@pytest.mark.parametrize("source", SOURCES)
def test_eight_syncs_race_beside_a_writer(sync, tmp_path, tally, source):
    append, targets = SOURCES[source]
    table, written = tmp_path / "t", Event()
    arguments = ("--basepath", table, "--sourceformat", source, "--targets", ",".join(targets))

    def race():
        runs = 0
        while True:
            last = written.is_set()
            run = finish(sync.start(*arguments), status=None)
            # pyiceberg does not write its metadata files in one step.
            assert run.status == 0 or (
                not last and re.search(r"/\d{5}-\S+\.metadata\.json: JSON is cut short", run.stderr)
            )
            runs += 1
            if last:
                return runs

    append(table, sample(0, 1), ["city"])
    for process in [sync.start(*arguments) for _ in range(RACERS)]:
        finish(process)
    with ThreadPoolExecutor(RACERS) as pool:
        racers = [pool.submit(race) for _ in range(RACERS)]
        try:
            for number in range(1, RACE_COMMITS):
                append(table, sample(number, number + 1), ["city"])
        finally:
            written.set()
        tally["racing syncs"] += RACERS + sum(racer.result() for racer in racers)
    assert_mirrored(sync, table, targets, RACE_COMMITS)
