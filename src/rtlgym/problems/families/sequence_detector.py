"""A detector of one pattern in a stream of bits. Its strobe keeps it apart from every `state_machine` design."""

from typing import NamedTuple

from rtlgym.problems.families._choices import SeededRandom, Style
from rtlgym.problems.families._clocking import Clocking, Control
from rtlgym.problems.families._family import Family
from rtlgym.problems.families._module import Module, Port, render


class Spec(NamedTuple):
    control: Control
    pattern: str
    overlaps: bool
    """False for a pattern that cannot overlap itself."""
    registered: bool


def choose(rng: SeededRandom) -> Spec:
    pattern = "".join(rng.pick("0", "1") for _ in range(rng.between(4, 6)))
    may_overlap = any(pattern.startswith(pattern[cut:]) for cut in range(1, len(pattern)))
    return Spec(Control.choose(rng, may_enable=False), pattern, may_overlap and rng.flip(), rng.flip())


def write(spec: Spec, style: Style) -> Module:
    clocking = Clocking(spec.control, style)
    valid, x, out = style.pick(("valid", "din", "found"), ("strobe", "x", "hit"), ("tick", "serial", "sync"))
    overlap = style.pick(
        ("No bit belongs to two matches.", "Matches may overlap."),
        ("After a match it forgets all bits.", "The bits of one match may also count toward the next."),
    )[spec.overlaps]
    lines = [
        f"It looks for the bits {', '.join(spec.pattern)}, in that order of arrival. {overlap}",
        clocking.on_reset("forgets all bits" + f" and sets {out} to 0" * spec.registered),
        clocking.each_edge(f"it receives {x} as the next bit when {valid} is 1, and no bit when it is 0"),
        f"{out} is a register that becomes 1 at an edge that receives the last bit of a match, and 0 at any other."
        if spec.registered
        else f"With no delay, {out} is 1 exactly while {valid} is 1 and {x} would be the last bit of a match.",
    ]
    output = Port("output reg" if spec.registered else "output", out)
    return Module(
        style.pick("pattern_finder", "sync_hunter", "spotter", "code_lock"),
        [*clocking.ports, Port("input", valid), Port("input", x), output],
        "\n".join(lines),
        render("sequence_detector.sv.jinja", spec=spec, clocking=clocking, valid=valid, x=x, out=out),
    )


FAMILY = Family(4, choose, write)
