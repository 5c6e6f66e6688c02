"""The package as pip installs it, in clean virtual environments, and used outside the checkout.

These compile the project and need the package index, so `.ci/run wheel` runs them apart from the other tests.
XT_WHEEL names a wheel of packaging/build-wheel, and XT_OLDEST_PYTHON the Python that gets it.
"""

import os
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from servers.bucket import Bucket, environment
from servers.mock import make_authority, serving
from support.cloud import SAFE_DEFAULTS
from support.program import ROOT, SUCCESS
from support.readers import delta_rs, pyiceberg
from support.tables import copy_example

# What the wheel may take from the system: glibc, and three that every manylinux system has.
OF_THE_SYSTEM = re.compile(r"(ld-linux.*|lib(c|m|dl|rt|pthread|resolv|gcc_s|stdc\+\+|z))\.so")
MAIN_JOB = """
import xtkit, xtkit.spark
print(xtkit.sync("people", targets=["ICEBERG", "DELTA"]).status, xtkit.verify("people", deep=True).verdict)
print(xtkit.inspect("people").target("DELTA").rows, [p.error for p in xtkit.inspect(subject="plugins") if p.error])
"""
TYPED_JOB = """
import xtkit
added: int = xtkit.sync("t", ["DELTA"], max_replay=3).target("DELTA").files_added
paths: list[str] = [file.path for file in xtkit.inspect("t", "files", with_stats=True)]
rows: str = xtkit.inspect("t").source.rows  # type: ignore[assignment]
xtkit.sync("t", ["DELTA"], max_replay="three")  # type: ignore[arg-type]
xtkit.sync("t", ["DELTA"], dryrun=True)  # type: ignore[call-arg]
"""


def run(*command, **how):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **how)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def install(python, venv, *what):
    run(python, "-m", "venv", venv)
    run(venv / "bin/pip", "install", *what, cwd=venv)
    return venv


def environment_of(venv):
    return SAFE_DEFAULTS | {"PATH": str(venv / "bin")}


def packages_of(venv):
    (folder,) = venv.glob("lib/python*/site-packages")
    return folder


def libraries_of(venv):
    """The path of each library that is loaded for the package's files, by the name that it is asked for."""
    package = packages_of(venv) / "xtkit"
    listing = run("ldd", *package.glob("bin/*"), *package.glob("lib/*.so*"), *package.glob("lib/xtkit/*"))
    return {Path(path).name: Path(path) for path in re.findall(r"(/\S*) \(0x", listing)}


@pytest.fixture(scope="module")
def wheel():
    return Path(os.environ["XT_WHEEL"]).resolve()


@pytest.fixture(scope="module")
def from_wheel(wheel, tmp_path_factory):
    python = os.environ.get("XT_OLDEST_PYTHON", sys.executable)
    return install(python, tmp_path_factory.mktemp("wheel"), "--no-index", wheel)


@pytest.fixture(scope="module")
def from_git(tmp_path_factory):
    return install(sys.executable, tmp_path_factory.mktemp("git"), f"git+{ROOT.as_uri()}")


@pytest.fixture(params=["from_wheel", "from_git"])
def venv(request):
    return request.getfixturevalue(request.param)


def test_the_main_job(venv, tmp_path):
    people = copy_example("people", tmp_path)
    assert run("python", "-c", MAIN_JOB, cwd=tmp_path, env=environment_of(venv)) == "synced agrees\n6 []\n"
    assert len(delta_rs(people)) == 6
    assert pyiceberg(people) == delta_rs(people)


def test_the_programs_are_on_the_path(venv, tmp_path):
    people, how = copy_example("people", tmp_path), {"cwd": tmp_path, "env": environment_of(venv)}
    assert run("xt-sync", "--basepath", "people", "--targets", "DELTA", **how) == SUCCESS + "DELTA\n"
    assert len(delta_rs(people)) == 6
    assert "agrees" in run("xt-verify", "people", **how)
    assert "up to date" in run("xt-inspect", "people", **how)
    assert subprocess.run(["xt-sync", "--wrong"], capture_output=True, **how).returncode == 2


