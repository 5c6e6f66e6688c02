"""xt-sync as a process: its streams, a terminal, and signals."""

import contextlib
import os
import pty
import signal

import pytest

from support.program import FAILED, SUCCESS, finish
from support.readers import read, rows_of
from support.tables import sample, write_config


@pytest.mark.parametrize("flags", [[], ["--json"], ["--help"]])
@pytest.mark.parametrize("redirection", [">&-", ">/dev/full"])
def test_a_closed_or_full_standard_output_is_an_error(sync, delta, redirection, flags):
    redirected = sync.through("sh", "-c", f'exec "$@" {redirection}', "sh")
    (message,) = redirected.run("--basepath", delta, "--targets", "ICEBERG", *flags, status=FAILED).errors
    assert message.startswith("cannot write to standard output")


@pytest.mark.parametrize("flags", [[], ["--continuousMode"]])
def test_a_pipe_without_a_reader_is_an_error(sync, delta, flags):
    reading, writing = os.pipe()
    os.close(reading)
    with open(writing) as pipe:
        run = sync.run("--basepath", delta, "--targets", "ICEBERG", *flags, stdout=pipe, status=FAILED)
    assert run.errors == ["cannot write to standard output: Broken pipe"]
    assert read("ICEBERG", delta) == rows_of(sample(0, 10))


def test_messages_for_a_closed_standard_error_reach_no_file(sync, delta):
    sync.through("sh", "-c", 'exec "$@" <&- 2>&-', "sh")(delta, "ICEBERG", "--verbose")
    assert read("ICEBERG", delta) == rows_of(sample(0, 10))


def test_progress_shows_on_a_terminal_and_is_erased(sync, people):
    ours, theirs = pty.openpty()
    run = sync.run("--basepath", people, "--targets", "ICEBERG", stderr=theirs, env={"TERM": "xterm"})
    os.close(theirs)
    shown = b""
    with contextlib.suppress(OSError), open(ours, "rb", buffering=0) as terminal:
        while chunk := terminal.read(4096):
            shown += chunk
    assert run.stdout == SUCCESS + "ICEBERG\n"
    assert shown.endswith(b" files\r\x1b[K")
    assert b"\n" not in shown


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_cancels_cleanly(sync, delta, tmp_path, number):
    datasets = [{"targetPath": tmp_path / f"out/{i}"} for i in range(5000)]
    config = write_config(tmp_path, datasets, tableBasePath=delta, targetFormats="ICEBERG")
    process = sync.start("-d", config, "--threads", 2)
    process.stdout.readline()
    process.send_signal(number)
    (message,) = finish(process, -number).errors
    assert message.startswith("interrupted")

    begun = sorted((tmp_path / "out").iterdir(), key=lambda folder: int(folder.name))
    assert 0 < len(begun) < len(datasets)
    for folder in begun[-2:]:
        if any(folder.glob("metadata/*")):
            assert read("ICEBERG", folder) == rows_of(sample(0, 10))
        sync(delta, "ICEBERG", "--targetpath", folder)
