"""Verilator and its runtime: our own copy unless `RTLGYM_VERILATOR` names one, since releases warn differently."""

import subprocess
from collections.abc import Sequence
from pathlib import Path

from rtlgym.errors import SetupError
from rtlgym.progress import notice
from rtlgym.tools.install import conda_prefix, install_once
from rtlgym.tools.limits import Limits, Outcome
from rtlgym.tools.programs import Program, Tool, find, override
from rtlgym.tools.sandbox import Job

VERSION = "5.042"
"""CVDP pins 5.038. This is the nearest release after it that rtlgym was tested with."""

VERILATOR = Program("Verilator", "verilator", "--version", "5.020")
COMPILER = Program("g++", "g++", "-dumpfullversion", "11.0", "gxx=14")

_LINT_LIMITS = Limits(cpu_seconds=10)
_RUNTIME = ("verilated", "verilated_cov", "verilated_threads", "verilated_timing")
_CXX_FLAGS = ("-std=c++20", "-O1", "-w", "-pthread", "-DVL_TIME_CONTEXT", "-DVM_COVERAGE=1")


def named_verilator() -> Tool | None:
    return override(VERILATOR, "bin/verilator_bin", "share/verilator/include")


def version() -> str:
    return tool.version if (tool := named_verilator()) else VERSION


def shown() -> tuple[Path, ...]:
    """What a sandbox must show for it to run."""
    tool = named_verilator()
    return (*tool.folders, tool.prefix / "share" / "verilator") if tool else (verilator_prefix(),)


def verilator_prefix() -> Path:
    """A prefix with `bin/verilator_bin` and `share/verilator`, without the gigabyte of compilers that lint skips."""
    if tool := named_verilator():
        return tool.prefix
    advice = (
        "Lint and --simulator verilator need it, so connect to a network once, "
        f"or set {VERILATOR.setting} to your own {VERILATOR.needed}."
    )
    return conda_prefix("verilator", [f"verilator={VERSION}"], advice, only=("verilator", "libgcc", "libstdcxx"))


def run_verilator(job: Job, sources: Sequence[str], flags: Sequence[str]) -> Outcome:
    """Run Verilator on files of the job's first folder."""
    prefix = verilator_prefix()
    command = [str(prefix / "bin" / "verilator_bin"), "--quiet", "-Wno-fatal", *flags, *(f"./{s}" for s in sources)]
    return job.run(command, _LINT_LIMITS, env={"VERILATOR_ROOT": str(prefix / "share" / "verilator")})


def cxx_command() -> list[str]:
    include = verilator_prefix() / "share" / "verilator" / "include"
    return [str(find(COMPILER).path), *_CXX_FLAGS, f"-I{include}", f"-I{include / 'vltstd'}"]


def runtime_folder() -> Path:
    """It holds `headers.h`, precompiled, and `runtime.o`, which every simulation links."""

    def fill(folder: Path) -> None:
        notice("Compiling Verilator's runtime for this machine, which takes about half a minute")
        folder.mkdir()
        (folder / "headers.h").write_text("".join(f'#include "{part}.h"\n' for part in _RUNTIME))
        (folder / "runtime.cc").write_text("".join(f'#include "{part}.cpp"\n' for part in _RUNTIME))
        for arguments in (["-x", "c++-header", "headers.h"], ["-c", "runtime.cc"]):
            done = subprocess.run([*cxx_command(), *arguments], cwd=folder, capture_output=True, text=True)
            if done.returncode:
                raise SetupError(f"cannot compile Verilator's runtime; set {COMPILER.setting}. {done.stderr[-300:]}")

    # The same path may hold another release of the user's own copy tomorrow.
    recipe = [find(COMPILER).version, *cxx_command(), *([version()] if named_verilator() else [])]
    return install_once("tools/verilator-runtime", recipe, fill)
