"""A build, installed in a scratch folder, and the code of the manual to build against it."""

import json
import os
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

from .program import ROOT


def code_of(page: str, language: str) -> list[str]:
    """The blocks in one language of a page in docs/."""
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / "docs" / page).read_text(), re.M | re.S)


def install(build: Path, stage: Path) -> Path:
    """Installs the programs, the plugins and the headers below `stage`, and returns their prefix."""
    command = ["meson", "install", "-C", str(build), "--no-rebuild", "--quiet", "--tags", "runtime,devel"]
    subprocess.run([*command, "--destdir", str(stage)], check=True)
    return next(stage.rglob("bin/xt-sync")).parent.parent


@dataclass(frozen=True)
class Compiler:
    """A shell whose pkg-config finds one installed tree, and whose `cc` and `c++` are strict."""

    env: dict[str, str]
    flags: str

    @staticmethod
    def of(prefix: Path, build: Path) -> "Compiler":
        description = next(prefix.rglob("xtkit.pc"))
        description.write_text(re.sub(r"^prefix=.*", f"prefix={prefix}", description.read_text(), flags=re.M))
        options = json.loads((build / "meson-info/intro-buildoptions.json").read_text())
        sanitizers = next(option["value"] for option in options if option["name"] == "b_sanitize")
        sanitizers = ",".join(sanitizers) if isinstance(sanitizers, list) else sanitizers
        flags = "-Wall -Wextra -Wno-unused-parameter -Werror"
        if sanitizers not in ("", "none"):
            flags += f" -fsanitize={sanitizers}"
        env = {"PKG_CONFIG_PATH": str(description.parent), "LD_RUN_PATH": str(description.parent.parent)}
        return Compiler({**os.environ, **env}, flags)

    def run(self, script: str, folder: Path) -> None:
        strict = "".join(f'{name}() {{ command {name} {self.flags} "$@"; }}\n' for name in ("cc", "c++"))
        subprocess.run(["bash", "-ec", strict + script], cwd=folder, env=self.env, check=True)
