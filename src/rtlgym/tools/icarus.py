"""Compiling and simulating with Icarus Verilog, in a job."""

import shlex
from collections.abc import Sequence
from pathlib import Path

from rtlgym.tools.limits import Limits, Outcome
from rtlgym.tools.programs import ICARUS, find
from rtlgym.tools.sandbox import Job, Step

_COMPILE_LIMITS = Limits(cpu_seconds=10)
_ENV = {"TMPDIR": "."}


def folders() -> tuple[Path, ...]:
    return find(ICARUS).folders


def compiler_command(job: Job) -> list[str]:
    """`iverilog`, as `job` must call it."""
    path = find(ICARUS).path
    if shlex.quote(str(path)) == str(path):
        return [str(path)]
    # iverilog hands its own folder to a shell, unquoted.
    link = job.root / "tmp" / "ivl"
    if not link.is_symlink():
        link.symlink_to(path.parent.parent / "lib" / "ivl")
    return [str(path), "-B", job.inside("tmp/ivl")]


def compile_sources(job: Job, sources: Sequence[str], tops: Sequence[str], flags: Sequence[str] = ()) -> Outcome:
    """Compile files of the job's first folder, in order. With no `tops`, every uninstantiated module is one."""
    return job.run(*_compiling(job, sources, tops, flags), env=_ENV)


def simulate(
    job: Job, sources: Sequence[str], tops: Sequence[str], flags: Sequence[str], limits: Limits, waveform: bool = False
) -> list[Outcome]:
    """The outcome of `compile_sources`, and if that succeeds, of the run.

    `$stop` ends the run, and `$dumpvars` does nothing without `waveform`.
    """
    vvp = [str(find(ICARUS).path.with_name("vvp")), "-n", "sim.vvp", "-vcd" if waveform else "-none"]
    return job.run_in_turn([_compiling(job, sources, tops, flags), (vvp, limits)], env=_ENV)


def _compiling(job: Job, sources: Sequence[str], tops: Sequence[str], flags: Sequence[str]) -> Step:
    command = [*compiler_command(job), "-g2012", "-o", "sim.vvp", *(f"-s{top}" for top in tops), *flags]
    return [*command, *(f"./{name}" for name in sources)], _COMPILE_LIMITS
