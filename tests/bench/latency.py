"""A first sync and one with nothing new, on an S3 bucket in this process that delays each reply."""

import argparse
import os
import tempfile
import time
from pathlib import Path

from servers.bucket import Bucket, environment
from servers.mock import serving
from servers.proxy import Slow
from support.cloud import hide_cloud_configuration
from support.program import Program

from .shelf import SOURCES

MOVABLE = ["PARQUET", "DELTA", "HUDI"]  # Iceberg names its files by absolute paths
IN_FLIGHT = 64


def main(words: list[str]) -> None:
    parser = argparse.ArgumentParser(prog="scripts/bench latency", description=__doc__)
    parser.add_argument("source", nargs="?", type=str.upper, choices=MOVABLE, default="PARQUET")
    parser.add_argument("targets", nargs="?", type=str.upper, default="ICEBERG", help="separated by commas")
    parser.add_argument("--files", type=int, default=10_000, help="(default: %(default)s)")
    parser.add_argument("--ms", type=float, default=30, help="added to each request (default: %(default)s)")
    arguments = parser.parse_args(words)
    hide_cloud_configuration()
    bucket, sync = Bucket(), Program.built()
    with tempfile.TemporaryDirectory(prefix="xtkit-bench-") as home:
        source = SOURCES[arguments.source](Path(home), arguments.files)
        bucket.upload(source.path, "table")
    print(f"{arguments.source} to {arguments.targets}, {arguments.files:,} files, {arguments.ms:g} ms for each request")
    with serving(slow := Slow(bucket, arguments.ms / 1000)) as server:
        for name, added in (("first sync", arguments.files), ("nothing new", 0)):
            slow.company.clear()
            start, before = time.perf_counter(), os.times()
            flags = ("--sourceformat", arguments.source)
            run = sync("s3://bench/table", arguments.targets, *flags, env=environment(server.url))
            seconds, requests = time.perf_counter() - start, len(slow.company)
            if any(target["filesAdded"] != added for target in run.table["targets"]):
                raise RuntimeError(f"expected {added} files added, but got {run.table}")
            floor = requests * slow.seconds / IN_FLIGHT
            ratio = f", {seconds / floor:.2f} x the floor of {floor:.2f} s" if added else ""
            most = max(count for _, count in slow.company)
            print(f"  {name:12} {seconds:7.3f} s {requests:7,} requests, up to {most} at once{ratio}")
            user, system, child_user, child_system, _ = (a - b for a, b in zip(os.times(), before, strict=True))
            print(f"  {'':12} CPU: {child_user + child_system:.2f} s in xt-sync, {user + system:.2f} s in the server")
