"""`--quality`: a design's area, delay and power, and how they compare with the reference's."""

from dataclasses import replace

from rtlgym.errors import InputError
from rtlgym.grading.admission.design import Design
from rtlgym.grading.analysis.circuit import baseline_design
from rtlgym.grading.analysis.quality.faithfulness import gates_fault, view_fault
from rtlgym.grading.analysis.quality.synthesis import synthesize
from rtlgym.grading.context import GradingContext
from rtlgym.problem import DESIGN, Problem
from rtlgym.tools.liberty import find_library
from rtlgym.verdict import Quality

# Below these a figure counts as nothing, so that a reference of bare wires still gives a ratio.
_FLOORS = {"area": 0.01, "delay": 0.001, "power": 0.001}
_TRIAL = "module trial(input c, a, b, output reg q); always @(posedge c) q <= q ? a : b; endmodule\n"


def quality_of(problem: Problem, design: Design, view: Design, liberty: str | None, context: GradingContext) -> Quality:
    library = find_library(liberty)
    made = synthesize(problem, design, library, context)
    if made.quality.area is None:
        return made.quality
    relative, other = {}, None
    if reference := baseline_design(problem, context):
        other = context.cached(
            problem, f"synthesis {library}", lambda: synthesize(problem, reference, library, context)
        )
        relative = _relative(made.quality, other.quality)
    fault = view_fault(problem, design, view, context) or gates_fault(problem, design, made, other, context)
    return replace(made.quality, relative=relative, faithful=not fault, note=fault or made.quality.note)


def check_library(liberty: str | None, context: GradingContext) -> Quality:
    """The figures of a small design. A library of the user's that gives none is refused."""
    problem = Problem("trial", "", top="trial")
    quality = synthesize(problem, Design({DESIGN: _TRIAL}, ports=()), find_library(liberty), context).quality
    if liberty and not (quality.area and quality.delay is not None):
        cause = quality.note.removeprefix("It does not synthesize: ") or "Its cells have no area."
        raise InputError(f"--liberty {liberty}: a small design cannot be measured with this library. {cause}")
    return quality


def _relative(own: Quality, other: Quality) -> dict[str, float]:
    return {
        name: round(max(getattr(own, name), floor) / max(getattr(other, name), floor), 6)
        for name, floor in _FLOORS.items()
        if None not in (getattr(own, name), getattr(other, name))
    }
