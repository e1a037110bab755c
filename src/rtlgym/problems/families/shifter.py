"""A shift or a rotation by a fixed distance."""

from typing import NamedTuple

from rtlgym.problems.families._choices import SeededRandom, Style
from rtlgym.problems.families._family import Family
from rtlgym.problems.families._module import Module, Port

_KINDS = {
    "left": ("shifted left by {k}, filled with zeros", "{a} << {k}"),
    "right": ("shifted right by {k}, filled with zeros", "{a} >> {k}"),
    "signed": ("shifted right by {k}, filled with copies of its top bit", "$signed({a}) >>> {k}"),
    # There is no rotation to the right, as each is one to the left.
    "rotate": ("rotated left by {k}", "({a} << {k}) | ({a} >> ({width} - {k}))"),
}


class Spec(NamedTuple):
    width: int
    kind: str
    distance: int


def choose(rng: SeededRandom) -> Spec:
    width = rng.between(4, 32)
    return Spec(width, rng.pick(*_KINDS), rng.between(1, width - 1))


def write(spec: Spec, style: Style) -> Module:
    (a, _, _), out = style.operands(), style.result()
    words, value = (text.format(a=a, k=spec.distance, width=spec.width) for text in _KINDS[spec.kind])
    return Module(
        style.pick("shifter", "align", "move_bits", "shift_unit"),
        [Port("input", a, spec.width), Port("output", out, spec.width)],
        style.pick("{} is {} {}.", "Drive {} with {} {}.").format(out, a, words),
        f"assign {out} = {value};",
    )


FAMILY = Family(1, choose, write, unseen=True)
