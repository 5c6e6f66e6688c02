"""Runs libFuzzer on the targets, one after another. scripts/fuzz builds them and calls this."""

import argparse
import hashlib
import os
import re
import resource
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from seeds import ROOT, Seeds, dictionary

ACCEPTANCE = ROOT.parent / "shared/acceptance/cases"
TICKS_PER_SECOND = os.sysconf("SC_CLK_TCK")
COLUMNS = "{:<10} {:>11} {:>11} {:>7} {:>9}"


@dataclass
class Target:
    program: str
    sources: str  # whose strings are its dictionary
    longest: int  # input
    quick_runs: int


TARGETS = {
    "text": Target("text", "libs/text/*.c tests/unit/text/*.c", 256, 20000),
    "json": Target("json", "tests/unit/json/*.c", 4096, 10000),
    "compress": Target("compress", "libs/compress/*.c", 2048, 5000),
    "avro": Target("avro", "libs/avro/*.c", 32768, 3000),
    "thrift": Target("thrift", "tests/unit/thrift/*.c plugins/catalogs/hive/*.c", 2048, 20000),
    "parquet": Target("parquet", "libs/parquet/*.c", 32768, 1000),
    "roaring": Target("roaring", "libs/roaring/*.c", 20000, 3000),
    "names": Target("names", "core/model/*.c core/catalog/xt-name.c core/store/*.c core/sync/xt-state.c", 1024, 10000),
    "settings": Target("settings", "cli/*.c libs/text/xt-properties.c libs/http/xt-http-message.c", 4096, 3000),
    "stores": Target("store", "plugins/stores/*/*.c libs/http/*.c libs/aws/*.c", 8192, 2000),
    "catalogs": Target("table", "plugins/catalogs/*/*.c core/catalog/*.c plugins/**/*cataloging.c", 1 << 17, 200),
    "hfile": Target("table", "plugins/hudi/storage/*.[ch]", 1 << 16, 500),
    "delta": Target("table", "plugins/delta/*.[ch]", 1 << 19, 200),
    "iceberg": Target("table", "plugins/iceberg/*.[ch]", 1 << 19, 200),
    "hudi": Target("table", "plugins/hudi/**/*.[ch]", 1 << 19, 200),
    "paimon": Target("table", "plugins/paimon/*.[ch]", 1 << 19, 200),
    "targets": Target("table", "core/sync/*.c plugins/delta/*.c plugins/iceberg/*.c plugins/hudi/t*/*.c", 1 << 19, 200),
}


def cpu_seconds_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def stop_after(process: subprocess.Popen[bytes], seconds: float) -> None:
    """By its CPU time, which does not depend on what else the machine does."""
    while process.poll() is None:
        fields = Path(f"/proc/{process.pid}/stat").read_text().rsplit(")", 1)[1].split()
        if (int(fields[11]) + int(fields[12])) / TICKS_PER_SECOND >= seconds:
            process.send_signal(signal.SIGUSR1)  # libFuzzer ends after this input
        time.sleep(0.5)


