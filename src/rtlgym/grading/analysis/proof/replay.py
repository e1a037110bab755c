"""Holding a proposed difference to the simulator."""

from rtlgym.grading.admission.design import Design
from rtlgym.grading.analysis.proof.pairing import DesignPair, Unknown
from rtlgym.grading.checks.testbench.port_log import port_log
from rtlgym.grading.checks.trace.mismatch_text import describe, values
from rtlgym.grading.checks.trace.probe import probe_test, trace_text
from rtlgym.grading.checks.trace.samples import Trace, agree
from rtlgym.grading.context import GradingContext
from rtlgym.grading.simulators.simulation import UNTIMED_LIMITS, Test, simulate
from rtlgym.grading.stimulus.random_inputs import replayed
from rtlgym.problem import CheckKind
from rtlgym.verdict import Mismatch, Verdict
from rtlgym.verilog.clocks import InputRoles

_CYCLES_TOLD = 6


def replay(pair: DesignPair, steps: list[int], context: GradingContext) -> tuple[Mismatch, str]:
    """The mismatch in the last cycle of `steps`, and the inputs that lead to it, in words."""
    roles = InputRoles([pair.clock] if pair.clock else [], pair.resets)
    rows = [inputs_at(pair, step, free) for step, free in enumerate(steps)]
    test = probe_test(pair.top, pair.inputs, pair.outputs, roles, replayed(pair.inputs, roles, rows))
    expected, actual = (_trace(pair, side, test, context) for side in (pair.reference, pair.design))
    trace = Trace.of(pair.inputs, pair.outputs, expected, roles)
    mismatch = trace.compare(actual, len(rows) - 2)[1] if len(actual) == len(expected) else None
    if mismatch is None:
        raise Unknown("Yosys proposed a difference that the simulator does not show")
    if not pair.clock:
        return mismatch, f"It is wrong{describe(mismatch)}"
    edges = [{name: bits for name, bits in row.items() if name != pair.clock} for row in rows[: mismatch.sample : 2]]
    told = [f"edge {number}: {values(row)}" for number, row in enumerate(edges, 1)][-_CYCLES_TOLD:]
    return mismatch, f"Inputs at the rising edges of {pair.clock}, {'; '.join(told)}. Then{describe(mismatch)}"


def follows_reference(pair: DesignPair, context: GradingContext) -> bool:
    """Whether, under the problem's own testbench, the design's outputs are the reference's at every moment.

    If they are not, the testbench accepts another latency, idle value or reading, and a difference is no fault.
    """
    if pair.problem.check is not CheckKind.TESTBENCH:
        return False
    histories = []
    for side in (pair.reference, pair.design):
        if isinstance(log := port_log(pair.problem, side, context, pair.outputs), Verdict):
            raise Unknown(f"Yosys proposed a difference that could not be simulated. {log.feedback.rstrip('.')}")
        histories.append({time: bits.encode() for time, bits in log.items()})
    expected = actual = b"x" * sum(port.width for port in pair.outputs)
    for time in sorted({*histories[0], *histories[1]}):
        expected, actual = histories[0].get(time, expected), histories[1].get(time, actual)
        if not agree(expected, actual):
            return False
    return True


def inputs_at(pair: DesignPair, step: int, free: int) -> dict[str, str]:
    """What the miter makes of its free bits."""
    row = {}
    for port in reversed(pair.inputs):
        row[port.name] = f"{free & (1 << port.width) - 1:0{port.width}b}"
        free >>= port.width
    fixed = (pair.resets if step < pair.settling else {}) | ({pair.clock: step % 2} if pair.clock else {})
    return dict(reversed(row.items())) | {name: str(level) for name, level in fixed.items()}


def _trace(pair: DesignPair, side: Design, test: Test, context: GradingContext) -> bytes:
    run = simulate(pair.problem, side, context, test, UNTIMED_LIMITS)
    if isinstance(run, Verdict):
        raise Unknown(f"Yosys proposed a difference that could not be simulated. {run.feedback.rstrip('.')}")
    return trace_text(run)
