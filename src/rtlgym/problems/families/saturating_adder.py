"""A sum or a difference that is held between two limits."""

from typing import NamedTuple

from rtlgym.problems.families._choices import SeededRandom, Style
from rtlgym.problems.families._family import Family
from rtlgym.problems.families._module import Module, Port


class Spec(NamedTuple):
    width: int
    signed: bool
    operator: str
    low: int
    high: int
    flags: bool


def choose(rng: SeededRandom) -> Spec:
    width, signed = rng.between(4, 8), rng.flip()
    least, third = -(2 ** (width - 1)) * signed, 2**width // 3
    low, high = (rng.pick(0, rng.between(1, third), rng.between(1, third)) for _ in range(2))
    return Spec(width, signed, rng.pick("+", "-"), least + low, least + 2**width - 1 - high, rng.flip())


def write(spec: Spec, style: Style) -> Module:
    (a, b, _), out, flag = style.operands(), style.result(), style.pick("clipped", "sat", "limited")
    ports = [Port("input", a, spec.width), Port("input", b, spec.width), Port("output", out, spec.width)]
    kind = "two's complement" if spec.signed else "unsigned"
    clamp = style.pick(
        "{out} is that value, but no less than {low} and no more than {high}.",
        "{out} is that value saturated to the range from {low} to {high}.",
    ).format(out=out, low=spec.low, high=spec.high)
    behaviour = (
        f"It is combinational, and {a}, {b} and {out} are {kind} numbers. "
        f"Take the exact value of {a} {'plus' if spec.operator == '+' else 'minus'} {b}. {clamp}"
    )
    left, right = (f"$signed({name})" if spec.signed else name for name in (a, b))
    body = [
        f"wire signed [{spec.width + 1}:0] exact = {left} {spec.operator} {right};",
        f"assign {out} = exact < {spec.low} ? {spec.low} : exact > {spec.high} ? {spec.high} : exact;",
    ]
    if spec.flags:
        ports.append(Port("output", flag))
        behaviour += f" {flag} is 1 exactly when {out} differs from the exact value."
        body.append(f"assign {flag} = exact < {spec.low} || exact > {spec.high};")
    return Module(style.pick("sat_math", "clamp_unit", "limiter", "mixer"), ports, behaviour, "\n".join(body))


FAMILY = Family(3, choose, write)
