"""Sums, differences and products of one or two inputs and a constant."""

from typing import NamedTuple

from rtlgym.problems.families._choices import SeededRandom, Style
from rtlgym.problems.families._family import Family
from rtlgym.problems.families._module import Module, Port

_FORMS = (
    "{a} + {k}",
    "{a} - {k}",
    "{k} - {a}",
    "{a} * {k}",
    "{a} + {b} + {k}",
    "{a} - {b} + {k}",
    "{a} * {k} + {b}",
    "{a} * {b} - {k}",
)
_WORDS = {"+": "plus", "-": "minus", "*": "times"}


class Spec(NamedTuple):
    width: int
    form: str
    constant: int
    """Under half of the range, or adding one constant would be subtracting another."""


def choose(rng: SeededRandom) -> Spec:
    width, form = rng.between(4, 16), rng.pick(*_FORMS)
    constant = rng.constant(width - 1, low=2)
    # A product with a power of two would be a design of the held-back `shifter`.
    return Spec(width, form, constant | 1 if form == "{a} * {k}" else constant)


def write(spec: Spec, style: Style) -> Module:
    (a, b, _), out = style.operands(), style.result()
    inputs = [a, b] if "{b}" in spec.form else [a]
    value = spec.form.format(a=a, b=b, k=spec.constant)
    words = " ".join(_WORDS.get(token, token) for token in value.split())
    overflow = style.pick("The result wraps around.", "Keep only the low bits that fit.")
    return Module(
        style.pick("arith", "calc", "math_unit", "datapath"),
        [*(Port("input", name, spec.width) for name in inputs), Port("output", out, spec.width)],
        style.pick("{} is {}. {}", "Compute {} as {}. {}").format(out, words, overflow),
        f"assign {out} = {value};",
    )


FAMILY = Family(1, choose, write)
