"""Finding an outside program: the one that a setting names, else a suitable one on PATH, else our own copy."""

import os
import re
import shutil
import subprocess
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from rtlgym.errors import SetupError
from rtlgym.tools.install import conda_prefix


@dataclass(frozen=True)
class Program:
    """A program that rtlgym needs, and which versions will do."""

    name: str
    command: str
    version_flag: str
    oldest: str
    conda_spec: str = ""
    role: str = ""
    """Its name in its setting, where the command's would not do."""

    @property
    def needed(self) -> str:
        return f"{self.name} {self.oldest} or newer"

    @property
    def setting(self) -> str:
        return f"RTLGYM_{self.role or self.command.upper().replace('+', 'X')}"


ICARUS = Program("Icarus Verilog", "iverilog", "-V", "12.0", "iverilog=13")
BUBBLEWRAP = Program("bubblewrap", "bwrap", "--version", "0.4", "bubblewrap")


@dataclass(frozen=True)
class Tool:
    """A program as found on this machine."""

    path: Path
    version: str
    origin: str

    @property
    def prefix(self) -> Path:
        return self.path.parent.parent

    @property
    def folders(self) -> tuple[Path, ...]:
        """What a sandbox must show for the program to run. Not its whole prefix, which may be someone's home."""
        parts = (self.path.parent.name, "lib", "lib64", "libexec", f"share/{self.path.name}")
        return tuple(self.prefix / part for part in parts if (self.prefix / part).is_dir())


def present(program: Program) -> Tool | None:
    """`program` as the user has it."""
    return override(program) or inspect(program, shutil.which(program.command), "PATH")


def override(program: Program, *companions: str) -> Tool | None:
    """The copy that the program's setting names, if it is set. `companions` are paths that its prefix must hold."""
    named = os.environ.get(program.setting)
    return _named(program, named, companions) if named else None


@cache
def _named(program: Program, named: str, companions: tuple[str, ...]) -> Tool:
    tool = inspect(program, shutil.which(named) or shutil.which(program.command, path=named), program.setting)
    if tool is None:
        raise SetupError(f"{program.setting} is {named}, which is not {program.needed}. Correct it or unset it.")
    for companion in companions:
        if not (tool.prefix / companion).exists():
            raise SetupError(f"{program.setting} is {named}, but {tool.prefix / companion} is missing")
    return tool


@cache
def find(program: Program) -> Tool:
    """Find `program`, installing it on first use."""
    if tool := present(program):
        return tool
    advice = f"Install {program.needed} so that `{program.command}` is on PATH, or set {program.setting} to its path."
    prefix = conda_prefix(program.command, [program.conda_spec], advice)
    if tool := inspect(program, prefix / "bin" / program.command, "conda-forge"):
        return tool
    raise SetupError(f"the copy of {program.name} in {prefix} does not run. Delete that folder. {advice}")


def inspect(program: Program, path: Path | str | None, origin: str, env: dict[str, str] | None = None) -> Tool | None:
    if path is None:
        return None
    try:
        banner = subprocess.run([path, program.version_flag], capture_output=True, timeout=60, env=env).stdout
    except (OSError, subprocess.TimeoutExpired):
        return None
    version = re.search(rb"\d+(\.\d+)+", banner)
    if version is None or _numbers(version[0].decode()) < _numbers(program.oldest):
        return None
    return Tool(Path(path).resolve(), version[0].decode(), origin)


def _numbers(version: str) -> list[int]:
    return [int(part) for part in version.split(".")]
