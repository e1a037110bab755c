"""A cyclic redundancy check that takes one or several bits a cycle."""

from typing import NamedTuple

from rtlgym.problems.families._choices import SeededRandom, Style
from rtlgym.problems.families._clocking import Clocking, Control
from rtlgym.problems.families._family import Family
from rtlgym.problems.families._module import Module, Port, render


class Spec(NamedTuple):
    control: Control
    width: int
    start: int
    polynomial: int
    """Without its top term."""
    bits: int
    high_first: bool


def choose(rng: SeededRandom) -> Spec:
    width, bits = rng.between(4, 16), rng.pick(1, 1, 2, 4, 8)
    polynomial = 1 + sum(1 << term for term in rng.sample(range(1, width), rng.between(1, 3)))
    return Spec(Control.choose(rng), width, rng.pick(0, 2**width - 1), polynomial, bits, bits == 1 or rng.flip())


def write(spec: Spec, style: Style) -> Module:
    clocking = Clocking(spec.control, style)
    d, q = style.pick(("data", "crc"), ("din", "checksum"), ("msg", "remainder"))
    mask = f"{spec.width}'h{spec.polynomial:x}"
    terms = ", ".join(str(term) for term in reversed(range(spec.width)) if spec.polynomial >> term & 1)
    change = style.pick("the result is XORed with {mask}", "bits {terms} of the result are inverted")
    order = f"all bits of {d}, one after another, {'most' if spec.high_first else 'least'} significant first"
    lines = [
        f"It computes a CRC. {clocking.on_reset(f'sets {q} to {spec.start}')}",
        clocking.each_edge(f"{q} absorbs {d if spec.bits == 1 else order}"),
        f"To absorb a bit, {q} shifts left by one, filled with a zero, and if the bit shifted out differs from the "
        f"absorbed bit, {change.format(mask=mask, terms=terms)}.",
    ]
    return Module(
        style.pick("crc_gen", "crc_unit", "frame_check", "signature"),
        [*clocking.ports, Port("input", d, spec.bits), Port("output reg", q, spec.width)],
        "\n".join(lines),
        render("crc.sv.jinja", spec=spec, clocking=clocking, d=d, q=q, mask=mask),
    )


FAMILY = Family(4, choose, write)
