"""How much of a design its test reaches, as Verilator counts it."""

from collections import defaultdict
from dataclasses import replace

from rtlgym.grading.admission.design import Design
from rtlgym.grading.checks.design_check import design_check
from rtlgym.grading.context import BrokenProblem, GradingContext
from rtlgym.grading.settings import SimulatorName
from rtlgym.grading.simulators.simulation import simulate
from rtlgym.problem import Problem
from rtlgym.verdict import Coverage, Verdict

_COUNTS = "coverage.dat"
_LINES_TOLD = 20


def coverage_of(problem: Problem, design: Design, context: GradingContext) -> Coverage:
    verilator = context.with_simulator(SimulatorName.VERILATOR)
    try:
        if (found := design_check(problem).verilog_test(problem, verilator)) is None:
            return Coverage(note="Coverage needs a trace or a testbench.")
    except BrokenProblem as error:
        return Coverage(note=f"The problem does not run under Verilator: {error}")
    test, limits = found
    test = replace(test, writes=[_COUNTS], flags=("--coverage-line", "--coverage-toggle"))
    run = simulate(problem, design, verilator, test, limits)
    if isinstance(run, Verdict):
        return Coverage(note=f"It does not run under Verilator. {run.feedback}")
    lines, toggles = _points(run.written[_COUNTS].decode(errors="replace"), design)
    missed = sorted({int(line) for (_, line, *_), count in lines.items() if not count})
    return Coverage(_share(lines), _share(toggles), tuple(missed[:_LINES_TOLD]))


Points = dict[tuple[str, ...], int]


def _points(text: str, design: Design) -> tuple[Points, Points]:
    """The counts of the design's lines and of its toggles, by place, summed over a module's instances."""
    lines: Points = defaultdict(int)
    toggles: Points = defaultdict(int)
    for row in text.split("\n")[1:-1]:
        keys, _, count = row.rpartition("' ")
        point = dict(field.split("\x02", 1) for field in keys.split("\x01")[1:])
        if point["f"].removeprefix("./") in design.files:
            points = toggles if point["page"].startswith("v_toggle") else lines
            points[point["f"], point["l"], point["n"], point["o"]] += int(count)
    return lines, toggles


def _share(points: Points) -> float:
    return round(sum(count > 0 for count in points.values()) / len(points), 4) if points else 1.0