def test_only_the_package_is_installed(venv):
    (record,) = packages_of(venv).glob("xtkit-*.dist-info/RECORD")
    files = {line.split(",")[0] for line in record.read_text().splitlines() if "__pycache__" not in line}
    expected = r"xtkit/lib/(libxtkit\.so\.0|libxtkit-python\.so|xtkit/libxt-.*\.so)|xtkit\.libs/.*|xtkit-.*-info/.*"
    sources = {f"xtkit/{path.name}" for path in (ROOT / "bindings/python/xtkit").glob("*.*")}
    programs = {f"{folder}/bin/xt-{name}" for folder in ("xtkit", "../../..") for name in ("inspect", "sync", "verify")}
    assert {file for file in files if not re.fullmatch(expected, file)} == sources | programs


def test_the_licence_is_installed(venv):
    for name in ("LICENSE", "NOTICE"):
        (copy,) = packages_of(venv).glob(f"xtkit-*.dist-info/licenses/{name}")
        assert copy.read_bytes() == (ROOT / name).read_bytes()


def test_a_type_checker_sees_the_types(from_git, tmp_path):
    flags = ["--strict", "--python-executable", from_git / "bin/python", "--command", TYPED_JOB]
    run(sys.executable, "-m", "mypy", *flags, cwd=tmp_path)


def test_the_wheel_is_for_every_python_and_for_glibc_2_34(wheel):
    tag = re.fullmatch(r"xtkit-[\d.]+-py3-none-manylinux_2_(\d+)_\w+\.whl", wheel.name)
    assert tag
    if "VERSION_CODENAME=bookworm" in Path("/etc/os-release").read_text():  # as docs/python.md promises
        assert int(tag[1]) <= 34


def test_each_bundled_library_has_its_licence(wheel):
    with zipfile.ZipFile(wheel) as archive:
        names = archive.namelist()
        (index,) = (name for name in names if name.endswith("licenses/bundled/README"))
        packages = dict(line.split("\t")[:2] for line in archive.read(index).decode().splitlines() if "\t" in line)
    assert packages.keys() == {name.removeprefix("xtkit.libs/") for name in names if name.startswith("xtkit.libs/lib")}
    assert {"libglib", "libcurl", "libavro"} <= {name.split("-")[0] for name in packages}
    for package in packages.values():
        assert any(name.startswith(index.replace("README", f"{package}/")) for name in names)


def test_the_wheel_needs_only_the_system_s_basics(from_wheel):
    outside = [name for name, path in libraries_of(from_wheel).items() if not path.is_relative_to(from_wheel)]
    assert "libc.so.6" in outside
    assert [name for name in outside if not OF_THE_SYSTEM.match(name)] == []


def test_tls_in_a_bare_root_with_the_certificates_where_rhel_has_them(from_wheel, tmp_path):
    root, bucket, (authority, tls) = tmp_path / "root", Bucket(), make_authority(tmp_path)
    for name in ("xtkit", "xtkit.libs"):
        shutil.copytree(packages_of(from_wheel) / name, root / name)
    for name in ("system", "tmp", "etc/pki/tls/certs"):
        (root / name).mkdir(parents=True)
    for name, path in libraries_of(from_wheel).items():
        if OF_THE_SYSTEM.match(name):
            shutil.copy(path, root / "system")
    bucket.upload(ROOT / "examples/people", "people")
    loader = next(root.glob("system/ld-linux*")).name
    command = [shutil.which("unshare"), "--map-root-user", f"--root={root}", f"/system/{loader}", "--library-path"]
    command += ["/system", "/xtkit/bin/xt-sync", "--basepath", "s3://lake/people", "--targets", "ICEBERG,DELTA"]

    with serving(bucket, tls) as mock:
        env = SAFE_DEFAULTS | environment(mock.url)
        untrusted = subprocess.run(command, env=env, capture_output=True, text=True)
        assert (untrusted.returncode, mock.requests) == (1, []), untrusted.stderr
        shutil.copy(authority, root / "etc/pki/tls/certs/ca-bundle.crt")
        assert run(*command, "--verify", "--quiet", env=env) == ""
    assert "people/metadata/v1.metadata.json" in bucket.objects
