"""Running a group's designs side by side in one simulation, under one stimulus, with one start of the sandbox.

A design's trace must not depend on its neighbours. So each gets module names that no other can spell, and the whole
run gets the caps of one design. Only a run that ends well is used. After any other, each design runs alone, and its
verdict comes from that run. The reference is never among them.
"""

from collections.abc import Hashable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from rtlgym.grading.admission.design import Design
from rtlgym.grading.admission.mute import ENDING_CALL
from rtlgym.grading.admission.separation import separated
from rtlgym.grading.checks.trace.probe import TRACE
from rtlgym.grading.checks.trace.samples import Trace
from rtlgym.grading.context import GradingContext, Group
from rtlgym.grading.simulators import Build
from rtlgym.grading.simulators.compilation import diagnostics_of, write_sources
from rtlgym.grading.simulators.simulation import TEST_FILE, Run, SideBySide, Test, simulate
from rtlgym.problem import Problem
from rtlgym.tools.limits import MIB, Limits
from rtlgym.tools.worker import WorkerFailed
from rtlgym.verdict import Verdict

_OURS = "rtlgym"
_MOST_TRACE_BYTES = 64 * MIB
_MOST_COMPILES = 3


@dataclass(eq=False)
class _Member:
    design: Design
    prefix: str
    text: str | None = None
    """Once it is separated."""
    traces: dict[Hashable, bytes | None] = field(default_factory=dict)
    """By test. None means that it must run alone."""


def run_probe(
    problem: Problem, design: Design, context: GradingContext, test: Test, limits: Limits, expected: Trace | None = None
) -> Run | Verdict:
    """As `simulate`, for a test that writes a trace. `expected` is needed if its stimulus could read the outputs."""
    member = _members(context.group).get(_key(design)) if context.group else None
    if member is None or context.group is None or test.side_by_side is None or not context.simulator.four_state:
        return simulate(problem, design, context, test, limits)
    key = (test.text, *test.reads.values())
    if key not in member.traces:
        # Those that have behaved like this design so far will meet the same tests.
        members = _members(context.group).values()
        company = [other for other in members if other.traces == member.traces and _fits_beside(other, member)]
        company = [member, *(other for other in company if other is not member)]
        company = company[: _MOST_TRACE_BYTES // expected.size if expected else None]
        traces = _run_together(problem, company, context, test, limits, expected) if len(company) > 1 else {}
        for other in company:
            other.traces[key] = traces.get(other)
    if (trace := member.traces.get(key)) is not None:
        return Run({TRACE: trace}, 0, context.simulator.name)
    run = simulate(problem, design, context, test, limits)
    if isinstance(run, Run) and run.simulator == context.simulator.name:
        member.traces[key] = run.written[TRACE]
    return run


def _members(group: Group) -> dict[Hashable, _Member]:
    """Designs that differ only in their layout are one member."""
    if not group.members:
        for number, design in enumerate(filter(_can_share, group.designs)):
            group.members.setdefault(_key(design), _Member(design, f"{_OURS}_{number}_"))
    return group.members


def _can_share(design: Design) -> bool:
    """It cannot end the run, or name a neighbour. A problem's own modules could hold state that all would share."""
    return not design.library and not any(word in design.text for word in (ENDING_CALL, _OURS))


def _key(design: Design) -> Hashable:
    """A space in a string is part of its value."""
    return design.text if '"' in design.text else tuple(design.text.split())


def _fits_beside(other: _Member, member: _Member) -> bool:
    return set(other.design.ports or ()) == set(member.design.ports or ())


def _run_together(
    problem: Problem,
    company: Sequence[_Member],
    context: GradingContext,
    test: Test,
    limits: Limits,
    expected: Trace | None,
) -> dict[_Member, bytes]:
    assert test.side_by_side
    files = {f"{member.prefix}.sv": member for member in company if _is_separated(member, context)}
    for _ in range(_MOST_COMPILES):
        if len(files) < 2:
            break
        with context.sandbox.job(context.simulator.folders()) as job:
            job.write("job", {**problem.context, **test.reads, **{name: str(m.text) for name, m in files.items()}})
            text = test.side_by_side.text([f"{member.prefix}{problem.top}" for member in files.values()])
            build = Build([*write_sources(job, {TEST_FILE: text}, context), *files], test.tops, test.flags)
            compiled, *ran = context.simulator.run(job, build, limits)
            if ran and ran[0].ok:
                traces = _split(job.read(f"job/{TRACE}") or b"", test.side_by_side, len(files), expected)
                return dict(zip(files.values(), traces, strict=False))
        blamed = {error.file for error in diagnostics_of(compiled)} & files.keys()
        if ran or not blamed:
            break
        files = {name: member for name, member in files.items() if name not in blamed}
    return {}


def _is_separated(member: _Member, context: GradingContext) -> bool:
    if member.text is None:
        with suppress(WorkerFailed):
            member.text = context.worker().call(separated, member.design.files, member.prefix)
    return member.text is not None


def _split(written: bytes, shape: SideBySide, count: int, expected: Trace | None) -> list[bytes]:
    """Each design's own trace. There are none if the inputs, with no outputs to go by, were not the reference's."""
    inputs, outputs = shape.input_bits, shape.output_bits
    row, step = inputs + outputs * count, inputs + outputs
    trace = bytearray(expected.text if expected else len(written) // row * step)
    if not written or len(written) % row or len(written) // row != len(trace) // step:
        return []
    # A trace has far more samples than bits in a sample, so it is copied a column at a time.
    for bit in range(inputs):
        if not expected:
            trace[bit::step] = written[bit::row]
        elif trace[bit::step] != written[bit::row]:
            return []
    distinct: dict[bytes, bytes] = {}

    def of_design(start: int) -> bytes:
        for bit in range(outputs):
            trace[inputs + bit :: step] = written[start + bit :: row]
        return distinct.setdefault(text := bytes(trace), text)

    return [of_design(inputs + outputs * number) for number in range(count)]
