"""A design as SystemVerilog."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from rtlgym.problems.composed.design import (
    Assign,
    Block,
    Choice,
    Constant,
    Design,
    Expression,
    Instance,
    Machine,
    Operation,
    Register,
    Signal,
    Split,
)
from rtlgym.problems.composed.names import Names

_BETWEEN = {
    **{"and": "&", "or": "|", "xor": "^", "add": "+", "subtract": "-", "full_sum": "+", "product": "*"},
    **{"equal": "==", "unequal": "!=", "less": "<", "greater": ">", "at_most": "<=", "at_least": ">="},
    **{"shift_left_by": "<<", "shift_right_by": ">>"},
}
_INVERTED = {"nand": "&", "nor": "|", "xnor": "^"}
# A, B and C are the operands, N the amount, and K the amount as a literal. M is the top bit, and L the one below it.
_FORMS = {
    "not": "~A",
    "majority": "(A & B) | (A & C) | (B & C)",
    "mux": "A ? B : C",
    "increase": "A + K",
    "decrease": "A - K",
    "scale": "A * K",
    "negate": "-A",
    "minimum": "(A < B) ? A : B",
    "maximum": "(A > B) ? A : B",
    "distance": "(A > B) ? A - B : B - A",
    "magnitude": "A[M] ? -A : A",
    "shift_left": "A << N",
    "shift_right": "A >> N",
    "shift_signed": "A >>> N",
    "rotate_left": "{A[L:0], A[M]}",
    "rotate_right": "{A[0], A[M:1]}",
    "gray": "A ^ (A >> 1)",
    "repeat": "{N{A}}",
    "zero_extend": "{N'b0, A}",
    "sign_extend": "{{N{A[M]}}, A}",
    "bit": "A[N]",
    "index": "A[B]",
    "negative": "A < 0",
    "zero": "A == '0",
    "any": "|A",
    "all": "&A",
    "odd_ones": "^A",
    "even_ones": "~^A",
    "enter_low": "{A[L:0], B}",
    "enter_high": "{B, A[M:1]}",
    "wrap_up": "(A == K) ? '0 : A + 1'b1",
    "wrap_down": "(A == '0) ? K : A - 1'b1",
    "stop_up": "(A == K) ? A : A + 1'b1",
    "stop_down": "(A == '0) ? A : A - 1'b1",
}
_NEED_NO_BRACKETS = ("not", "bit", "slice", "index")


@dataclass(frozen=True)
class Notation:
    """Writes expressions and declarations. A prompt's formulas use it too, with its own way to write a name."""

    design: Design
    names: Names
    name: Callable[[Signal], str]

    def top_bit(self, width: int, less: int = 1) -> str:
        return f"{self.names.parameter}-{less}" if width == self.design.parameter else str(width - less)

    def range(self, signal: Signal) -> str:
        return f"[{self.top_bit(signal.width)}:0]" if signal.width > 1 else ""

    def declaration(self, signal: Signal, *keywords: str) -> str:
        return " ".join(filter(None, (*keywords, "signed" * signal.signed, self.range(signal), self.name(signal))))

    def header(self, module: str, ports: Sequence[Signal], net: str = "logic") -> str:
        lines = [self.declaration(port, "output" if port in self.design.outputs else "input", net) for port in ports]
        parameter = f" #(parameter {self.names.parameter} = {self.design.parameter})" * bool(self.design.parameter)
        return f"module {module}{parameter} (\n  " + ",\n  ".join(lines) + "\n);"

    def literal(self, constant: Constant) -> str:
        if constant.width == 1:
            return f"1'b{constant.value}"
        if constant.value in (0, 2**constant.width - 1) and (not constant.value or constant.width > 8):
            return "'1" if constant.value else "'0"
        return self.sized(constant)

    def sized(self, constant: Constant) -> str:
        radix = self.names.radix if self.names.radix != "b" or constant.width <= 8 else "h"
        digits = {"d": "d", "h": "X", "b": f"0{constant.width}b"}[radix]
        return f"{constant.width}'{radix}{constant.value:{digits}}"

    def expression(self, value: Expression) -> str:
        if isinstance(value, Signal):
            return self.name(value)
        if isinstance(value, Constant):
            return self.literal(value)
        operands = [self._operand(operand, value) for operand in value.operands]
        if value.operator in _BETWEEN:
            return f" {_BETWEEN[value.operator]} ".join(operands)
        if value.operator in _INVERTED:
            return "~(" + f" {_INVERTED[value.operator]} ".join(operands) + ")"
        if value.operator not in _FORMS:
            return _by_position(value, operands)
        width, amount = value.operands[0].width, value.amount
        fields = dict(zip("ABC", operands, strict=False)) | {"M": self.top_bit(width), "L": self.top_bit(width, 2)}
        fields |= {"N": str(amount), "K": "1'b1" if amount == 1 else f"{width}'d{amount}"}
        return re.sub("[A-Z]", lambda match: fields[match[0]], _FORMS[value.operator])

    def _operand(self, operand: Expression, of: Operation) -> str:
        if of.operator == "join" and isinstance(operand, Constant):
            return self.sized(operand)
        if of.operator == "full_sum" and operand.width < of.operands[0].width:
            return f"{of.width}'({self.expression(operand)})"
        is_bare = not isinstance(operand, Operation) or operand.operator in _NEED_NO_BRACKETS
        return self.expression(operand) if is_bare else f"({self.expression(operand)})"


