"""An arithmetic and logic unit with its own table of opcodes."""

from typing import NamedTuple

from rtlgym.problems.families._choices import SeededRandom, Style
from rtlgym.problems.families._family import Family
from rtlgym.problems.families._module import Module, Port, render

# No operation is another with its operands swapped, so no table is another with its ports swapped.
_OPERATIONS = {
    "add": ("{a} plus {b}", "{a} + {b}"),
    "subtract": ("{a} minus {b}", "{a} - {b}"),
    "and": ("the bitwise AND of {a} and {b}", "{a} & {b}"),
    "or": ("the bitwise OR of {a} and {b}", "{a} | {b}"),
    "xor": ("the bitwise XOR of {a} and {b}", "{a} ^ {b}"),
    "nor": ("the bitwise NOR of {a} and {b}", "~({a} | {b})"),
    "invert": ("the bitwise inverse of {a}", "~{a}"),
    "negate": ("the two's complement of {a}", "-{a}"),
    "double": ("{a} shifted left by one, filled with a zero", "{a} << 1"),
    "halve": ("{a} shifted right by one, filled with a zero", "{a} >> 1"),
    "less": ("1 if {a} is less than {b}, else 0", "{a} < {b}"),
    "max": ("the larger of {a} and {b}", "{a} > {b} ? {a} : {b}"),
}


class Spec(NamedTuple):
    width: int
    operations: tuple[str, ...]
    zero_flag: bool


def choose(rng: SeededRandom) -> Spec:
    return Spec(rng.between(3, 8), rng.sample(_OPERATIONS, rng.between(4, 8)), rng.flip())


def write(spec: Spec, style: Style) -> Module:
    (a, b, _), out = style.operands(), style.result()
    op, zero = style.pick("op", "opcode", "func"), style.pick("zero", "is_zero", "zf")
    op_width = (len(spec.operations) - 1).bit_length()
    words, values = ([_OPERATIONS[name][side].format(a=a, b=b) for name in spec.operations] for side in (0, 1))
    ports = [Port("input", op, op_width), *(Port("input", name, spec.width) for name in (a, b))]
    ports.append(Port("output reg", out, spec.width))
    lines = [f"It is combinational. The operands are unsigned and results wrap around. {op} selects what {out} is:"]
    lines += [f"{code}: {words[code]}" for code in range(len(words))]
    if len(words) < 2**op_width:
        lines.append(f"For any other {op}, {out} is 0.")
    if spec.zero_flag:
        ports.append(Port("output", zero))
        lines.append(f"{zero} is 1 exactly when {out} is 0.")
    return Module(
        style.pick("alu", "exec_unit", "operate", "func_unit"),
        ports,
        "\n".join(lines),
        render("alu.sv.jinja", op=op, out=out, values=values, zero=spec.zero_flag and zero),
    )


FAMILY = Family(3, choose, write)
