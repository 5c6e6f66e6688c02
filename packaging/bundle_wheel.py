"""Adds to a wheel the libraries that it links, with their licences. packaging/build-wheel runs it.

Usage: bundle_wheel.py WHEEL FOLDER
"""

import hashlib
import json
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import auditwheel.main
import auditwheel.policy
from auditwheel.libc import Libc

# manylinux counts on the system for these, but slim images have none, and older systems too old a one.
ALSO_BUNDLED = ("libglib-2.0.so.0", "libgobject-2.0.so.0")


def output(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def repair(wheel: Path, folder: Path) -> Path:
    """auditwheel has no option to bundle more than its policies ask for, so it gets other policies."""
    files = auditwheel.policy._POLICY_JSON_MAP
    policies = json.loads(files[Libc.GLIBC].read_text())
    for policy in policies:
        policy["lib_whitelist"] = [name for name in policy["lib_whitelist"] if name not in ALSO_BUNDLED]
    files[Libc.GLIBC] = folder / "policies.json"
    files[Libc.GLIBC].write_text(json.dumps(policies))
    sys.argv = ["auditwheel", "repair", "--zip-compression-level", "0", "--wheel-dir", str(folder), str(wheel)]
    if status := auditwheel.main.main():
        sys.exit(status)
    (repaired,) = folder.glob("*.whl")
    return repaired


def unpack(wheel: Path, folder: Path) -> Path:
    output("wheel", "unpack", "--dest", folder, wheel)
    (tree,) = folder.iterdir()
    return tree


def originals(tree: Path) -> dict[str, Path]:
    """The system's libraries that the tree's files load, by the name that auditwheel gives a copy."""
    linked = output("ldd", *tree.glob("xtkit/bin/*"), *tree.glob("xtkit/lib/**/*.so*"))
    paths = {Path(path).resolve() for path in re.findall(r"=> (/.*) \(0x", linked)}
    return {path.name.replace(".", f"-{hashlib.sha256(path.read_bytes()).hexdigest()[:8]}.", 1): path for path in paths}


def provenance(library: Path) -> tuple[str, str, list[Path]]:
    """The Debian package that holds a library, the source package of that, and the files of its licences."""
    try:
        # The database has some files under /lib, which is a link to /usr/lib.
        owner = output("dpkg-query", "--search", "*" + str(library).removeprefix("/usr")).partition(": ")[0]
    except (FileNotFoundError, subprocess.CalledProcessError):
        print(f"warning: no Debian package has {library}; add its licence before passing it on", file=sys.stderr)
        return "unknown", "unknown", []
    package, source = output("dpkg-query", "-Wf", "${Package}\t${source:Package} ${source:Version}", owner).split("\t")
    terms = Path("/usr/share/doc", package, "copyright")
    cited = re.findall(r"/usr/share/common-licenses/[\w.-]*\w", terms.read_text(errors="replace"))
    return package, source, [terms, *filter(Path.is_file, map(Path, cited))]


def add_licences(tree: Path, libraries: dict[str, Path]) -> None:
    folder = next(tree.glob("*.dist-info")) / "licenses" / "bundled"
    system = re.findall(r'^PRETTY_NAME="?([^"\n]*)', Path("/etc/os-release").read_text(), re.M)
    lines = [
        f"The libraries in xtkit.libs are those of {system[0]}, with only their names and search paths changed.",
        "Each is linked dynamically, and can be replaced. The columns are the file, the folder here that has its",
        "licences, and the source package, which that system's archives hold.",
        "",
    ]
    for copy in sorted(tree.glob("xtkit.libs/*")):
        package, source, licences = provenance(libraries[copy.name])
        (folder / package).mkdir(parents=True, exist_ok=True)
        for licence in licences:
            shutil.copyfile(licence, folder / package / licence.name)
        lines.append(f"{copy.name}\t{package}\t{source}")
    (folder / "README").write_text("\n".join(lines) + "\n")


def tag_for_every_python(tree: Path) -> None:
    """meson-python takes any package with a library for an extension of the Python that built it."""
    file = next(tree.glob("*.dist-info/WHEEL"))
    file.write_text(re.sub(r"^Tag: [^-]+-[^-]+-", "Tag: py3-none-", file.read_text(), flags=re.M))


def main(wheel: Path, destination: Path) -> None:
    with tempfile.TemporaryDirectory() as name:
        plain, repaired, bundled, packed = (Path(tempfile.mkdtemp(dir=name)) for _ in range(4))
        tree = unpack(repair(wheel, repaired), bundled)
        add_licences(tree, originals(unpack(wheel, plain)))
        tag_for_every_python(tree)
        output("wheel", "pack", "--dest-dir", packed, tree)
        (result,) = packed.iterdir()
        destination.mkdir(parents=True, exist_ok=True)
        print(shutil.move(result, destination / result.name))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
