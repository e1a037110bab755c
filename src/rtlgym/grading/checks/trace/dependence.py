"""Which inputs a design's outputs depend on, found by disturbing one input at a time under a made stimulus.

It needs no reference's timing, and `& 0` does not fool it as it would a search of the text.
"""

from collections.abc import Collection, Mapping, Sequence

from rtlgym.grading.admission.design import Design
from rtlgym.grading.checks.trace.reference_run import MADE_LIMITS, Trial
from rtlgym.grading.context import GradingContext
from rtlgym.grading.render import render
from rtlgym.grading.simulators.simulation import Test, simulate
from rtlgym.grading.stimulus.random_inputs import make_stimulus
from rtlgym.problem import Problem
from rtlgym.verdict import Verdict
from rtlgym.verilog.clocks import InputRoles
from rtlgym.verilog.ports import Port, inputs_and_outputs

CLEARLY = 16
"""An input that changes this many samples of the reference must change some of any right design's."""

_COUNTS = "counts.txt"
_MOST_COPIES = 32


def changed_samples(
    problem: Problem,
    design: Design,
    context: GradingContext,
    ports: Sequence[Port],
    roles: InputRoles,
    disturbed: Collection[str],
    parameters: Mapping[str, object],
) -> dict[str, int] | Verdict:
    """For each `disturbed` input, the samples that it changes in the outputs among `ports`, counted up to `CLEARLY`."""
    inputs, outputs = inputs_and_outputs([port for port in ports if port.width])
    copies = [port for port in inputs if port.name in disturbed][:_MOST_COPIES]
    if not copies or not outputs:
        return {port.name: 0 for port in copies}
    stimulus = make_stimulus(inputs, roles, 0)
    values = {"top": problem.top, "inputs": inputs, "outputs": outputs, "roles": roles, "parameters": parameters}
    probe = render("checks/trace/dependence.sv", **values, disturbed=copies, skipped=stimulus.skipped, enough=CLEARLY)
    test = Test(f"`timescale 1ps/1ps\n{stimulus.text}{probe}", stimulus.tops, stimulus.files, [_COUNTS])
    run = simulate(problem, Trial(further=True).subject(design), context, test, MADE_LIMITS)
    if isinstance(run, Verdict):
        return run
    # With no x, copies can differ by their starting values alone, but not in the rerun where those are all zero.
    counts = zip(*(map(int, files[_COUNTS].split()) for files in (run.written, *run.rewritten)), strict=True)
    return {port.name: min(each) for port, each in zip(copies, counts, strict=True)}
