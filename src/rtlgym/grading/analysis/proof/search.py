"""Asking ABC, the model checker that comes with Yosys, whether the miter's `bad` output can ever be 1.

Each engine has a cap in CPU time. ABC's own time limits are not used, since they are in wall time.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from rtlgym.grading.analysis.circuit import report
from rtlgym.tools.limits import Limits
from rtlgym.tools.sandbox import Job
from rtlgym.tools.yosys import run_abc

MAX_CYCLES = 64

# Two steps become one frame, which leaves the clock constant.
_READ = "read miter.aig; zeropo -N {ignored}; frames -F 2; orpos; scleanup; addflop"
_BAD, _COMPARED = _READ.format(ignored=1), _READ.format(ignored=0)
_SAVE = "write_cex -a steps.txt"
_ENGINES = (
    (f"bmc3 -F 8 -C 1000; {_SAVE}", Limits(cpu_seconds=1)),
    # Induction finds the signals that are equal and merges them. Its inputs stay as they were.
    (f"scorr; dc2; addflop; pdr -q; {_SAVE}", Limits(cpu_seconds=3)),
    (f"bmc3 -F {MAX_CYCLES} -v; {_SAVE}", Limits(cpu_seconds=3)),
)


@dataclass(frozen=True)
class Finding:
    proved: bool = False
    cycles: int = 0
    """The cycles in which the output cannot be 1."""
    steps: list[int] = field(default_factory=list)
    """The free inputs, step by step, that make it 1 in the last cycle."""


def search(job: Job, engines: Sequence[tuple[str, Limits]] = _ENGINES) -> Finding:
    cycles = 0
    for engine, limits in engines:
        said = run_abc(job, f"{_BAD}; {engine}", limits).output
        if "was asserted in frame" in said and (witness := report(job, "steps.txt")):
            return Finding(steps=_steps(witness, report(job, "miter.map")))
        if _never(said):
            return Finding(proved=True)
        # The last frame that a capped run names may be unfinished.
        reached = re.findall(r"No output asserted in (\d+) frames", said) or re.findall(r"(?m)^ *(\d+) \+ :", said)
        cycles = max([cycles, *map(int, reached)])
    return Finding(cycles=cycles)


def compares_nothing(job: Job) -> bool:
    """Whether the reference is always x, or the limits allow no input, so that anything could be proved."""
    return _never(run_abc(job, f"{_COMPARED}; pdr", Limits(cpu_seconds=1)).output)


def _never(said: str) -> bool:
    # The second is how PDR, with no time limit, reports an output that is already a constant 0.
    return "Property proved" in said or "All outputs solved" in said


def _steps(witness: str, names: str) -> list[int]:
    """A witness is a line for the initial state, then a line of input bits for each frame."""
    bits = {int(index): int(bit) for index, bit in re.findall(r"(?m)^input (\d+) (\d+) rtlgym_free$", names)}
    frames = [line.partition("#")[0].strip() for line in witness.splitlines()[1:]]
    halves = [half for frame in frames if frame for half in (frame[: len(frame) // 2], frame[len(frame) // 2 :])]
    return [sum(1 << bit for index, bit in bits.items() if half[index] == "1") for half in halves]
