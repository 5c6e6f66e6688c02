"""Continuous mode."""

import json
import re
import signal
import time
from pathlib import Path

import pytest

from support.program import SANITIZER_OPTIONS, SUCCESS, USAGE, finish
from support.readers import read, rows_of
from support.tables import append_delta, sample, write_config

PATIENCE_SECONDS = 60


class Service:
    """A running xt-sync whose output goes to files."""

    def __init__(self, sync, folder, arguments, env):
        self.stdout, self.stderr = folder / "stdout", folder / "stderr"
        with self.stdout.open("w") as stdout, self.stderr.open("w") as stderr:
            self.process = sync.start(*arguments, stdout=stdout, stderr=stderr, env=env)

    def wait_for(self, stream, text, count=1):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while stream.read_text().count(text) < count:
            assert self.process.poll() is None, self.stderr.read_text()
            assert time.monotonic() < deadline, f"no {text!r} in {stream.read_text()!r}"
            time.sleep(0.02)

    def stop(self, number=signal.SIGTERM):
        self.process.send_signal(number)
        finish(self.process, status=0)


@pytest.fixture
def serve(sync, tmp_path):
    services = []

    def start(*arguments, env=None):
        services.append(Service(sync, tmp_path, arguments, env))
        return services[-1]

    yield start
    for service in services:
        service.process.kill()
        service.process.wait()


def test_it_follows_a_table_and_is_silent_between_commits(serve, delta):
    service = serve("--basepath", delta, "--targets", "ICEBERG", "-m", "-t", 0.02)
    service.wait_for(service.stdout, SUCCESS)
    time.sleep(0.3)
    append_delta(delta, sample(10, 12), ["city"])
    service.wait_for(service.stdout, SUCCESS, 2)
    service.stop()
    assert service.stdout.read_text() == 2 * f"{SUCCESS}ICEBERG\n"
    assert "error" not in service.stderr.read_text()
    assert read("ICEBERG", delta) == rows_of(sample(0, 12))


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_it_starts_at_once_and_a_signal_ends_the_wait(serve, delta, tmp_path, number):
    config = write_config(tmp_path, [{"tableBasePath": delta}], targetFormats="ICEBERG")
    service = serve("--datasetConfig", config, "--continuousMode", "--continuousModeInterval", 3600, "--json")
    service.wait_for(service.stdout, "\n")
    service.stop(number)
    assert json.loads(service.stdout.read_text())["status"] == "synced"


def test_the_file_is_read_again_and_a_mistake_in_it_stops_nothing(serve, delta, people, tmp_path):
    config = write_config(tmp_path, [{"tableBasePath": delta}], targetFormats="ICEBERG")
    service = serve("-d", config, "-m", "-t", 0.02)
    service.wait_for(service.stdout, SUCCESS)

    write_config(tmp_path, [{"tableBasPath": people}], targetFormats="ICEBERG")
    service.wait_for(service.stderr, "did you mean")
    append_delta(delta, sample(10, 12), ["city"])
    service.wait_for(service.stdout, SUCCESS, 2)

    write_config(tmp_path, [{"tableBasePath": people}], targetFormats="DELTA")
    service.wait_for(service.stdout, SUCCESS + "DELTA")
    time.sleep(0.3)
    append_delta(delta, sample(12, 14), ["city"])
    time.sleep(0.3)
    service.stop()
    assert service.stderr.read_text().count("error:") == 1
    assert read("ICEBERG", delta) == rows_of(sample(0, 12))


def test_a_mistake_at_the_start_ends_the_run(sync, tmp_path):
    sync.run("-d", write_config(tmp_path, []), "-m", status=USAGE)


def test_a_failing_table_backs_off_alone_and_recovers(serve, delta, tmp_path):
    late = tmp_path / "late"
    config = write_config(tmp_path, [{"tableBasePath": late}, {"tableBasePath": delta}], targetFormats="ICEBERG")
    service = serve("-d", config, "-m", "-t", 0.05, "--threads", 1)
    service.wait_for(service.stderr, "trying again", 4)
    append_delta(delta, sample(10, 12), ["city"])
    service.wait_for(service.stdout, f"{delta}:", 2)

    append_delta(late, sample(0, 3))
    service.wait_for(service.stdout, f"{late}:")
    service.stop()
    assert re.findall(r"trying again in (\S+) s", service.stderr.read_text())[:4] == ["0.1", "0.2", "0.4", "0.8"]
    assert read("ICEBERG", late) == rows_of(sample(0, 3))


def test_memory_and_descriptors_stay_flat(serve, delta, people, tmp_path):
    config = write_config(tmp_path, [{"tableBasePath": delta}, {"tableBasePath": people}], targetFormats="ICEBERG")
    # AddressSanitizer holds freed memory back, and keeps each allocation's stack, unless it is told not to.
    options = SANITIZER_OPTIONS["ASAN_OPTIONS"] + ":quarantine_size_mb=0:malloc_context_size=0"
    service = serve("-d", config, "-m", "-t", 0.002, env={"ASAN_OPTIONS": options})
    proc = Path(f"/proc/{service.process.pid}")

    def figure(file, name):
        return int(re.search(rf"{name}:\s+(\d+)", (proc / file).read_text())[1])

    def resident_kb_after(reads):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while figure("io", "syscr") < reads:
            assert time.monotonic() < deadline
            time.sleep(0.05)
        return figure("status", "RssAnon")

    warm = resident_kb_after(5_000)
    assert resident_kb_after(20_000) - warm < 2048
    assert len(list((proc / "fd").iterdir())) < 30
    service.stop()
