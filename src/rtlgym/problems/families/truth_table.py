"""Any function of four bits, given as a table or by its minterms or maxterms."""

from typing import NamedTuple

from rtlgym.problems.families._boolean import reorderings
from rtlgym.problems.families._choices import SeededRandom, Style
from rtlgym.problems.families._family import Family
from rtlgym.problems.families._module import Module, Port, render

_INPUTS = 4
_ROWS = range(2**_INPUTS)
_REORDERINGS = reorderings(_INPUTS)


class Spec(NamedTuple):
    ones: tuple[int, ...]
    """The rows that give 1, with the inputs in the order that makes this least."""


def _reordered(ones: tuple[int, ...], rows: tuple[int, ...]) -> tuple[int, ...]:
    return tuple(sorted([rows[row] for row in ones]))


def choose(rng: SeededRandom) -> Spec:
    ones = rng.sample(_ROWS, rng.between(5, 11))
    return Spec(min(_reordered(ones, rows) for rows in _REORDERINGS))


def write(spec: Spec, style: Style) -> Module:
    inputs = style.pick(("a", "b", "c", "d"), ("w", "x", "y", "z"), ("i3", "i2", "i1", "i0"), ("p", "q", "r", "s"))
    out, ones = style.result(), _reordered(spec.ones, style.pick(*_REORDERINGS))
    table = "\n".join(f"{' '.join(f'{row:04b}')} | {int(row in ones)}" for row in _ROWS)
    terms = f"Read {', '.join(inputs)} as one number, with {inputs[0]} as its most significant bit. {out} is"
    zeros = [row for row in _ROWS if row not in ones]
    behaviour = {
        "table": f"It is combinational and has this truth table:\n{' '.join(inputs)} | {out}\n{table}",
        "minterms": f"{terms} 1 for the minterms {', '.join(map(str, ones))} and 0 for the rest.",
        "maxterms": f"{terms} 0 for the maxterms {', '.join(map(str, zeros))} and 1 for the rest.",
    }
    form = style.pick(*behaviour)
    listed, value = (zeros, 0) if form == "maxterms" else (list(ones), 1)
    return Module(
        style.pick("lookup", "logic_fn", "decide", "rule"),
        [*(Port("input", name) for name in inputs), Port("output reg", out)],
        behaviour[form],
        render("truth_table.sv.jinja", inputs=inputs, out=out, listed=listed, value=value),
    )


FAMILY = Family(3, choose, write)
