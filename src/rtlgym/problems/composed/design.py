"""What a composed design does. It has no names, no words and no Verilog."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property


@dataclass(frozen=True)
class Signal:
    number: int
    role: str
    """What it is for, such as `data` or `enable`. Only its name depends on this."""
    width: int = 1
    signed: bool = False


@dataclass(frozen=True)
class Constant:
    value: int
    width: int


@dataclass(frozen=True)
class Operation:
    operator: str
    operands: tuple["Expression", ...]
    width: int
    amount: int = 0
    """The operator's own number: a step, a distance, a limit or a position."""


Expression = Signal | Constant | Operation


@dataclass(frozen=True)
class Assign:
    target: Signal
    value: Expression


@dataclass(frozen=True)
class Split:
    """`high` takes the upper bits of `value`, and `target` the rest."""

    target: Signal
    high: Signal
    value: Expression


@dataclass(frozen=True)
class Choice:
    """`selector` picks one of `values`. The last also serves for every larger code."""

    target: Signal
    selector: Signal
    values: tuple[Expression, ...]


@dataclass(frozen=True)
class Register:
    """At a clock edge, the first rule whose condition holds, or that has none, gives the value. Otherwise it holds."""

    target: Signal
    rules: tuple[tuple[Expression | None, Expression], ...]
    reset_value: Constant


@dataclass(frozen=True)
class State:
    input: Signal
    successors: tuple[int, int]
    """The next state when `input` is 0, and when it is 1."""


@dataclass(frozen=True)
class Machine:
    """It resets to its first state. `target` is 1 in the `active` states, and with a `gate` only while that is 1."""

    target: Signal
    states: tuple[State, ...]
    active: tuple[int, ...]
    gate: Signal | None


@dataclass(frozen=True)
class Instance:
    """A copy of `part`, which is combinational and has one output."""

    target: Signal
    part: "Design"
    connections: tuple[Signal, ...]


Block = Assign | Split | Choice | Register | Machine | Instance


@dataclass(frozen=True)
class Clocking:
    clock: Signal
    falling: bool
    reset: Signal | None
    asynchronous: bool
    active_low: bool


@dataclass(frozen=True)
class Design:
    """A block reads only inputs, registers and the targets of blocks before it."""

    inputs: tuple[Signal, ...]
    outputs: tuple[Signal, ...]
    blocks: tuple[Block, ...]
    clocking: Clocking | None = None
    parameter: int | None = None
    """The default of a parameter that stands for this width wherever it occurs."""
    title: str | None = None
    """The well-known circuit that the whole design is, if it is one."""

    @cached_property
    def ports(self) -> tuple[Signal, ...]:
        timing = (self.clocking.clock, self.clocking.reset) if self.clocking else ()
        return (*filter(None, timing), *self.inputs, *self.outputs)

    @cached_property
    def internals(self) -> tuple[Signal, ...]:
        return tuple(signal for block in self.blocks for signal in targets(block) if signal not in self.outputs)

    @cached_property
    def part(self) -> "Design | None":
        """The one module that its instances are copies of."""
        return next((block.part for block in self.blocks if isinstance(block, Instance)), None)

    @cached_property
    def operations(self) -> tuple[Operation, ...]:
        return tuple(node for block in self.blocks for node in nodes(block) if isinstance(node, Operation))

    @property
    def size(self) -> int:
        """About how many things a reader must get right."""
        lines = {Choice: "values", Register: "rules", Machine: "states", Instance: "connections"}
        steps = sum(len(getattr(block, lines[type(block)])) if type(block) in lines else 0 for block in self.blocks)
        return len(self.blocks) + steps + len(self.operations) + (self.part.size if self.part else 0)


def targets(block: Block) -> tuple[Signal, ...]:
    return (block.high, block.target) if isinstance(block, Split) else (block.target,)


def nodes(whole: Block | Expression) -> Iterator[Expression]:
    """Everything that a block or an expression reads, at any depth."""
    for child in _children(whole):
        if child:
            yield child
            yield from nodes(child)


def _children(whole: Block | Expression) -> tuple[Expression | None, ...]:
    match whole:
        case Operation():
            return whole.operands
        case Assign() | Split():
            return (whole.value,)
        case Choice():
            return (whole.selector, *whole.values)
        case Register():
            return tuple(side for rule in whole.rules for side in rule)
        case Machine():
            return (*(state.input for state in whole.states), whole.gate)
        case Instance():
            return whole.connections
    return ()
