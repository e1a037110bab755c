"""What a design's outputs are, worked out in Python from its description. It has no x, and knows no Verilog."""

import operator
from collections.abc import Callable, Mapping
from functools import reduce
from typing import NamedTuple

from rtlgym.problems.composed.design import (
    Assign,
    Choice,
    Constant,
    Design,
    Expression,
    Instance,
    Machine,
    Register,
    Signal,
    Split,
)

Values = dict[Signal, int]


class _Given(NamedTuple):
    """An operation's operands, its amount, and the widths of its operands."""

    all: list[int]
    n: int
    widths: list[int]

    @property
    def a(self) -> int:
        return self.all[0]

    @property
    def b(self) -> int:
        return self.all[1]

    @property
    def width(self) -> int:
        return self.widths[0]

    @property
    def digits(self) -> str:
        """The operands in binary, one after another."""
        return "".join(f"{value:0{width}b}" for value, width in zip(self.all, self.widths, strict=True))

    def rotated_left(self, places: int) -> int:
        return int(self.digits[places:] + self.digits[:places], 2)


# A result is cut to its operation's width afterwards.
_MEANINGS: dict[str, Callable[[_Given], int]] = {
    "not": lambda x: ~x.a,
    "and": lambda x: reduce(operator.and_, x.all),
    "or": lambda x: reduce(operator.or_, x.all),
    "xor": lambda x: reduce(operator.xor, x.all),
    "nand": lambda x: ~reduce(operator.and_, x.all),
    "nor": lambda x: ~reduce(operator.or_, x.all),
    "xnor": lambda x: ~(x.a ^ x.b),
    "majority": lambda x: sum(x.all) >= 2,
    "mux": lambda x: x.all[1 if x.a else 2],
    "add": lambda x: sum(x.all),
    "subtract": lambda x: x.a - x.b,
    "increase": lambda x: x.a + x.n,
    "decrease": lambda x: x.a - x.n,
    "scale": lambda x: x.a * x.n,
    "negate": lambda x: -x.a,
    "minimum": lambda x: min(x.all),
    "maximum": lambda x: max(x.all),
    "distance": lambda x: abs(x.a - x.b),
    "magnitude": lambda x: abs(x.a),
    "full_sum": lambda x: sum(x.all),
    "product": lambda x: x.a * x.b,
    "shift_left": lambda x: x.a << x.n,
    "shift_right": lambda x: x.a >> x.n,
    "shift_signed": lambda x: x.a >> x.n,
    "shift_left_by": lambda x: x.a << x.b,
    "shift_right_by": lambda x: x.a >> x.b,
    "rotate_left": lambda x: x.rotated_left(1),
    "rotate_right": lambda x: x.rotated_left(-1),
    "swap_halves": lambda x: x.rotated_left(x.width // 2),
    "reverse_bytes": lambda x: int.from_bytes(x.a.to_bytes(x.width // 8, "little")),
    "reverse": lambda x: int(x.digits[::-1], 2),
    "gray": lambda x: x.a ^ x.a >> 1,
    "join": lambda x: int(x.digits, 2),
    "repeat": lambda x: int(x.digits * x.n, 2),
    "zero_extend": lambda x: x.a,
    "sign_extend": lambda x: x.a - (x.a >> x.width - 1 << x.width),
    "slice": lambda x: x.a >> x.n,
    "bit": lambda x: x.a >> x.n,
    "index": lambda x: x.a >> x.b,
    "decode": lambda x: 1 << x.a,
    "count_ones": lambda x: x.a.bit_count(),
    "equal": lambda x: x.a == x.b,
    "unequal": lambda x: x.a != x.b,
    "less": lambda x: x.a < x.b,
    "greater": lambda x: x.a > x.b,
    "at_most": lambda x: x.a <= x.b,
    "at_least": lambda x: x.a >= x.b,
    "negative": lambda x: x.a < 0,
    "zero": lambda x: x.a == 0,
    "any": lambda x: x.a != 0,
    "all": lambda x: "0" not in x.digits,
    "odd_ones": lambda x: x.a.bit_count() % 2,
    "even_ones": lambda x: 1 - x.a.bit_count() % 2,
    "enter_low": lambda x: x.a << 1 | x.b,
    "enter_high": lambda x: x.b << x.width - 1 | x.a >> 1,
    "wrap_up": lambda x: 0 if x.a == x.n else x.a + 1,
    "wrap_down": lambda x: x.a - 1 if x.a else x.n,
    "stop_up": lambda x: x.a if x.a == x.n else x.a + 1,
    "stop_down": lambda x: max(x.a - 1, 0),
}


def reset_state(design: Design) -> Values:
    """Each register's value and, under its target, each machine's state."""
    return {
        block.target: block.reset_value.value if isinstance(block, Register) else 0
        for block in design.blocks
        if isinstance(block, Register | Machine)
    }


def settle(design: Design, state: Mapping[Signal, int], inputs: Mapping[Signal, int]) -> Values:
    """The value of every signal between clock edges."""
    values = {**state, **inputs}
    for block in design.blocks:
        match block:
            case Assign():
                values[block.target] = _value(block.value, values)
            case Split():
                values[block.high], values[block.target] = divmod(_value(block.value, values), 2**block.target.width)
            case Choice():
                values[block.target] = _value(block.values[min(values[block.selector], len(block.values) - 1)], values)
            case Machine():
                values[block.target] = int(
                    state[block.target] in block.active and (not block.gate or values[block.gate])
                )
            case Instance(part=part):
                given = {port: values[signal] for port, signal in zip(part.inputs, block.connections, strict=True)}
                values[block.target] = settle(part, {}, given)[part.outputs[0]]
    return values


def next_state(design: Design, state: Mapping[Signal, int], values: Values) -> Values:
    """The state after a clock edge without reset, from the `values` that settled before it."""
    after = dict(state)
    for block in design.blocks:
        if isinstance(block, Register):
            taken = (_value(value, values) for when, value in block.rules if not when or _value(when, values))
            after[block.target] = next(taken, state[block.target])
        elif isinstance(block, Machine):
            now = block.states[state[block.target]]
            after[block.target] = now.successors[values[now.input]]
    return after


def _value(expression: Expression, values: Values) -> int:
    if isinstance(expression, Signal):
        return values[expression]
    if isinstance(expression, Constant):
        return expression.value
    operands = [_number(operand, values) for operand in expression.operands]
    given = _Given(operands, expression.amount, [operand.width for operand in expression.operands])
    return _MEANINGS[expression.operator](given) % (1 << expression.width)


def _number(operand: Expression, values: Values) -> int:
    value = _value(operand, values)
    is_negative = isinstance(operand, Signal) and operand.signed and value >> operand.width - 1
    return value - (1 << operand.width) if is_negative else value
