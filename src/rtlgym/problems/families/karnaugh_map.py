"""A function of four bits as a Karnaugh map. It always has don't-cares, so it is never a `truth_table` design."""

from typing import NamedTuple

from rtlgym.problems.families._boolean import reorderings
from rtlgym.problems.families._choices import SeededRandom, Style
from rtlgym.problems.families._family import Family
from rtlgym.problems.families._module import Module, Port, render

_REORDERINGS = reorderings(4)
_GRAY = (0, 1, 3, 2)


class Spec(NamedTuple):
    cells: str
    """0, 1 or x by minterm, with the inputs in the order that makes this least."""


def _reordered(cells: str, rows: tuple[int, ...]) -> str:
    return "".join([cells[row] for row in rows])


def choose(rng: SeededRandom) -> Spec:
    symbols = ("1" * rng.between(4, 9) + "x" * rng.between(1, 3)).ljust(16, "0")
    cells = "".join(rng.sample(symbols, 16))
    return Spec(min(_reordered(cells, rows) for rows in _REORDERINGS))


def write(spec: Spec, style: Style) -> Module:
    inputs = style.pick(("a", "b", "c", "d"), ("p", "q", "r", "s"), ("k3", "k2", "k1", "k0"))
    out, cells = style.result(), _reordered(spec.cells, style.pick(*_REORDERINGS))
    free, transposed = style.pick("X", "-", "*"), style.pick("upright", "transposed") == "transposed"
    down, across = (inputs[2:], inputs[:2]) if transposed else (inputs[:2], inputs[2:])
    lines = [
        f"It is combinational, and this Karnaugh map gives {out}. "
        f"The rows are {{{', '.join(down)}}} and the columns are {{{', '.join(across)}}}. "
        f"Where a cell is {free}, {out} may be anything.",
        "   " + " ".join(f"{column:02b}" for column in _GRAY),
    ]
    for row in _GRAY:
        marks = (cells[column << 2 | row if transposed else row << 2 | column] for column in _GRAY)
        lines.append(f"{row:02b}  {'  '.join(marks).replace('x', free)}")
    ones, open_cells = ([index for index, cell in enumerate(cells) if cell == symbol] for symbol in "1x")
    return Module(
        style.pick("kmap", "minimized", "cover_fn", "glue_logic"),
        [*(Port("input", name) for name in inputs), Port("output reg", out)],
        "\n".join(lines),
        render("karnaugh_map.sv.jinja", inputs=inputs, out=out, ones=ones, open_cells=open_cells),
    )


FAMILY = Family(3, choose, write)
