"""Flags for the bits of a vector that have risen, fallen or changed."""

from typing import NamedTuple

from rtlgym.problems.families._choices import SeededRandom, Style
from rtlgym.problems.families._clocking import Clocking, Control
from rtlgym.problems.families._family import Family
from rtlgym.problems.families._module import Module, Port

_EVENTS = {
    "rise": ("is 1 in {d} and 0 in the copy", "{d} & ~last"),
    "fall": ("is 0 in {d} and 1 in the copy", "~{d} & last"),
    "change": ("differs between {d} and the copy", "{d} ^ last"),
}


class Spec(NamedTuple):
    control: Control
    width: int
    start: int
    event: str
    registered: bool


def choose(rng: SeededRandom) -> Spec:
    width = rng.between(1, 16)
    return Spec(Control.choose(rng), width, rng.reset_value(width), rng.pick(*_EVENTS), rng.flip())


def write(spec: Spec, style: Style) -> Module:
    clocking = Clocking(spec.control, style)
    d, out = style.pick(("sig", "pulse"), ("keys", "events"), ("d", "flags"), ("pins", "seen"))
    words, value = (text.format(d=d) for text in _EVENTS[spec.event])
    marks = f"a 1 in just each bit that {words}"
    lines = [f"It keeps a copy of {d} in a register."]
    body = [f"reg [{spec.width - 1}:0] last;", clocking.always(f"last <= {spec.start};", f"last <= {d};")]
    if spec.registered:
        lines.append(clocking.on_reset(f"sets the copy to {spec.start} and {out} to 0"))
        lines.append(clocking.each_edge(f"{out} takes {marks}, and then the copy takes {d}"))
        body.append(clocking.always(f"{out} <= 0;", f"{out} <= {value};"))
    else:
        lines += [clocking.on_reset(f"sets the copy to {spec.start}"), clocking.each_edge(f"the copy takes {d}")]
        lines.append(f"With no delay, {out} has {marks}.")
        body.append(f"assign {out} = {value};")
    output = Port("output reg" if spec.registered else "output", out, spec.width)
    return Module(
        style.pick("edge_flags", "change_spotter", "watcher", "transitions"),
        [*clocking.ports, Port("input", d, spec.width), output],
        " ".join(lines),
        "\n".join(body),
    )


FAMILY = Family(2, choose, write)
