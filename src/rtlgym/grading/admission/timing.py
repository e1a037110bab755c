"""A design may keep time only where the reference does. Otherwise a `#` loop could stand in for the clock.

Delays that only decorate logic, such as `q <= #1 d`, are honest. They are taken out, as synthesis would take them out,
unless the reference has its own.
"""

from collections.abc import Iterator
from enum import StrEnum

from pyslang.parsing import TokenKind
from pyslang.syntax import SyntaxKind as K

from rtlgym.grading.admission.mute import ENDERS, PRINTS
from rtlgym.verilog.syntax import Node, Source, find_all, nearest, system_call

_DELAYS = (K.DelayControl, K.Delay3)
_CLOCKS = ("$time", "$stime", "$realtime")
_WAITS = (K.EventControl, K.EventControlWithExpression, K.ImplicitEventControl, K.WaitStatement)
_ASSIGNMENTS = [
    kind for name, kind in K.__members__.items() if name.endswith(("AssignmentExpression", "crementExpression"))
]


class Timing(StrEnum):
    """How much a text has to do with simulated time."""

    NONE = "none"
    REGISTER_DELAYS = "register delays"
    FREE = "free"


def timing_of(source: Source) -> Timing:
    delays = list(_delays(source))
    if any(_time_readings(source)) or not all(map(_is_register_delay, delays)):
        return Timing.FREE
    return Timing.REGISTER_DELAYS if delays else Timing.NONE


def timekeeping(source: Source) -> Iterator[tuple[Node, str]]:
    """The places that keep time, each with why it is refused."""
    for name in _time_readings(source):
        yield name, f"{name.valueText} is no signal of a circuit; count clock cycles instead"
    for loop in find_all(source.root, K.AlwaysBlock, K.ForeverStatement):
        if find_all(loop, *_DELAYS) and find_all(loop, *_ASSIGNMENTS) and not find_all(loop, *_WAITS):
            yield loop, "a loop of `#` delays is no circuit; use the clock or the inputs instead"


def without_delays(source: Source, allowed: Timing) -> str:
    kept = _is_register_delay if allowed is Timing.REGISTER_DELAYS else lambda _: False
    return source.edited(source.rewrite(delay, " ") for delay in _delays(source) if not kept(delay))


def _delays(source: Source) -> Iterator[Node]:
    """Those that can change a signal's timing. One that only puts off a print or an ending cannot."""
    for delay in find_all(source.root, *_DELAYS):
        block = nearest(delay, K.InitialBlock, K.AlwaysBlock)
        if (
            block is None
            or find_all(block, *_ASSIGNMENTS)
            or not all(map(system_call, find_all(block, K.ExpressionStatement)))
        ):
            yield delay
    primitives = {name for name, unit in source.units().items() if unit.kind == K.UdpDeclaration}
    for instance in find_all(source.root, K.HierarchyInstantiation) if primitives else ():
        if instance.type.valueText in primitives and instance.parameters:
            yield instance.parameters


def _time_readings(source: Source) -> Iterator[Node]:
    for name in find_all(source.root, K.SystemName):
        if name.systemIdentifier.valueText in _CLOCKS:
            statement = nearest(name, K.ExpressionStatement)
            call = system_call(statement) if statement else None
            if not (call and call[0].valueText in PRINTS | ENDERS):
                yield name.systemIdentifier


def _is_register_delay(delay: Node) -> bool:
    """`q <= #1 d`, in a block that wakes on one edge of each of its signals."""
    if delay.parent.parent.kind != K.NonblockingAssignmentExpression:
        return False
    block = nearest(delay, K.AlwaysBlock, K.AlwaysFFBlock)
    events = find_all(block, K.SignalEventExpression) if block else []
    edges = {str(event.expr).strip() for event in events if event.edge and event.edge.kind != TokenKind.EdgeKeyword}
    return len(edges) == len(events) > 0
