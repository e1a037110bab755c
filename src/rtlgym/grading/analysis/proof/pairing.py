"""Setting a design beside its reference: their common ports, their clock and resets, and where comparing starts."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from rtlgym.grading.admission.design import Design
from rtlgym.grading.analysis.circuit import baseline_design, one_file, with_parameters
from rtlgym.grading.checks.trace.parameter_trials import parameter_choice
from rtlgym.grading.context import GradingContext
from rtlgym.problem import Problem
from rtlgym.verilog.clocks import find_roles
from rtlgym.verilog.mutants import without_initial_state
from rtlgym.verilog.parameters import default_parameters
from rtlgym.verilog.ports import Port, inputs_and_outputs

_SETTLING_STEPS = 4


class Unknown(Exception):
    """Why nothing can be said. It fails nobody."""


@dataclass(frozen=True)
class DesignPair:
    problem: Problem
    top: str
    reference: Design
    design: Design
    inputs: list[Port]
    outputs: list[Port]
    clock: str | None
    resets: dict[str, int]
    settling: int
    """The half cycles at the start in which resets are asserted and nothing is compared."""
    parameters: dict[str, str]
    """The values of those that the prompt asks for."""


def pair_up(problem: Problem, design: Design, context: GradingContext, setting: Mapping[str, int]) -> DesignPair:
    """`setting` changes the defaults of both sides' parameters."""
    if not problem.reference:
        raise Unknown("The problem has no reference")
    reference = baseline_design(problem, context)
    if problem.top is None or reference is None or reference.ports is None:
        raise Unknown("The reference cannot be read, or has no one top module")
    if setting:
        reference, design = (with_parameters(side, problem.top, setting, context) for side in (reference, design))
    ports = reference.ports or ()
    inputs, outputs = inputs_and_outputs(ports)
    if not outputs or len(inputs + outputs) < len(ports) or not all(port.width for port in ports):
        raise Unknown("The reference has no output, or an inout, array or real port")
    if not set(ports) <= set(design.ports or ()):
        raise Unknown("Its ports differ from the reference's, in a way that the test accepts")
    roles = context.parse(find_roles, one_file(reference), problem.top)
    flags = {port.name for port in inputs if port.width == 1}
    if len(roles.clocks) > 1 or not flags >= set(roles.clocks):
        raise Unknown("The reference has more than one clock")
    # The prompt may leave starting values open. It did if a design without any has passed the test.
    if _uninitialised(design, context) == design:
        reference = _uninitialised(reference, context)
    clock = roles.clocks[0] if roles.clocks else None
    resets = {name: level for name, level in roles.resets.items() if name in flags}
    settling = _SETTLING_STEPS if clock or resets else 0
    asked = parameter_choice(problem, context).asked
    defaults = context.parse(default_parameters, reference.text, problem.top)
    parameters = {name: value for name, value in defaults.items() if name in asked}
    return DesignPair(problem, problem.top, reference, design, inputs, outputs, clock, resets, settling, parameters)


def _uninitialised(design: Design, context: GradingContext) -> Design:
    return replace(
        design, files={name: context.parse(without_initial_state, text) for name, text in design.files.items()}
    )
