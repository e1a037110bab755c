"""A small table of constants."""

from typing import NamedTuple

from rtlgym.problems.families._choices import SeededRandom, Style
from rtlgym.problems.families._family import Family
from rtlgym.problems.families._module import Module, Port, render


class Spec(NamedTuple):
    width: int
    words: tuple[int, ...]
    """No word is 0, since that is what the addresses past the end give."""


def choose(rng: SeededRandom) -> Spec:
    width = rng.between(4, 12)
    return Spec(width, rng.sample(range(1, min(2**width, 100)), rng.between(3, 8)))


def write(spec: Spec, style: Style) -> Module:
    address, out = style.pick(("addr", "data"), ("index", "value"), ("a", "q"), ("key", "word"))
    bits = (len(spec.words) - 1).bit_length()
    listing = style.pick("From address 0 up, it holds {words}.", "It holds {pairs}.").format(
        words=", ".join(map(str, spec.words)),
        pairs=", ".join(f"{word} at address {index}" for index, word in enumerate(spec.words)),
    )
    rest = " Every other address holds 0." * (len(spec.words) < 2**bits)
    return Module(
        style.pick("rom", "const_table", "coeff_rom", "microcode"),
        [Port("input", address, bits), Port("output reg", out, spec.width)],
        f"It is a combinational ROM, and {out} is the word at {address}. {listing}{rest}",
        render("rom.sv.jinja", address=address, out=out, words=spec.words),
    )


FAMILY = Family(2, choose, write)
