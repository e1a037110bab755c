"""What a design that passed the testbench must also do, where there is a reference that passes it too.

None of it compares timing or idle values with the reference's, unless the prompt is known to fix them.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace

from rtlgym.grading.admission.design import Design
from rtlgym.grading.checks.design_check import reference_design
from rtlgym.grading.checks.further_tests import failure, introduced
from rtlgym.grading.checks.testbench.ports import checked_outputs, dut_instances
from rtlgym.grading.checks.testbench.reference_run import reference_run
from rtlgym.grading.checks.testbench.vectors_tried import vectors_tried
from rtlgym.grading.checks.testbench.verdict import testbench_verdict
from rtlgym.grading.checks.trace.comparison import compare, is_comparable
from rtlgym.grading.checks.trace.dependence import CLEARLY, changed_samples
from rtlgym.grading.checks.trace.parameter_trials import parameter_choice, parameter_verdicts
from rtlgym.grading.checks.trace.reference_run import Trial, reference_roles
from rtlgym.grading.context import GradingContext
from rtlgym.problem import TESTBENCH, Problem
from rtlgym.verdict import Verdict
from rtlgym.verilog.clocks import find_roles
from rtlgym.verilog.parameters import given_parameters
from rtlgym.verilog.ports import Port, ports_under

IGNORES_AN_INPUT = "The testbench passes, but no output depends on the input"
"""How the feedback of the last of these tests begins."""

_LEAVES_INPUTS_OPEN = re.compile(
    r"undefined|unspecified|don.?t.care|doesn.?t matter|does not matter|assum|guarantee|never|always|valid|ignore"
    r"|legal|only|one.?hot|bcd|decimal|any value|anything|either|unused|reserved|approx|toleran|within|\bmay\b",
    re.IGNORECASE,
)
_HAS_SPECIAL_CASES = re.compile(r"[/%]|\b(default|posedge|negedge|always_latch)\b|#\s*\d")


def further_verdicts(
    problem: Problem, design: Design, context: GradingContext, passed: Verdict, seed: int
) -> Iterator[Verdict]:
    reference = reference_design(problem, context)
    has_top = reference.ports is not None and design.ports is not None
    if has_top:
        trial = Trial(True, seed, tested_parameters(problem, reference, context), exact_outputs(problem, context))
        has_ports = {port.name for port in reference.ports or ()} <= {port.name for port in design.ports or ()}
        is_alike = has_ports and bool(trial.outputs or parameter_choice(problem, context).settings)
        if is_alike and is_comparable(problem, context, trial):
            compared = compare(problem, design, context, trial)
            if trial.outputs:
                yield introduced(compared, "Beside the reference, under random inputs")
            # A design with the reference's timing and idle values must keep them under other parameters.
            is_alike = compared.passed
        yield from parameter_verdicts(problem, design, context, passed, trial if is_alike else None)
    if problem.second_testbench:
        second = replace(problem, hidden={TESTBENCH: problem.second_testbench}, pass_pattern=None)
        expected = reference_run(second, context, seed)
        verdict = testbench_verdict(second, design, context, expected)
        yield introduced(verdict, "Under a second testbench")
    if has_top:
        yield from _ignored_inputs(problem, design, context)


def exact_outputs(problem: Problem, context: GradingContext) -> tuple[str, ...]:
    """Those that the problem names, or all that a testbench with few vectors checks of a plain function."""

    def of_a_plain_function() -> tuple[str, ...]:
        reference = reference_design(problem, context)
        if _LEAVES_INPUTS_OPEN.search(problem.prompt) or _HAS_SPECIAL_CASES.search(reference.text):
            return ()
        tried = vectors_tried(problem, reference, context)
        return checked_outputs(problem, context) if tried and tried.are_few else ()

    return problem.exact_outputs or context.cached(problem, "exact outputs", of_a_plain_function)


def tested_parameters(problem: Problem, design: Design, context: GradingContext) -> dict[str, str]:
    """The values that the testbench gives the design's parameters."""
    test = reference_run(problem, context).test.text
    if "#" not in design.text and "parameter" not in design.text:
        return {}
    given = context.parse(given_parameters, test + design.text, str(problem.top))
    return {name: value for name, value in given.items() if value is not None}


def reference_dependence(problem: Problem, context: GradingContext) -> dict[str, int]:
    """For each input, the samples that it changes in the reference's checked outputs."""

    def measure() -> dict[str, int]:
        reference, checked = reference_design(problem, context), checked_outputs(problem, context)
        parameters = tested_parameters(problem, reference, context)
        ports = [
            p for p in _ports(problem, reference, context, parameters) if p.direction == "input" or p.name in checked
        ]
        names, roles = [port.name for port in ports], reference_roles(problem, context)
        changed = changed_samples(problem, reference, context, ports, roles, names, parameters)
        return {} if isinstance(changed, Verdict) else changed

    return context.cached(problem, "dependence", measure)


def _ignored_inputs(problem: Problem, design: Design, context: GradingContext) -> Iterator[Verdict]:
    needed = [name for name, count in reference_dependence(problem, context).items() if count >= CLEARLY]
    reference = reference_design(problem, context)
    if not needed or design.files == reference.files:
        return
    names, own = ([port.name for port in side.ports or ()] for side in (reference, design))
    instances = dut_instances(problem, context)
    if any(dut.instance.startswith("rtlgym_") for dut in instances):
        needed = [name for name in needed if name in own]  # A wrapper of our own makes some ports optional.
    elif any(isinstance(port, int) for dut in instances for port in dut.driven):
        needed = [dict(zip(names, own, strict=False)).get(name, name) for name in needed]
    parameters = tested_parameters(problem, design, context)
    roles = (
        reference_roles(problem, context)
        if set(names) == set(own)
        else context.parse(find_roles, design.text, str(problem.top))
    )
    ports = _ports(problem, design, context, parameters)
    changed = changed_samples(problem, design, context, ports, roles, needed, parameters)
    if isinstance(changed, Verdict):
        yield introduced(changed, "Under random inputs")
    elif ignored := [f"`{name}`" for name in needed if not changed.get(name)]:
        yield failure(f"{IGNORES_AN_INPUT} {', '.join(ignored)}.")


def _ports(
    problem: Problem, design: Design, context: GradingContext, parameters: Mapping[str, object]
) -> tuple[Port, ...]:
    return (context.parse(ports_under, design.text, str(problem.top), parameters) if parameters else design.ports) or ()
