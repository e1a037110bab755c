"""A short search for inputs that tell a mutant from its reference, with which to strengthen a module's test."""

from dataclasses import replace

from rtlgym.grading.admission.design import Design
from rtlgym.grading.analysis.proof.miter import miter_job
from rtlgym.grading.analysis.proof.pairing import DesignPair, Unknown
from rtlgym.grading.analysis.proof.replay import inputs_at
from rtlgym.grading.analysis.proof.search import search
from rtlgym.grading.checks.trace.module.bench import Bench
from rtlgym.problem import DESIGN
from rtlgym.tools.limits import Limits
from rtlgym.verilog.parameters import with_defaults

# Conflicts bound the search, so that a busy machine finds what an idle one does.
_ENGINE = ("bmc3 -F 20 -C 2000; write_cex -a steps.txt", Limits(cpu_seconds=3))


def counterexample(bench: Bench, mutant: Design) -> list[int]:
    """The inputs of each step, or nothing."""
    clocks, resets = bench.roles.clocks, bench.roles.resets
    if len(clocks) > 1 or bench.flat.wrapper:
        return []
    sides = [
        replace(
            side,
            library={},
            files=bench.context.parse(with_defaults, {DESIGN: side.text}, "", bench.top, bench.parameters)[0],
        )
        for side in (bench.reference, mutant)
    ]
    ports = (bench.inputs, bench.outputs, clocks[0] if clocks else None, resets)
    pair = DesignPair(bench.problem, bench.top, sides[0], sides[1], *ports, 2 * bench.directed.reset_cycles, {})
    try:
        with miter_job(pair, bench.context) as job:
            steps = search(job, [_ENGINE]).steps
    except Unknown:
        return []
    rows = (inputs_at(pair, step, free) for step, free in enumerate(steps))
    return [int("0" + "".join(row[port.name] for port in bench.inputs), 2) for row in rows]