def _by_position(value: Operation, operands: list[str]) -> str:
    word, width = operands[0], value.operands[0].width
    match value.operator:
        case "slice":
            return f"{word}[{value.amount + value.width - 1}:{value.amount}]"
        case "decode":
            return f"{value.width}'d1 << {word}"
        case "count_ones":
            return f"{value.width}'($countones({word}))"
        case "reverse" | "swap_halves" | "reverse_bytes":
            size = {"reverse": 1, "swap_halves": width // 2, "reverse_bytes": 8}[value.operator]
            operands = [f"{word}[{f'{low + size - 1}:' * (size > 1)}{low}]" for low in range(0, width, size)]
    return "{" + ", ".join(operands) + "}"


def write_reference(design: Design, names: Names, ports: Sequence[Signal]) -> str:
    """`ports` are in the order to declare them."""
    top = _module(design, names, names.module, ports)
    return f"{top}\n{_module(design.part, names, names.part, design.part.ports)}" if design.part else top


def _module(design: Design, names: Names, name: str, ports: Sequence[Signal]) -> str:
    notation = Notation(design, names, names.signals.__getitem__)
    lines = [f"{notation.declaration(signal, 'logic')};" for signal in design.internals]
    lines += [line for number, block in enumerate(design.blocks) for line in _block(block, number, notation)]
    return "\n".join([notation.header(name, ports), *(f"  {line}" for line in lines), "endmodule\n"])


def _block(block: Block, number: int, notation: Notation) -> Iterator[str]:
    target, write = notation.name(block.target), notation.expression
    match block:
        case Assign():
            yield f"assign {target} = {write(block.value)};"
        case Split():
            yield f"assign {{{write(block.high)}, {target}}} = {write(block.value)};"
        case Choice(selector=selector):
            yield from ("always_comb begin", f"  case ({write(selector)})")
            for code, value in enumerate(block.values):
                is_rest = code == len(block.values) - 1 and len(block.values) < 2**selector.width
                label = "default" if is_rest else f"{selector.width}'d{code}"
                yield f"    {label}: {target} = {write(value)};"
            yield from ("  endcase", "end")
        case Register():
            rules = [(_condition(when, notation), f"{target} <= {write(new)};") for when, new in block.rules]
            yield from _always_ff(notation, f"{target} <= {write(block.reset_value)};", rules)
        case Machine():
            yield from _machine(block, notation)
        case Instance(part=part):
            pairs = zip(part.ports, (*block.connections, block.target), strict=True)
            yield f"{notation.names.part} u{number} ({', '.join(f'.{write(a)}({write(b)})' for a, b in pairs)});"


def _condition(when: Expression | None, notation: Notation) -> str | None:
    return notation.expression(when).replace("~", "!") if when else None


def _always_ff(notation: Notation, on_reset: str, rules: Sequence[tuple[str | None, str]]) -> Iterator[str]:
    clocking = notation.design.clocking
    assert clocking
    events = f"{'negedge' if clocking.falling else 'posedge'} {notation.name(clocking.clock)}"
    if clocking.reset:
        reset = notation.name(clocking.reset)
        events += f" or {'negedge' if clocking.active_low else 'posedge'} {reset}" * clocking.asynchronous
        rules = [("!" * clocking.active_low + reset, on_reset), *rules]
    yield f"always_ff @({events}) begin"
    for number, (when, statement) in enumerate(rules):
        yield f"  {'else ' * (number > 0)}{f'if ({when}) ' * bool(when)}{statement}"
    yield "end"


def _machine(machine: Machine, notation: Notation) -> Iterator[str]:
    states, width = notation.names.states, (len(machine.states) - 1).bit_length()
    kind = f"logic [{width - 1}:0]" if width > 1 else "logic"
    yield f"localparam {kind} " + ", ".join(f"{name} = {width}'d{code}" for code, name in enumerate(states)) + ";"
    yield from (f"{kind} state, next_state;", "always_comb begin", "  case (state)")
    for name, state in zip(states, machine.states, strict=True):
        on_low, on_high = (states[successor] for successor in state.successors)
        yield f"    {name}: next_state = {notation.name(state.input)} ? {on_high} : {on_low};"
    if len(states) < 2**width:
        yield f"    default: next_state = {states[0]};"
    yield from ("  endcase", "end")
    yield from _always_ff(notation, f"state <= {states[0]};", [(None, "state <= next_state;")])
    active = " || ".join(f"state == {states[number]}" for number in machine.active)
    gate = f" && {notation.name(machine.gate)}" if machine.gate else ""
    yield f"assign {notation.name(machine.target)} = ({active}){gate};"
