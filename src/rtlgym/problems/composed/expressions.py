"""Drawing expressions, and the inputs that they read.

Only operators that commute with wrapping take other operations as operands. So words such as "the sum of" mean the
same whether a reader wraps at every step or only at the end.
"""

from collections.abc import Sequence
from itertools import count

from rtlgym.problems.composed.design import Constant, Expression, Operation, Signal
from rtlgym.problems.families._choices import SeededRandom

GATES = ("and", "or", "xor", "and", "or", "nand", "nor", "xnor")
ORDERINGS = ("less", "greater", "at_most", "at_least")
_MOST_OF_ONE_WIDTH = 4


def operation(operator: str, *operands: Expression, width: int | None = None, amount: int = 0) -> Operation:
    """By default it is as wide as its first operand."""
    return Operation(operator, operands, width or operands[0].width, amount)


class Expressions:
    """The signals of one design so far, and new expressions over them. `width` is that of its usual data."""

    def __init__(self, rng: SeededRandom, width: int) -> None:
        self.rng, self.width = rng, width
        self.inputs: list[Signal] = []
        self.readable: list[Signal] = []
        """The data inputs and the results that a later expression may read."""
        self._numbers = count()

    def signal(self, role: str, width: int = 1, signed: bool = False) -> Signal:
        return Signal(next(self._numbers), role, width, signed)

    def input(self, role: str, width: int = 1, signed: bool = False) -> Signal:
        self.inputs.append(signal := self.signal(role, width, signed))
        return signal

    def control(self, role: str, width: int = 1) -> Signal:
        """An input such as an enable, which all blocks share."""
        return next((s for s in self.inputs if (s.role, s.width) == (role, width)), None) or self.input(role, width)

    def operands(self, number: int, width: int, signed: bool = False, besides: Sequence[Signal] = ()) -> list[Signal]:
        """Different signals, old ones more often than new."""
        chosen: list[Signal] = []
        for _ in range(number):
            alike = [signal for signal in self.readable if (signal.width, signal.signed) == (width, signed)]
            free = [signal for signal in alike if signal not in (*chosen, *besides)]
            if free and (len(alike) >= _MOST_OF_ONE_WIDTH or self.rng.chance(75)):
                chosen.append(self.rng.pick(*free))
            else:
                self.readable.append(new := self.input("data" if width > 1 else "flag", width, signed))
                chosen.append(new)
        return sorted(chosen, key=lambda signal: signal.number)

    def operand(self, width: int) -> Signal:
        return self.operands(1, width)[0]

    def constant(self, width: int) -> Constant:
        top = 2**width - 1
        return Constant(self.rng.pick(0, top, self.rng.between(0, min(top, 255)), self.rng.constant(width)), width)

    def gates(self, width: int) -> Expression:
        """Bitwise logic of one or two levels."""
        rng = self.rng
        if rng.chance(14):
            only = self.operand(width)
            return operation("not", only) if rng.flip() else only
        if width == 1 and rng.chance(3):
            return operation("majority", *self.operands(3, 1))
        leaves: list[Expression] = [*self.operands(rng.pick(2, 2, 2, 2, 2, 3, 3, 4), width)]
        if rng.chance(25):
            inverted = rng.between(0, len(leaves) - 1)
            leaves[inverted] = operation("not", leaves[inverted])
        if len(leaves) > 2 and rng.chance(65):
            rest = leaves[2:] if len(leaves) == 3 else [operation(rng.pick(*GATES), *leaves[2:])]
            leaves = [operation(rng.pick(*GATES), *leaves[:2]), *rest]
        return operation(rng.pick(*(GATES if len(leaves) == 2 else GATES[:-1])), *leaves)

    def test(self) -> Operation:
        """One bit that says something of the data."""
        rng, width = self.rng, self.width
        if rng.chance(35):
            about = rng.pick("odd_ones", "even_ones", *(("zero", "any", "all") if width <= 8 else ()))
            return operation(about, self.operand(width), width=1)
        relation = rng.pick(*ORDERINGS, *(("equal", "equal", "unequal") if width <= 8 else ()))
        if width > 8 or rng.flip():
            return operation(relation, *self.operands(2, width), width=1)
        return operation(relation, self.operand(width), Constant(rng.between(1, 2**width - 2), width), width=1)

    def condition(self) -> Expression:
        if self.rng.chance(25):
            return self.test()
        select = self.control("select")
        return operation("not", select) if self.rng.chance(20) else select

    def wrapping(self, operands: Sequence[Expression]) -> Operation:
        """Arithmetic on one or two operands, as wide as they are."""
        rng, width = self.rng, operands[0].width
        if len(operands) == 2:
            return operation(rng.pick("add", "add", "subtract"), *operands)
        operator = rng.pick("increase", "increase", "decrease", "scale", "negate")
        amount = rng.between(1 + (operator == "scale"), min(2**width - 1, rng.pick(2, 9, 40)))
        return operation(operator, *operands, amount=amount * (operator != "negate"))

    def arithmetic(self) -> Operation:
        rng, width = self.rng, self.width
        match rng.pick("wrapping", "wrapping", "nested", "order", "full_sum", "product", "test", "test"):
            case "wrapping":
                return self.wrapping(self.operands(rng.pick(1, 2, 2), width))
            case "nested":
                *first, last = self.operands(rng.pick(2, 3), width)
                inner = self.wrapping(first)
                return rng.pick(self.wrapping([inner, last]), operation(rng.pick(*GATES[:3]), inner, last))
            case "order":
                return operation(rng.pick("minimum", "maximum", "distance"), *self.operands(2, width))
            case "full_sum":
                return operation("full_sum", *self.operands(2, width), width=width + 1)
            case "product" if width <= 16:
                return operation("product", *self.operands(2, width), width=2 * width)
        return self.test()

    def signed(self) -> Operation:
        rng, width = self.rng, self.width
        operator = rng.pick(*ORDERINGS, "minimum", "maximum", "full_sum", "product", *["of one"] * 5)
        if operator == "of one":
            operator = rng.pick("negative", "magnitude", "shift_signed", "negate")
            amount = rng.between(1, width - 1) * (operator == "shift_signed")
            result = 1 if operator == "negative" else width
            return operation(operator, *self.operands(1, width, True), width=result, amount=amount)
        result = {"full_sum": width + 1, "product": 2 * width}.get(operator, 1 if operator in ORDERINGS else width)
        return operation(operator, *self.operands(2, width, True), width=result)

    def wiring(self) -> Expression:
        """Bits moved about."""
        rng, width = self.rng, self.width
        match operator := rng.pick("join", "join", "repeat", "decode", "index", *["of one"] * 13):
            case "join":
                parts = [*self.operands(rng.pick(1, 2), width), *self.operands(rng.pick(0, 1, 1), 1)]
                parts = rng.pick(parts, parts, self.operands(rng.between(2, 4), 1)) if len(parts) > 1 else []
                joined = rng.sample(parts, len(parts)) or (self.operand(width), self.constant(rng.between(1, 4)))
                return operation("join", *joined, width=sum(part.width for part in joined))
            case "repeat":
                copied, times = self.operand(rng.pick(1, min(width, 8))), rng.between(2, 8)
                return operation(operator, copied, width=copied.width * times, amount=times)
            case "decode":
                code = self.control("selector", rng.between(2, 4))
                return operation(operator, code, width=2**code.width)
            case "index":
                position = self.control("selector", rng.between(2, 5))
                return operation(operator, self.operand(2**position.width), position, width=1)
        return self._rewired(self.operand(width))

    def _rewired(self, word: Signal) -> Expression:
        rng, width = self.rng, word.width
        fitting = ["swap_halves"] * (width % 2 == 0) + ["reverse"] * 2 * (width <= 8)
        fitting += ["reverse_bytes"] * 3 * (width in (24, 32, 64)) + ["count_ones"] * (width <= 16)
        match rng.pick("copy", "shift", "shift_by", "rotate", "extend", "slice", "bit", "gray", *fitting):
            case "copy":
                return word
            case "shift":
                return operation(rng.pick("shift_left", "shift_right"), word, amount=rng.between(1, min(width - 1, 7)))
            case "shift_by":
                places = self.control("distance", min(3, (width - 1).bit_length()))
                return operation(rng.pick("shift_left_by", "shift_right_by"), word, places)
            case "rotate":
                return operation(rng.pick("rotate_left", "rotate_right"), word)
            case "extend":
                wider = rng.pick(2 * width, width + rng.between(1, 8), 32 if width < 32 else 2 * width)
                return operation(rng.pick("zero_extend", "sign_extend"), word, width=wider, amount=wider - width)
            case "slice" if width > 2:
                size = rng.between(2, width - 1)
                return operation(
                    "slice", word, width=size, amount=rng.pick(0, width - size, rng.between(0, width - size))
                )
            case "slice" | "bit":
                return operation("bit", word, width=1, amount=rng.pick(0, width - 1, rng.between(0, width - 1)))
            case "count_ones":
                return operation("count_ones", word, width=width.bit_length())
            case operator:
                return operation(operator, word)
