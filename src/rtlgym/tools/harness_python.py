"""The Python that harnesses run under, and pinned packages for it.

It is conda-forge's unless a setting names one, whatever Python runs rtlgym: cocotb loads libpython into the simulator,
and its 1.x line has no wheels for new Pythons. Only the packages named here are ever installed, never one that a data
set asks for.
"""

import subprocess
from collections.abc import Collection, Sequence
from pathlib import Path

from rtlgym.errors import SetupError
from rtlgym.progress import notice
from rtlgym.tools.install import conda_prefix, install_once
from rtlgym.tools.programs import Program, Tool, override

PYTHON = "3.12"
HARNESS_PYTHON = Program("Python", "python", "--version", PYTHON, role="HARNESS_PYTHON")
PYTEST = "8.3.2"
COCOTB = {1: "1.9.2", 2: "2.0.1"}

_COMMON = (f"pytest=={PYTEST}", "find-libpython==0.5.1", "iniconfig==2.1.0", "packaging==25.0", "pluggy==1.6.0")
# What else CVDP's image holds, by the name that a harness imports.
_BUS = ("cocotb-bus==0.3.0", "scapy==2.6.1")
_EXTRAS = {
    "aes": ("aes==1.2.0",),
    "coverage": ("coverage==7.10.7",),
    "cocotb_bus": _BUS,
    "cocotbext": (*_BUS, "cocotbext-axi==0.1.28", "cocotbext-pcie==0.2.16"),
}


def named_python() -> Tool | None:
    return override(HARNESS_PYTHON, "bin/python", f"lib/libpython{PYTHON}.so")


def python_prefix() -> Path:
    if tool := named_python():
        return tool.prefix
    advice = f"Harnesses need it, so connect to a network once, or set {HARNESS_PYTHON.setting} to a Python {PYTHON}."
    prefix = conda_prefix("python", [f"python={PYTHON}", "pip"], advice)

    def compile_library(folder: Path) -> None:
        # The sandbox shows the prefix read-only, so Python could never cache its bytecode there.
        library = prefix / "lib" / f"python{PYTHON}"
        _run(prefix, ["-m", "compileall", "-q", "-x", "/(test|idlelib|lib2to3|site-packages)/", str(library)])
        folder.mkdir()

    install_once(f"tools/{prefix.name}/bytecode", [], compile_library)
    return prefix


def cocotb_packages(major: int, imports: Collection[str]) -> list[Path]:
    """The folders that hold cocotb, pytest and the known packages among `imports`."""
    wanted = sorted({name.partition(".")[0] for name in imports} & _EXTRAS.keys())
    base = packages(f"cocotb-{COCOTB[major]}", [f"cocotb=={COCOTB[major]}", *_COMMON])
    return [base, *(packages(name, _EXTRAS[name]) for name in wanted)]


def packages(name: str, requirements: Sequence[str]) -> Path:
    """A folder for `PYTHONPATH` that holds exactly `requirements`."""
    prefix = python_prefix()

    def fill(folder: Path) -> None:
        notice(f"Installing {requirements[0]} with pip into {folder}")
        _run(prefix, ["-m", "pip", "install", "--quiet", "--no-deps", "--no-user", "-t", str(folder), *requirements])

    return install_once(f"tools/{name}", [PYTHON, *requirements], fill)


def run_python(arguments: Sequence[str]) -> None:
    """Run the harnesses' Python outside the sandbox. For set-up only, never for a data set's code."""
    _run(python_prefix(), arguments)


def _run(prefix: Path, arguments: Sequence[str]) -> None:
    done = subprocess.run(
        [prefix / "bin" / "python", "-I", *arguments], stdin=subprocess.DEVNULL, capture_output=True, text=True
    )
    if done.returncode:
        cause = (done.stderr or done.stdout).strip().rpartition("\n")[2]
        raise SetupError(
            f"cannot set up the Python that harnesses run under ({cause}). "
            "It needs pip to reach a package index once; pip's usual settings, such as PIP_INDEX_URL, apply."
        )
