"""A shift register with a parallel load and a table of modes."""

from typing import NamedTuple

from rtlgym.problems.families._choices import SeededRandom, Style
from rtlgym.problems.families._clocking import Clocking, Control
from rtlgym.problems.families._family import Family
from rtlgym.problems.families._module import Module, Port, render

_MODES = {
    "load": ("loads {d}", "{d}"),
    "hold": ("keeps its value", "{q}"),
    "left": ("shifts left by one, filled with {s}", "{{{q}[{second}:0], {s}}}"),
    "right": ("shifts right by one, filled with {s}", "{{{s}, {q}[{top}:1]}}"),
    "signed": ("shifts right by one, filled with its top bit", "{{{q}[{top}], {q}[{top}:1]}}"),
    "rotate_left": ("rotates left by one", "{{{q}[{second}:0], {q}[{top}]}}"),
    "rotate_right": ("rotates right by one", "{{{q}[0], {q}[{top}:1]}}"),
    "twist": ("shifts left by one, filled with the inverse of its top bit", "{{{q}[{second}:0], ~{q}[{top}]}}"),
}


class Spec(NamedTuple):
    control: Control
    width: int
    start: int
    modes: tuple[str, ...]


def choose(rng: SeededRandom) -> Spec:
    width, modes = rng.between(4, 16), ("load", *rng.sample(list(_MODES)[1:], 3))
    return Spec(Control.choose(rng), width, rng.reset_value(width), rng.sample(modes, 4))


def write(spec: Spec, style: Style) -> Module:
    clocking, mode = Clocking(spec.control, style), style.pick("mode", "op", "ctrl")
    d, s, q = style.pick(("d", "sin", "q"), ("par_in", "ser_in", "par_out"), ("word", "fill", "bits"))
    names = {"d": d, "s": s, "q": q, "top": spec.width - 1, "second": spec.width - 2}
    words, values = ([_MODES[name][side].format(**names) for name in spec.modes] for side in (0, 1))
    serial = [Port("input", s)] if {"left", "right"} & set(spec.modes) else []
    row = style.pick("{code}: {q} {words}", "When {mode} is {code}, {q} {words}.")
    lines = [f"{clocking.on_reset(f'sets {q} to {spec.start}')} {clocking.each_edge(f'{q} does what {mode} selects')}"]
    lines += [row.format(code=code, mode=mode, q=q, words=text) for code, text in enumerate(words)]
    inputs = [Port("input", mode, 2), Port("input", d, spec.width), *serial]
    return Module(
        style.pick("multi_shift", "mode_reg", "universal_reg", "work_reg"),
        [*clocking.ports, *inputs, Port("output reg", q, spec.width)],
        "\n".join(lines),
        render("mode_register.sv.jinja", spec=spec, clocking=clocking, mode=mode, q=q, values=values),
    )


FAMILY = Family(3, choose, write)