class Fuzzer:
    def __init__(self, build: Path, home: Path, is_quick: bool) -> None:
        self.build, self.home, self.is_quick = build.resolve(), home, is_quick
        # The public tables are other people's, and a quick run must be the same everywhere.
        cases = [] if is_quick else [case for case in ACCEPTANCE.glob("*.tar.xz") if not case.name.startswith("public")]
        self.seeds = Seeds(sorted(cases), self.run_table)
        self.environment = {
            "PATH": os.environ["PATH"],
            "XT_PLUGIN_PATH": str(self.build / "plugins"),
            "G_SLICE": "always-malloc",
            "ASAN_OPTIONS": "intercept_tls_get_addr=0:handle_abort=1:handle_sigtrap=1:"
            "quarantine_size_mb=32:malloc_context_size=4",
            "UBSAN_OPTIONS": "print_stacktrace=1",
        }

    def program(self, name: str) -> str:
        return str(self.build / f"tests/fuzz/fuzz-{name}")

    def run_table(self, content: bytes) -> bytes:
        with tempfile.NamedTemporaryFile() as file:
            Path(file.name).write_bytes(content)
            command = [self.program("table"), "-detect_leaks=0", file.name]
            result = subprocess.run(command, env=self.environment, capture_output=True, check=False)
        if result.returncode:
            sys.exit(result.stderr.decode(errors="replace"))
        return result.stdout

    def prepare(self, name: str) -> Path:
        """Seeds are made once. To have new ones, delete their folder."""
        folder = self.home / name
        for part in ("corpus", "findings"):
            (folder / part).mkdir(parents=True, exist_ok=True)
        if not (folder / "seeds").exists():
            shutil.rmtree(folder / "new", ignore_errors=True)
            (folder / "new").mkdir()
            for seed in getattr(self.seeds, name)():
                (folder / "new" / hashlib.sha1(seed).hexdigest()).write_bytes(seed)
            (folder / "new").rename(folder / "seeds")
        (folder / "dictionary").write_bytes(dictionary(*TARGETS[name].sources.split()))
        return folder

    def command(self, name: str, folder: Path) -> list[str]:
        target = TARGETS[name]
        command = [self.program(target.program), f"-max_len={target.longest}", f"-dict={folder}/dictionary"]
        command += [f"-artifact_prefix={folder}/findings/", "-print_final_stats=1", "-reload=0", "-timeout=600"]
        command += ["-report_slow_units=600", "-print_funcs=0", "-rss_limit_mb=1024", "-malloc_limit_mb=300"]
        if target.program == "table":
            # With so many edges, the entropic schedule would take half of the time.
            command += ["-mutate_depth=2", "-reduce_inputs=0", "-entropic=0"]
        if not self.is_quick:
            return [*command, f"{folder}/corpus", f"{folder}/seeds"]
        # Addresses and the order of a folder would change libFuzzer's choices.
        (folder / "order").write_text(",".join(map(str, sorted((folder / "seeds").iterdir()))))
        command += ["-seed=1", f"-runs={target.quick_runs}", "-use_cmp=0", f"-seed_inputs=@{folder}/order"]
        return command

    def run(self, name: str, seconds: float) -> bool:
        folder = self.prepare(name)
        environment = self.environment | {"XT_FUZZ_DICTIONARY": str(folder / "dictionary")}
        before = cpu_seconds_of_children()
        with (folder / "log").open("wb") as output:
            process = subprocess.Popen(self.command(name, folder), env=environment, stdout=output, stderr=output)
            try:
                if not self.is_quick:
                    stop_after(process, seconds)
                process.wait()
            finally:
                process.kill()
        log = (folder / "log").read_text(errors="replace")
        executions, edges = (["0", *re.findall(each, log)][-1] for each in (r"executed_units: (\d+)", r" cov: (\d+)"))
        spent = f"{cpu_seconds_of_children() - before:.1f}"
        print(COLUMNS.format(name, spent, executions, edges, int(process.returncode != 0)), flush=True)
        if process.returncode:
            print("\n".join(line for line in log.splitlines() if not line.startswith("#"))[-8000:], file=sys.stderr)
        return process.returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/fuzz")
    parser.add_argument("--build", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--home", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--seconds", type=float, default=60, help="CPU seconds for each target (60)")
    parser.add_argument(
        "--quick", action="store_true", help="a short run from the seeds alone, with a fixed random seed"
    )
    parser.add_argument("targets", nargs="*", metavar="TARGET", help=f"{', '.join(TARGETS)} (all)")
    arguments = parser.parse_args()
    if unknown := set(arguments.targets) - set(TARGETS):
        parser.error(f"there is no target {min(unknown)}")
    home = arguments.build / "quick" if arguments.quick else arguments.home
    if arguments.quick:
        shutil.rmtree(home, ignore_errors=True)
    fuzzer = Fuzzer(arguments.build, home, arguments.quick)
    print(COLUMNS.format("target", "CPU seconds", "executions", "edges", "findings"), flush=True)
    failed = [name for name in arguments.targets or TARGETS if not fuzzer.run(name, arguments.seconds)]
    return int(bool(failed))


if __name__ == "__main__":
    sys.exit(main())
