"""Drawing a design: a block of one kind, and then fewer and fewer further blocks, which may read the earlier ones."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from rtlgym.problems.composed.design import (
    Assign,
    Block,
    Choice,
    Clocking,
    Constant,
    Design,
    Expression,
    Instance,
    Machine,
    Operation,
    Register,
    Signal,
    Split,
    State,
    nodes,
    targets,
)
from rtlgym.problems.composed.expressions import GATES, ORDERINGS, Expressions, operation
from rtlgym.problems.families._choices import SeededRandom

_WIDTHS = (2, 3, 4, 4, 4, 5, 6, 7, 8, 8, 8, 8, 8, 10, 12, 16, 16, 24, 32, 32, 64)
_MOST_BLOCKS = 5
_FOR_ANY_WIDTH = {
    *GATES,
    *ORDERINGS,
    *("not", "mux", "add", "subtract", "negate", "minimum", "maximum", "distance", "gray", "equal", "unequal"),
    *("zero", "any", "all", "odd_ones", "even_ones", "enter_low", "enter_high", "rotate_left", "rotate_right"),
}
_Rule = tuple[Expression | None, Expression]


def _assign(draw: Expressions, value: Expression) -> Assign:
    operator = value.operator if isinstance(value, Operation) else "copy"
    is_signed = any(isinstance(node, Signal) and node.signed for node in nodes(value)) and operator != "magnitude"
    return Assign(draw.signal(operator, value.width, is_signed and value.width > 1), value)


def _logic(draw: Expressions) -> Iterator[Block]:
    width = draw.rng.pick(1, 1, 1, draw.width)
    yield _assign(draw, draw.constant(width) if draw.rng.chance(8) else draw.gates(width))


def _wiring(draw: Expressions) -> Iterator[Block]:
    rng, width = draw.rng, draw.width
    if width > 2 and rng.chance(15):
        low = rng.pick(width // 2, width // 2, rng.between(1, width - 1))
        yield Split(draw.signal("low", low), draw.signal("high", width - low), draw.operand(width))
    elif width <= 4 and rng.chance(15):
        word = draw.operand(width)
        yield from (_assign(draw, operation("bit", word, width=1, amount=bit)) for bit in range(width))
    else:
        yield _assign(draw, draw.wiring())


def _arithmetic(draw: Expressions) -> Iterator[Block]:
    rng = draw.rng
    if rng.chance(22):
        width = rng.pick(1, draw.width)
        addends = [*draw.operands(2, width), *([draw.control("carry_in")] if rng.flip() else [])]
        yield Split(draw.signal("add", width), draw.signal("carry"), operation("full_sum", *addends, width=width + 1))
    else:
        yield _assign(draw, draw.arithmetic())


def _signed(draw: Expressions) -> Iterator[Block]:
    yield _assign(draw, draw.signed())


def _selection(draw: Expressions) -> Iterator[Block]:
    rng = draw.rng
    width = rng.pick(1, draw.width, draw.width)
    if rng.chance(60):
        first: Expression
        second: Expression
        first, second = draw.operands(2, width) if rng.chance(70) else (draw.constant(width), draw.operand(width))
        if width > 1 and rng.chance(20):
            first, second = operation("subtract", first, second), operation("add", first, second)
        value = operation("mux", draw.condition(), second, first, width=width)
        if rng.chance(15):
            value = operation("mux", draw.control("override"), draw.constant(width), value, width=width)
        yield _assign(draw, value)
        return
    ways = rng.pick(3, 4, 4, 4, 5, 6)
    values: list[Expression]
    match rng.pick("inputs", "inputs", "constants", "operations") if width > 1 else "inputs":
        case "inputs":
            values = [*draw.operands(ways, width)]
        case "constants":
            values = [Constant(rng.between(0, min(2**width - 1, 255)), width) for _ in range(ways)]
        case _:
            pair = draw.operands(2, width)
            values = [operation(name, *pair) for name in rng.sample(("add", "subtract", *GATES[2:]), ways)]
    values += [draw.constant(width)] * (ways != 4)
    yield Choice(draw.signal("mux", width), draw.control("selector", (ways - 1).bit_length()), tuple(values))


def _table(draw: Expressions) -> Iterator[Block]:
    """A function with no structure, as the sum of its minterms."""
    inputs = draw.operands(draw.rng.pick(2, 3, 3, 3, 4), 1)
    rows = sorted(draw.rng.sample(range(2 ** len(inputs)), draw.rng.between(2, len(inputs) + 1)))
    minterms = [
        operation("and", *(s if bit == "1" else operation("not", s) for s, bit in zip(inputs, digits, strict=True)))
        for digits in (f"{row:0{len(inputs)}b}" for row in rows)
    ]
    yield Assign(draw.signal("minterms"), operation("or", *minterms))


def _clocked(draw: Expressions, target: Signal, step: Expression, loads: bool = False) -> Register:
    """A register that takes `step`, under some of the usual controls."""
    rng, width = draw.rng, target.width
    rules: list[_Rule] = [(draw.control("clear"), Constant(0, width))] if rng.chance(12) else []
    if loads and rng.chance(25):
        rules.append((draw.control("load"), draw.operand(width)))
    enable: Expression | None = draw.control("enable") if rng.chance(40) else None
    if not enable and rng.chance(6):
        enable = operation("not", draw.control("hold"))
    return Register(target, (*rules, (enable, step)), draw.constant(width) if rng.chance(30) else Constant(0, width))


def _register(draw: Expressions) -> Iterator[Block]:
    rng = draw.rng
    width = rng.pick(1, draw.width)
    target, zero = draw.signal("register", width), Constant(0, width)
    match rng.pick("plain", "plain", "plain", "plain", "logic", "feedback", "feedback", "delay", "flag", "edge"):
        case "logic":
            yield _clocked(draw, target, draw.gates(width))
        case "feedback" if width == 1 and rng.flip():
            yield Register(target, ((draw.control("enable"), operation("not", target)),), zero)
        case "feedback":
            operator = rng.pick("add", "add", "xor", "subtract") if width > 1 else "xor"
            yield _clocked(draw, target, operation(operator, target, draw.operand(width)))
        case "flag" if width == 1:
            rules = ((draw.control("set"), Constant(1, 1)), (draw.control("clear"), zero))
            yield Register(target, rng.sample(rules, 2), zero)
        case "delay":
            earlier = draw.signal("previous", width)
            yield Register(earlier, ((None, draw.operand(width)),), zero)
            yield Register(target, ((None, earlier),), zero)
        case "edge":
            now, earlier = draw.operand(width), draw.signal("previous", width)
            yield Register(earlier, ((None, now),), zero)
            rose, fell = (operation("and", a, operation("not", b)) for a, b in ((now, earlier), (earlier, now)))
            change = rng.pick(rose, rose, fell, operation("xor", now, earlier))
            yield (
                Assign(replace(target, role="pulse"), change)
                if rng.flip()
                else Register(target, ((None, change),), zero)
            )
        case _:
            yield _clocked(draw, target, draw.operand(width))


def _counter(draw: Expressions) -> Iterator[Block]:
    rng = draw.rng
    width = draw.width if draw.width <= 8 else rng.between(2, 6)
    count, limit = draw.signal("count", width), rng.between(2, min(2**width - 1, 30))
    up, down = operation("increase", count, amount=1), operation("decrease", count, amount=1)
    match rng.pick("up", "up", "up", "down", "step", "both", "wrap_up", "wrap_up", "wrap_down", "stop_up", "stop_down"):
        case "up" | "down" as direction:
            yield _clocked(draw, count, up if direction == "up" else down, loads=True)
        case "step":
            yield _clocked(draw, count, replace(up, amount=min(limit, rng.between(2, 7))), loads=True)
        case "both":
            yield _clocked(draw, count, operation("mux", draw.control("direction"), up, down, width=width))
        case "stop_down":
            rules = ((draw.control("load"), draw.operand(width)), (None, operation("stop_down", count)))
            yield Register(count, rules, Constant(0, width))
        case operator:
            register = _clocked(draw, count, operation(operator, count, amount=limit))
            yield replace(register, reset_value=Constant(limit * (operator == "wrap_down"), width))
    if rng.chance(20):
        yield _assign(draw, operation("equal", count, Constant(rng.pick(0, limit), width), width=1))


def _shift_register(draw: Expressions) -> Iterator[Block]:
    rng = draw.rng
    word = draw.signal("shifted", width := min(draw.width, 16))
    if rng.chance(25):
        step = operation(rng.pick("rotate_left", "rotate_right"), word)
        register = _clocked(draw, word, step, loads=True)
        yield replace(register, rules=register.rules[-2:], reset_value=Constant(1, width))
        return
    operator = rng.pick("enter_low", "enter_low", "enter_high")
    yield _clocked(draw, word, operation(operator, word, draw.control("serial")), loads=True)
    if rng.chance(20):
        yield _assign(draw, operation("bit", word, width=1, amount=(width - 1) * (operator == "enter_low")))
    elif width <= 5 and rng.chance(40):
        yield _assign(draw, operation("equal", word, Constant(rng.between(1, 2**width - 2), width), width=1))


def _state_machine(draw: Expressions) -> Iterator[Block]:
    rng = draw.rng
    size, inputs = rng.pick(2, 2, 3, 3, 4, 4, 5), draw.operands(rng.pick(1, 1, 2), 1)
    states = []
    for number in range(size):
        # The arcs to each following state form a ring, so that every state can be reached.
        following = (number + 1) % size
        other = rng.pick(number, rng.pick(*(state for state in range(size) if state != following)))
        states.append(State(inputs[number % len(inputs)], (other, following) if rng.chance(70) else (following, other)))
    active = tuple(sorted(rng.sample(range(size), rng.pick(1, 1, size // 2))))
    yield Machine(draw.signal("machine"), tuple(states), active, inputs[0] if rng.chance(25) else None)


def _hierarchy(draw: Expressions) -> Iterator[Block]:
    rng = draw.rng
    width = rng.pick(1, draw.width)
    ports = tuple(draw.signal("data" if width > 1 else "flag", width) for _ in range(2))
    inside = _assign(draw, operation(rng.pick(*GATES, *(("add", "subtract", "maximum") * 2 * (width > 1))), *ports))
    part = Design(ports, (inside.target,), (inside,))
    waiting = draw.operands(rng.pick(2, 3, 3, 4), width)
    while len(waiting) > 1:
        instance = Instance(draw.signal("copy", width), part, tuple(waiting[:2]))
        waiting = [*waiting[2:], instance.target]
        yield instance


# Each kind of block, and how many in a hundred designs start with it.
KINDS: dict[str, tuple[Callable[[Expressions], Iterator[Block]], int]] = {
    "logic": (_logic, 24),
    "wiring": (_wiring, 13),
    "arithmetic": (_arithmetic, 11),
    "signed": (_signed, 3),
    "selection": (_selection, 10),
    "table": (_table, 3),
    "register": (_register, 16),
    "counter": (_counter, 8),
    "shift_register": (_shift_register, 5),
    "state_machine": (_state_machine, 5),
    "hierarchy": (_hierarchy, 2),
}
_ONLY_FIRST = ("signed", "table", "state_machine", "hierarchy")


def pick_kind(rng: SeededRandom) -> str:
    return rng.weighted({kind: share for kind, (_, share) in KINDS.items()})


def compose(kind: str, rng: SeededRandom) -> Design:
    draw = Expressions(rng, rng.pick(*_WIDTHS) if rng.chance(92) else rng.between(9, 100))
    blocks: list[Block] = []
    while not blocks or (kind != "table" and len(blocks) < _MOST_BLOCKS and rng.chance(30)):
        if blocks and kind != "signed" and (kind in _ONLY_FIRST or rng.chance(35)):
            kind = other if (other := pick_kind(rng)) not in _ONLY_FIRST else "logic"
        blocks += (new := list(KINDS[kind][0](draw)))
        if kind != "signed" and rng.chance(40):
            draw.readable.append(new[-1].target)
    read = {node for block in blocks for node in nodes(block) if node != block.target}
    results = [signal for block in blocks for signal in targets(block)]
    shown = [s for s in results if s not in read or (s.role not in ("previous", "copy") and rng.chance(55))]
    clocking = _clocking(draw, blocks)
    design = Design(tuple(s for s in draw.inputs if s in read), tuple(shown), tuple(blocks), clocking)
    parameter = draw.width if _suits_any_width(design, draw.width) and rng.chance(20) else None
    return replace(design, parameter=parameter, title=_title(design))


def _clocking(draw: Expressions, blocks: list[Block]) -> Clocking | None:
    rng, clocked = draw.rng, [block for block in blocks if isinstance(block, Register | Machine)]
    if not clocked:
        return None
    # Without a reset, a register that reads itself would never leave x.
    needs_reset = any(isinstance(block, Machine) or block.target in nodes(block) for block in clocked)
    is_low = rng.chance(30)
    reset = draw.signal("reset_low" if is_low else "reset") if needs_reset or rng.chance(60) else None
    return Clocking(draw.signal("clock"), rng.chance(10), reset, rng.chance(40), is_low)


def _suits_any_width(design: Design, width: int) -> bool:
    signals = (*design.ports, *design.internals)
    constants = [node for block in design.blocks for node in nodes(block) if isinstance(node, Constant)]
    constants += [block.reset_value for block in design.blocks if isinstance(block, Register)]
    return (
        width >= 4
        and {signal.width for signal in signals if signal.role != "selector"} - {1} == {width}
        and not any(signal.role == "selector" and signal.width == width for signal in signals)
        and not any(isinstance(block, Split | Instance) for block in design.blocks)
        and not any(constant.value and constant.width > 1 for constant in constants)
        and all(
            op.operator in _FOR_ANY_WIDTH or (op.operator in ("increase", "decrease") and op.amount == 1)
            for op in design.operations
        )
    )


def _title(design: Design) -> str | None:
    match design.blocks:
        case [Assign(value=Signal())]:
            return "copy"
        case [Assign(value=Operation(operator=operator, operands=operands))] if set(operands) == set(design.inputs):
            return operator
        case [Split(value=Operation(operands=operands), target=target)]:
            return "adder" if target.width > 1 else "half_adder" if len(operands) == 2 else "full_adder"
        case [Register(rules=[(None, Signal())])]:
            return "flip_flop"
        case [Register(rules=[(None, Operation(operator="increase", amount=1))])]:
            return "counter"
    return None
