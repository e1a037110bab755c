"""Running answers that have the same ports on the same made inputs."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from rtlgym.grading.checks.trace.probe import probe_test, trace_text
from rtlgym.grading.checks.trace.samples import Trace
from rtlgym.grading.checks.trace.side_by_side import run_probe
from rtlgym.grading.context import GradingContext
from rtlgym.grading.stimulus.random_inputs import Stimulus, make_stimulus
from rtlgym.selection.answers import Answer
from rtlgym.tools.limits import Limits
from rtlgym.tools.worker import WorkerFailed
from rtlgym.verdict import Verdict
from rtlgym.verilog.clocks import InputRoles, find_roles
from rtlgym.verilog.ports import Port, inputs_and_outputs

_LIMITS = Limits(cpu_seconds=5)
_MOST_PORT_BITS = 16_384


@dataclass(frozen=True)
class Behaviour:
    """What some answers with the same text do."""

    answers: tuple[Answer, ...]
    trace: Trace

    @cached_property
    def text(self) -> bytes:
        return self.trace.text

    @cached_property
    def known_share(self) -> float:
        """Of the bits of its least known output, those that are not x. A bit that is only ever z is unknown too."""
        step = sum(port.width for port in (*self.trace.inputs, *self.trace.outputs))
        start, shares = sum(port.width for port in self.trace.inputs), []
        for port in self.trace.outputs:
            columns = [self.text[bit::step] for bit in range(start, start + port.width)]
            known = sum(len(column) - column.count(b"x") for column in columns if column.strip(b"xz"))
            shares.append(known / max(1, sum(map(len, columns))))
            start += port.width
        return min(shares)


def can_run(ports: Sequence[Port]) -> bool:
    """Inputs can be made only for plain vectors that go one way."""
    directions, widths = {port.direction for port in ports}, [port.width for port in ports]
    return "output" in directions and "inout" not in directions and all(widths) and sum(widths) <= _MOST_PORT_BITS


def behaviours(answers: Sequence[Answer], context: GradingContext) -> list[Behaviour]:
    """Of those of `answers` that compile and run to the end. All must have the same ports."""
    alike: dict[tuple[str, ...], list[Answer]] = {}
    for answer in answers:
        alike.setdefault(tuple(answer.design.files.values()), []).append(answer)
    roles = _common_roles([same[0] for same in alike.values()], context)
    stimulus = make_stimulus([port for port in answers[0].ports if port.direction == "input"], roles, 0)
    together = context.with_group([same[0].design for same in alike.values()])
    traces = ((tuple(same), trace_of(same[0], roles, stimulus, together)) for same in alike.values())
    return [Behaviour(same, trace) for same, trace in traces if trace]


def trace_of(answer: Answer, roles: InputRoles, stimulus: Stimulus, context: GradingContext) -> Trace | None:
    inputs, outputs = inputs_and_outputs(answer.ports)
    test = probe_test(str(answer.problem.top), inputs, outputs, roles, stimulus)
    run = run_probe(answer.problem, answer.design, context, test, _LIMITS)
    return None if isinstance(run, Verdict) else Trace.of(inputs, outputs, trace_text(run), roles)


def _common_roles(answers: Sequence[Answer], context: GradingContext) -> InputRoles:
    """An input is a clock or a reset if any answer uses it so, at the level that most do."""
    each = []
    for answer in answers:
        try:
            each.append(context.worker().call(find_roles, answer.design.text, str(answer.problem.top)))
        except WorkerFailed:
            continue
    uses = [use for roles in each for use in (*dict.fromkeys(roles.clocks).items(), *roles.resets.items())]
    chosen: dict[str, int | None] = {}
    for (name, level), _ in Counter(uses).most_common():
        chosen.setdefault(name, level)
    return InputRoles(
        clocks=sorted(name for name, level in chosen.items() if level is None),
        resets={name: level for name, level in sorted(chosen.items()) if level is not None},
        constants=sorted({constant for roles in each for constant in roles.constants}),
        horizon=max((roles.horizon for roles in each), default=0),
    )
