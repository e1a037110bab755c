"""What a design's ports do while the problem's testbench runs."""

from collections.abc import Sequence
from dataclasses import replace

from rtlgym.grading.admission.design import Design
from rtlgym.grading.checks.testbench.reference_run import reference_run
from rtlgym.grading.context import GradingContext
from rtlgym.grading.render import render
from rtlgym.grading.simulators.simulation import simulate
from rtlgym.problem import Problem
from rtlgym.verdict import Verdict
from rtlgym.verilog.ports import Port
from rtlgym.verilog.rewrites import with_last_item

_LOG = "rtlgym_ports.txt"


def port_log(
    problem: Problem, design: Design, context: GradingContext, ports: Sequence[Port]
) -> dict[int, str] | Verdict:
    """The bits of `ports`, one after another, at each time at which they change."""
    logger = render("checks/testbench/port_log.sv", file=_LOG, ports=ports)
    files = {name: context.parse(with_last_item, text, str(problem.top), logger) for name, text in design.files.items()}
    reference = reference_run(problem, context)
    run = simulate(
        problem, replace(design, files=files), context, replace(reference.test, writes=[_LOG]), reference.limits
    )
    if isinstance(run, Verdict):
        return run
    rows = (line.partition(" ") for line in run.written[_LOG].decode(errors="replace").splitlines())
    return {int(time): bits for time, _, bits in rows if time.isdigit()}
