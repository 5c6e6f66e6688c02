"""The manual's Java job, in the C locale and with Hadoop's real Configuration. bindings/java has the unit tests."""

import json
import os
import re
import signal
import subprocess
import threading
from pathlib import Path

import pyspark
import pytest

from servers.bucket import Bucket
from servers.mock import serving
from support.installed import code_of
from support.program import ROOT, SANITIZER_OPTIONS, TIMEOUT_SECONDS
from support.readers import delta_rs, read

pytestmark = pytest.mark.spark  # for its Java and its Hadoop

JAVA = [str(next(Path("/usr/lib/jvm").glob("java-17-*/bin/java"), "java")), "-XX:TieredStopAtLevel=1"]
SUCCESS = "ICEBERG: SUCCESS\nDELTA: SUCCESS\n"


@pytest.fixture(scope="module")
def class_path(tmp_path_factory):
    folder = tmp_path_factory.mktemp("classes")
    jars = Path(pyspark.__file__).with_name("jars")
    names = ("hadoop-client-*", "slf4j-api-*", "commons-logging-*", "jcl-over-slf4j-*")
    path = os.pathsep.join([str(folder), *(str(jar) for name in names for jar in jars.glob(name))])
    (folder / "OrdersJob.java").write_text(*code_of("java.md", "java"))
    sources = [*ROOT.glob("bindings/java/src/main/**/*.java"), ROOT / "tests/interop/java/Driver.java"]
    javac = [*JAVA, "-m", "jdk.compiler/com.sun.tools.javac.Main", "--release", "8", "-cp", path, "-d", folder]
    subprocess.run([*javac, *sources, folder / "OrdersJob.java"], check=True)
    return path


@pytest.fixture
def start(class_path, sync, tmp_path):
    """Starts the job with these settings, of which `table` is its path. It must leave no temporary file."""
    scratch = tmp_path / "scratch"
    scratch.mkdir()

    def start_job(settings, *java_options, **env):
        lines = (f"{key}={json.dumps(str(value))[1:-1]}\n" for key, value in settings.items())
        (tmp_path / "settings").write_text("".join(lines))
        return subprocess.Popen(
            [*JAVA, f"-Djava.io.tmpdir={scratch}", *java_options, "-cp", class_path, "Driver", tmp_path / "settings"],
            env={**os.environ, **SANITIZER_OPTIONS, "LC_ALL": "C", "XT_SYNC": str(sync.path), **env},
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )

    yield start_job
    assert list(scratch.iterdir()) == []


def outcome(job):
    stdout, stderr = job.communicate(timeout=TIMEOUT_SECONDS)
    return stdout if job.returncode == 0 else stderr


def on_s3(server):
    return {
        "fs.defaultFS": "s3a://bucket",
        "table": "/people",
        "fs.s3a.endpoint": server.url,
        "fs.s3a.path.style.access": "true",
        "fs.s3a.access.key": "made-up",
        "fs.s3a.secret.key": "<made&up>",
    }


def test_the_jar_has_the_projects_version(sync):
    version = sync.run("--version").stdout.split()[1]
    assert re.search("<version>(.*)</version>", (ROOT / "bindings/java/pom.xml").read_text())[1] == version
    assert f"xtkit-{version}.jar" in code_of("java.md", "sh")[0]


def test_a_path_that_is_not_ascii(start, people):
    table = people.rename(people.with_name("données-世界-😀"))
    assert outcome(start({"table": table, "textinputformat.record.delimiter": "\x01"})) == SUCCESS
    assert read("ICEBERG", table) == delta_rs(table)  # DuckDB loses the emoji of a Delta table's folder
    assert len(delta_rs(table)) == 6


def test_a_missing_plugin_is_an_exception(start, sync, people, tmp_path):
    for name in ("libxt-hudi.so", "libxt-iceberg.so"):
        (tmp_path / name).symlink_to(next(sync.path.parent.parent.rglob(name)))
    assert re.search("SyncException: .*xtkit-delta", outcome(start({"table": people}, XT_PLUGIN_PATH=str(tmp_path))))
    assert len(read("ICEBERG", people)) == 6


def test_a_store_gets_the_settings_as_hadoop_reads_them(start, people):
    bucket = Bucket()
    for path in filter(Path.is_file, people.rglob("*")):
        bucket.put(str(path.relative_to(people.parent)), path.read_bytes())
    variables = {
        "fs.s3a.access.key": "${shadowed}-${key.${which}}-${env.PART}-${env.BLANK:-d}-${env.BLANK-no}${env.UNSET-e}",
        "shadowed": "no",
        "which": "two",
        "key.two": "b",
        "unresolved": "${nothing}${which}",
    }
    with serving(bucket) as server:
        assert outcome(start(on_s3(server) | variables, "-Dshadowed=a", PART="c", BLANK="")) == SUCCESS
    assert all("Credential=a-b-c-d-e/" in request.headers["authorization"] for request in server.requests)
    assert {"people/_delta_log/00000000000000000000.json", "people/metadata/version-hint.text"} <= bucket.objects.keys()


def test_the_child_ends_with_the_jvm(start):
    asked, may_answer = threading.Event(), threading.Event()

    def hold(request):
        asked.set()
        may_answer.wait(TIMEOUT_SECONDS)

    with serving(hold) as server:
        job = start(on_s3(server))
        assert asked.wait(TIMEOUT_SECONDS)
        (child,) = "".join(path.read_text() for path in Path(f"/proc/{job.pid}/task").glob("*/children")).split()
        assert "made" not in Path(f"/proc/{child}/cmdline").read_text()
        job.send_signal(signal.SIGTERM)
        outcome(job)
        assert not Path(f"/proc/{child}").exists()
        may_answer.set()
