"""Icarus Verilog, the default simulator: it has x and z, and starts in milliseconds."""

import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path

from rtlgym.grading.settings import SimulatorName
from rtlgym.grading.simulators import Build, Simulator
from rtlgym.tools.icarus import compiler_command
from rtlgym.tools.limits import Killed, Limits, Outcome
from rtlgym.tools.programs import ICARUS, find
from rtlgym.tools.sandbox import Job, Step
from rtlgym.verilog.lowering import lower, may_need_lowering

_COMPILE_LIMITS = Limits(cpu_seconds=10)
_ENV = {"TMPDIR": "."}


class Icarus(Simulator):
    name = SimulatorName.ICARUS
    four_state = True
    fallback = SimulatorName.VERILATOR

    def versions(self) -> dict[str, str]:
        return {"iverilog": find(ICARUS).version}

    def folders(self) -> tuple[Path, ...]:
        return find(ICARUS).folders

    def compile(self, job: Job, build: Build) -> Outcome:
        return job.run(_compiling(job, build), _COMPILE_LIMITS, env=_ENV)

    def run(self, job: Job, build: Build, limits: Limits) -> list[Outcome]:
        compiled, *ran = job.run_in_turn(_steps(job, build, limits), env=_ENV)
        return [compiled, *map(_unless_stopped, ran)]

    def run_each(self, job: Job, builds: Mapping[str, Build], limits: Limits) -> int:
        steps = [step for name, build in builds.items() for step in _steps(job, build, limits, name)]
        outcomes = job.run_in_turn(steps, env=_ENV) if steps else []
        return sum(outcome.ok for outcome in outcomes[1::2])

    def lowering(self, text: str) -> Callable[[dict[str, str]], dict[str, str]] | None:
        return lower if may_need_lowering(text) else None


def _steps(job: Job, build: Build, limits: Limits, subfolder: str = "") -> list[Step]:
    vvp = [str(find(ICARUS).path.with_name("vvp")), "-N", "sim.vvp", "-vcd" if build.dumps_waveform else "-none"]
    return [Step(_compiling(job, build), _COMPILE_LIMITS, subfolder), Step(vvp, limits, subfolder)]


def _compiling(job: Job, build: Build) -> list[str]:
    command = [*compiler_command(job), "-g2012", "-o", "sim.vvp", *(f"-s{top}" for top in build.tops), *build.flags]
    command += ["-i"] if build.allows_missing_modules else []
    return [*command, *(f"./{name}" for name in build.sources)]


def _unless_stopped(outcome: Outcome) -> Outcome:
    """vvp treats SIGTERM as a silent `$stop`. Under `-N` either gives status 1, and only the second is a proper end."""
    if outcome.code != 1 or outcome.exceeded:
        return outcome
    if "$stop called" in outcome.output:
        return replace(outcome, code=0)
    if not re.search("error|fatal", outcome.output, re.IGNORECASE):
        raise Killed("vvp")
    return outcome


SIMULATOR = Icarus()
