"""A field of one vector, or the fields of two joined together."""

from typing import NamedTuple

from rtlgym.problems.families._choices import SeededRandom, Style
from rtlgym.problems.families._family import Family
from rtlgym.problems.families._module import Module, Port


class Spec(NamedTuple):
    width: int
    fields: tuple[tuple[int, int], ...]
    """The highest and the lowest bit that is taken from each input."""


def choose(rng: SeededRandom) -> Spec:
    width = rng.between(6, 32)
    lows = [rng.between(0, width - 2) for _ in range(rng.between(1, 2))]
    return Spec(width, tuple((rng.between(low + 1, width - 1), low) for low in lows))


def write(spec: Spec, style: Style) -> Module:
    fields, out = dict(zip(style.operands(), spec.fields, strict=False)), style.result()
    words = [f"bits {high} down to {low} of {name}" for name, (high, low) in fields.items()]
    value = ", ".join(f"{name}[{high}:{low}]" for name, (high, low) in fields.items())
    if len(fields) == 1:
        behaviour = style.pick("{} is {}.", "Connect {} to {}.").format(out, *words)
    else:
        value = f"{{{value}}}"
        behaviour = style.pick(
            "{} has {} in its upper part and {} in its lower part.",
            "From its most significant bit, {} is {} followed by {}.",
        ).format(out, *words)
    width = sum(high - low + 1 for high, low in spec.fields)
    return Module(
        style.pick("fields", "extract", "pack", "slicer"),
        [*(Port("input", name, spec.width) for name in fields), Port("output", out, width)],
        behaviour,
        f"assign {out} = {value};",
    )


FAMILY = Family(1, choose, write)
