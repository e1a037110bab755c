"""Verilator, which takes more SystemVerilog than Icarus, but has no x or z and needs seconds to build.

A simulation is built without `make`: the model is one C++ file, linked to a runtime that is compiled once and kept.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from rtlgym.grading.settings import SimulatorName
from rtlgym.grading.simulators import Build, Simulator
from rtlgym.tools.limits import MIB, Limits, Outcome
from rtlgym.tools.programs import find
from rtlgym.tools.sandbox import Job
from rtlgym.tools.verilator import COMPILER, cxx_command, run_verilator, runtime_folder, shown, version

_BUILD_LIMITS = Limits(cpu_seconds=60, memory_bytes=4096 * MIB)
# The design's own `unique case` must not end the run, and what is x starts as noise, not as a lucky zero.
_SIMULATION_FLAGS = ("--timing", "--assert", "--no-assert-case", "--x-assign", "unique", "--x-initial", "unique")
_ZEROS, _ONES, _NOISE = range(3)
_OTHER_FILLS = ((_ZEROS, 1), (_ONES, 1), (_NOISE, 2), (_NOISE, 3))
_QUIET_FLAGS = ("-Wno-lint", "-Wno-style", "-Wno-BLKANDNBLK", "-Wno-ENUMVALUE", "-Wno-PROCASSWIRE")


class Verilator(Simulator):
    name = SimulatorName.VERILATOR
    four_state = False

    def versions(self) -> dict[str, str]:
        return {"verilator": version()}

    def folders(self) -> tuple[Path, ...]:
        compiler = find(COMPILER)
        own = (compiler.path.parent.parent,) if compiler.origin == "conda-forge" else ()
        return (*shown(), runtime_folder(), *own, *compiler.folders)

    def compile(self, job: Job, build: Build) -> Outcome:
        return _verilate(job, build, ["--lint-only"])

    def run(self, job: Job, build: Build, limits: Limits) -> list[Outcome]:
        compiled = _verilate(job, build, ["--cc", "--main", "--prefix", "Vsim", "--Mdir", "model"])
        if not compiled.ok or not (compiled := _link(job)).ok:
            return [compiled]
        # Under Landlock the linker may not change a file's mode.
        (job.root / job.folders[0] / "sim").chmod(0o700)
        return [compiled, _simulate(job, limits, _NOISE, seed=1)]

    def reruns(self, job: Job, limits: Limits) -> Iterator[Outcome]:
        return (_simulate(job, limits, fill, seed) for fill, seed in _OTHER_FILLS)


def _simulate(job: Job, limits: Limits, fill: int, seed: int) -> Outcome:
    return job.run(["./sim", "+verilator+quiet", f"+verilator+rand+reset+{fill}", f"+verilator+seed+{seed}"], limits)


def _verilate(job: Job, build: Build, mode: Sequence[str]) -> Outcome:
    sources, flags = list(build.sources), [*mode, *_SIMULATION_FLAGS, *_QUIET_FLAGS, *build.flags]
    flags += ["-Wno-MODMISSING"] if build.allows_missing_modules else []
    if build.tops:
        # Each top keeps its name, so that the others can refer to it.
        instances = "".join(f"\\{top} \\{top} ();" for top in build.tops)
        job.write(job.folders[0], {"rtlgym_top.sv": f"module rtlgym_top; {instances} endmodule\n"})
        sources, flags = [*sources, "rtlgym_top.sv"], [*flags, "--top-module", "rtlgym_top"]
    outcome = run_verilator(job, sources, flags)
    errors = re.findall(r"(?m)^%Error[-\w]*: (?:\./)?([^:\n]+):(\d+):\d+: (.*)", outcome.output)
    said = "".join(f"{name}:{line}: error: {message}\n" for name, line, message in errors)
    return replace(outcome, output=said or outcome.output)


def _link(job: Job) -> Outcome:
    model, runtime = job.root / job.folders[0] / "model", runtime_folder()
    parts = "".join(f'#include "{path.name}"\n' for path in sorted(model.glob("*.cpp")))
    job.write(job.folders[0], {"model/all.cc": parts})
    command = [*cxx_command(), "-include", str(runtime / "headers.h"), "model/all.cc", str(runtime / "runtime.o")]
    return job.run([*command, "-latomic", "-o", "sim"], _BUILD_LIMITS)


SIMULATOR = Verilator()
