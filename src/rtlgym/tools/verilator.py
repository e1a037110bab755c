"""Verilator, for lint and as a simulator. Always our own copy, since each release warns of different things.

A simulation is built without `make`: the model is one C++ file, linked to a runtime that is compiled once and kept.
"""

import re
import subprocess
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from rtlgym.errors import SetupError
from rtlgym.progress import notice
from rtlgym.tools.install import conda_prefix, install_once
from rtlgym.tools.limits import MIB, Limits, Outcome
from rtlgym.tools.programs import Program, find
from rtlgym.tools.sandbox import Job

VERSION = "5.042"
"""CVDP pins 5.038. This is the nearest release after it that rtlgym was tested with."""

COMPILER = Program("g++", "g++", "-dumpfullversion", "11.0", "gxx=14")

_LINT_LIMITS = Limits(cpu_seconds=10)
_BUILD_LIMITS = Limits(cpu_seconds=60, memory_bytes=4096 * MIB)
_RUNTIME = ("verilated", "verilated_cov", "verilated_threads", "verilated_timing")
_CXX_FLAGS = ("-std=c++20", "-O1", "-w", "-pthread", "-DVL_TIME_CONTEXT", "-DVM_COVERAGE=1")
# The design's own `unique case` must not end the run, and what is x starts as noise, not as a lucky zero.
_SIMULATION_FLAGS = ("--timing", "--assert", "--no-assert-case", "--x-assign", "unique", "--x-initial", "unique")
_QUIET_FLAGS = ("-Wno-lint", "-Wno-style", "-Wno-BLKANDNBLK", "-Wno-ENUMVALUE", "-Wno-PROCASSWIRE")


def verilator_prefix() -> Path:
    """A prefix with `bin/verilator_bin` and `share/verilator`, without the gigabyte of compilers that lint skips."""
    advice = "Lint and --simulator verilator need it, so connect to a network once."
    return conda_prefix("verilator", [f"verilator={VERSION}"], advice, only=("verilator", "libgcc", "libstdcxx"))


def lint(job: Job, sources: Sequence[str], flags: Sequence[str]) -> Outcome:
    """Run Verilator on files of the job's first folder."""
    prefix = verilator_prefix()
    command = [str(prefix / "bin" / "verilator_bin"), "--quiet", "-Wno-fatal", *flags, *(f"./{s}" for s in sources)]
    return job.run(command, _LINT_LIMITS, env={"VERILATOR_ROOT": str(prefix / "share" / "verilator")})


def folders() -> tuple[Path, ...]:
    """What a sandbox must show for `compile_sources` and `simulate`."""
    compiler = find(COMPILER)
    own = (compiler.path.parent.parent,) if compiler.origin == "conda-forge" else ()
    return (verilator_prefix(), _runtime(), *own, *compiler.folders)


def compile_sources(
    job: Job, sources: Sequence[str], tops: Sequence[str], flags: Sequence[str], build: bool
) -> Outcome:
    """As Icarus's, with errors in its form. Without `build`, the sources are only checked."""
    if tops:
        # Each top keeps its name, so that the others can refer to it.
        instances = "".join(f"\\{top} \\{top} ();" for top in tops)
        job.write(job.folders[0], {"rtlgym_top.sv": f"module rtlgym_top; {instances} endmodule\n"})
        sources, flags = [*sources, "rtlgym_top.sv"], [*flags, "--top-module", "rtlgym_top"]
    mode = ("--cc", "--main", "--prefix", "Vsim", "--Mdir", "model") if build else ("--lint-only",)
    outcome = lint(job, sources, [*mode, *_SIMULATION_FLAGS, *_QUIET_FLAGS, *flags])
    if not (outcome.ok and build):
        errors = re.findall(r"(?m)^%Error[-\w]*: (?:\./)?([^:\n]+):(\d+):\d+: (.*)", outcome.output)
        said = "".join(f"{name}:{line}: error: {message}\n" for name, line, message in errors)
        return replace(outcome, output=said or outcome.output)
    model = job.root / job.folders[0] / "model"
    parts = "".join(f'#include "{path.name}"\n' for path in sorted(model.glob("*.cpp")))
    job.write(job.folders[0], {"model/all.cc": parts})
    runtime = _runtime()
    command = [*_compiler(), "-include", str(runtime / "headers.h"), "model/all.cc", str(runtime / "runtime.o")]
    return job.run([*command, "-latomic", "-o", "sim"], _BUILD_LIMITS)


def simulate(job: Job, limits: Limits) -> Outcome:
    # Under Landlock the linker may not change a file's mode.
    (job.root / job.folders[0] / "sim").chmod(0o700)
    return job.run(["./sim", "+verilator+quiet", "+verilator+rand+reset+2", "+verilator+seed+1"], limits)


def _compiler() -> list[str]:
    include = verilator_prefix() / "share" / "verilator" / "include"
    return [str(find(COMPILER).path), *_CXX_FLAGS, f"-I{include}", f"-I{include / 'vltstd'}"]


def _runtime() -> Path:
    def fill(folder: Path) -> None:
        notice("Compiling Verilator's runtime for this machine, which takes about half a minute")
        folder.mkdir()
        (folder / "headers.h").write_text("".join(f'#include "{part}.h"\n' for part in _RUNTIME))
        (folder / "runtime.cc").write_text("".join(f'#include "{part}.cpp"\n' for part in _RUNTIME))
        for arguments in (["-x", "c++-header", "headers.h"], ["-c", "runtime.cc"]):
            done = subprocess.run([*_compiler(), *arguments], cwd=folder, capture_output=True, text=True)
            if done.returncode:
                raise SetupError(f"cannot compile Verilator's runtime; set {COMPILER.setting}. {done.stderr[-300:]}")

    return install_once("tools/verilator-runtime", [find(COMPILER).version, *_compiler()], fill)
