"""A linear-feedback shift register, in the Fibonacci or the Galois form."""

from typing import NamedTuple

from rtlgym.problems.families._choices import SeededRandom, Style
from rtlgym.problems.families._clocking import Clocking, Control
from rtlgym.problems.families._family import Family
from rtlgym.problems.families._module import Module, Port


class Spec(NamedTuple):
    control: Control
    width: int
    start: int
    taps: tuple[int, ...]
    """They include the top bit, so no state leads to zero."""
    galois: bool


def choose(rng: SeededRandom) -> Spec:
    width = rng.between(4, 16)
    taps = (width - 1, *sorted(rng.sample(range(width - 1), rng.pick(1, 3)), reverse=True))
    return Spec(Control.choose(rng), width, rng.constant(width, low=1), taps, rng.flip())


def write(spec: Spec, style: Style) -> Module:
    clocking, q = Clocking(spec.control, style), style.pick("q", "state", "noise", "pattern")
    *firsts, last = spec.taps
    taps = f"bits {', '.join(map(str, firsts))} and {last}"
    if spec.galois:
        action = (
            f"{q} shifts right by one, filled with a zero, "
            f"and then {taps} of the result are inverted if the bit shifted out was 1"
        )
        mask = f"{spec.width}'b{sum(1 << tap for tap in spec.taps):0{spec.width}b}"
        value = f"({q} >> 1) ^ ({q}[0] ? {mask} : 0)"
    else:
        action = f"{q} shifts left by one and bit 0 takes the XOR of {taps} of the old value"
        value = f"{{{q}[{spec.width - 2}:0], {' ^ '.join(f'{q}[{tap}]' for tap in spec.taps)}}}"
    name = style.pick("lfsr", "prng", "scrambler", "prbs")
    output = Port("output reg", q, spec.width)
    return clocking.one_register(name, [], output, spec.start, action, value)


FAMILY = Family(3, choose, write, unseen=True)
