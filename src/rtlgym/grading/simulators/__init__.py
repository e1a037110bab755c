"""The simulators, behind one protocol. To add one, add a module that defines `SIMULATOR`, and a `SimulatorName`."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Protocol

from rtlgym.tools.limits import Limits, Outcome
from rtlgym.tools.sandbox import Job


@dataclass(frozen=True)
class Build:
    """What to compile: files of the job's first folder, in order. They may hold any number of designs."""

    sources: Sequence[str]
    tops: Sequence[str] = ()
    """With none, every module that nothing instantiates is one."""
    flags: Sequence[str] = ()
    """For the simulator's own compiler."""
    allows_missing_modules: bool = False
    dumps_waveform: bool = False


class Simulator(Protocol):
    """Compile errors are lines of the form `FILE:LINE: error: MESSAGE`."""

    name: str
    four_state: bool
    """It has x and z."""
    fallback: str | None = None
    """The simulator that runs the valid SystemVerilog that this one refuses."""

    def versions(self) -> dict[str, str]:
        """Of the programs that it runs, by name."""

    def folders(self) -> tuple[Path, ...]:
        """What a sandbox must show for it to run. The first call may install it."""

    def compile(self, job: Job, build: Build) -> Outcome:
        """Check that `build` compiles."""

    def run(self, job: Job, build: Build, limits: Limits) -> list[Outcome]:
        """The outcome of compiling, and if that succeeds, of the simulation."""

    def run_each(self, job: Job, builds: Mapping[str, Build], limits: Limits) -> int:
        """`run` each build in its subfolder, all in one sandbox, until one fails. Returns how many ended well."""
        return 0

    def reruns(self, job: Job, limits: Limits) -> Iterator[Outcome]:
        """After `run`, with no x to work with: the same simulation again, with other values where an x would be."""
        return iter(())

    def lowering(self, text: str) -> Callable[[dict[str, str]], dict[str, str]] | None:
        """The function that rewrites files so that it simulates them rightly, if `text` may need that."""
        return None


def simulator_named(name: str) -> Simulator:
    simulator: Simulator = import_module(f"{__name__}.{name}").SIMULATOR
    return simulator
