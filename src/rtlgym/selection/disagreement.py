"""A short input on which two groups of answers differ. That is usually where the specification is unclear."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

from rtlgym.grading.checks.trace.mismatch_text import literal
from rtlgym.grading.checks.trace.samples import Trace, agree
from rtlgym.grading.context import GradingContext
from rtlgym.grading.stimulus.random_inputs import replayed
from rtlgym.selection.behaviour import trace_of
from rtlgym.selection.vote import Group

_TRIALS = 40
_SHOWN_ROWS = 16

Values = dict[str, str]


@dataclass(frozen=True)
class Step:
    """Half a clock cycle, as binary strings by port name."""

    inputs: Values
    chosen: Values
    other: Values


def disagreement(chosen: Group, other: Group, context: GradingContext) -> list[Step]:
    """Steps that end in the first difference. There are none if the ports differ, or if only an x does."""
    if not (chosen.behaviour and other.behaviour and chosen.answer.ports == other.answer.ports):
        return []
    trace = chosen.behaviour.trace
    steps = _until_they_differ(trace, other.behaviour.trace)
    # Whole cycles are cut, so that the clock keeps its phase. The first holds the reset, if there is one.
    cycle = 2 if trace.roles.clocks else 1
    kept, size = cycle * bool(trace.roles.resets), cycle << (len(steps) // cycle // 2).bit_length()
    start, trials = kept, 0
    while size >= cycle and trials < _TRIALS:
        if start + size >= len(steps):
            start, size = kept, size // 2
            continue
        stimulus = replayed(trace.inputs, trace.roles, [step.inputs for step in steps[:start] + steps[start + size :]])
        first, second = (trace_of(group.answer, trace.roles, stimulus, context) for group in (chosen, other))
        shorter, trials = _until_they_differ(first, second) if first and second else [], trials + 1
        steps, start = (shorter, start) if shorter else (steps, start + size)
    return steps


def _until_they_differ(first: Trace, second: Trace) -> list[Step]:
    steps = []
    for (inputs, ours), (_, theirs) in zip(first.samples(), second.samples(), strict=False):
        steps.append(Step(inputs, ours, theirs))
        if any(_differ(ours[name], theirs[name]) for name in ours):
            return steps
    return []


def _differ(first: str, second: str) -> bool:
    return not agree(first.encode(), second.encode()) and not agree(second.encode(), first.encode())


def table(steps: Sequence[Step]) -> str:
    """A row for each step. An output that differs shows the other group's value beside the chosen one's."""
    skipped = max(0, len(steps) - _SHOWN_ROWS)
    rows = [[*steps[0].inputs, *steps[0].chosen]]
    for step in islice(steps, skipped, None):
        outputs = [
            literal(bits) + f" or {literal(step.other[name])}" * _differ(bits, step.other[name])
            for name, bits in step.chosen.items()
        ]
        rows.append([*map(literal, step.inputs.values()), *outputs])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
    return "\n".join([lines[0], *[f"({skipped} earlier steps)"] * bool(skipped), *lines[1:]])
