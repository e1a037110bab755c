"""A composition of a state machine and a timer: phases of set lengths, one of which waits for an input."""

from typing import NamedTuple

from rtlgym.problems.families._choices import SeededRandom, Style
from rtlgym.problems.families._clocking import Clocking, Control
from rtlgym.problems.families._family import Family
from rtlgym.problems.families._module import Module, Port, render


class Spec(NamedTuple):
    control: Control
    phases: tuple[tuple[int, int], ...]
    """Each one's length and output. No two have the same output."""
    waits: int
    restarts: bool


def choose(rng: SeededRandom) -> Spec:
    phases = tuple((rng.between(2, 8), code) for code in rng.sample(range(8), rng.between(3, 5)))
    return Spec(Control.choose(rng), phases, rng.between(0, len(phases) - 1), rng.pick(False, False, True))


def write(spec: Spec, style: Style) -> Module:
    clocking = Clocking(spec.control, style)
    go, stop, out = style.pick(("go", "abort", "action"), ("proceed", "panic", "valves"), ("sensor", "cancel", "lamps"))
    names = style.pick("FILL WASH DRAIN RINSE SPIN", "P0 P1 P2 P3 P4", "ARM HEAT PRESS COOL EJECT").split()
    names = names[: len(spec.phases)]
    row = style.pick("- {name} lasts {length} steps, and {out} is {code}.", "- {name}: {length} steps, {out} = {code}")
    lines = [
        f"It goes round these phases in order, and {out} depends on the present phase alone:",
        *(row.format(name=name, length=p[0], code=p[1], out=out) for name, p in zip(names, spec.phases, strict=True)),
        f"{clocking.on_reset(f'starts {names[0]} afresh')} {clocking.each_edge('it makes one step')}",
        "The last step of a phase starts the next phase.",
        f"{names[spec.waits]} is the exception: from what would be its last step on, it ends only at a step at which "
        f"{go} is 1.",
        *[f"Above all that, a step at which {stop} is 1 starts {names[0]} afresh."] * spec.restarts,
    ]
    return Module(
        style.pick("timed_fsm", "cycle_control", "program_timer", "phaser"),
        [*clocking.ports, Port("input", go), *[Port("input", stop)] * spec.restarts, Port("output reg", out, 3)],
        "\n".join(lines),
        render("timed_controller.sv.jinja", spec=spec, clocking=clocking, names=names, go=go, stop=stop, out=out),
    )


FAMILY = Family(5, choose, write)
