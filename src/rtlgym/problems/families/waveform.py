"""Two functions of three bits, shown only by a waveform that visits every input."""

from typing import NamedTuple

from rtlgym.problems.families._boolean import reorderings
from rtlgym.problems.families._choices import SeededRandom, Style
from rtlgym.problems.families._family import Family
from rtlgym.problems.families._module import Module, Port
from rtlgym.problems.families._waves import draw

_REORDERINGS = reorderings(3)


class Spec(NamedTuple):
    tables: tuple[tuple[int, ...], ...]
    """Each output by minterm, with the inputs and the outputs in the order that makes this least."""


def _reordered(tables: tuple[tuple[int, ...], ...], rows: tuple[int, ...]) -> tuple[tuple[int, ...], ...]:
    return tuple(sorted(tuple(table[row] for row in rows) for table in tables))


def choose(rng: SeededRandom) -> Spec:
    tables = tuple(tuple(bits >> row & 1 for row in range(8)) for bits in rng.sample(range(1, 255), 2))
    return Spec(min(_reordered(tables, rows) for rows in _REORDERINGS))


def _sum_of_products(inputs: tuple[str, ...], table: tuple[int, ...]) -> str:
    """Of the ones or, inverted, of the zeros, whichever are fewer."""
    value = int(sum(table) <= 4)
    terms = " | ".join(
        f"({' & '.join('~' * (bit == '0') + name for name, bit in zip(inputs, f'{row:03b}', strict=True))})"
        for row in range(8)
        if table[row] == value
    )
    return terms if value else f"~({terms})"


def write(spec: Spec, style: Style) -> Module:
    inputs, outputs = style.operands(), style.pick(("f", "g"), ("out1", "out2"), ("m", "n"))
    tables = dict(zip(outputs, _reordered(spec.tables, style.pick(*_REORDERINGS)), strict=True))
    rows = [visit % 8 for visit in style.shuffled(range(style.pick(8, 10, 12)))]
    signals = {name: [row >> 2 - index & 1 for row in rows] for index, name in enumerate(inputs)}
    signals |= {name: [table[row] for row in rows] for name, table in tables.items()}
    return Module(
        style.pick("mystery", "observed", "black_box", "probed"),
        [*(Port("input", name) for name in inputs), *(Port("output", name) for name in outputs)],
        f"It is combinational. This waveform shows it under every combination of inputs:\n{draw(style, signals)}",
        "\n".join(f"assign {name} = {_sum_of_products(inputs, table)};" for name, table in tables.items()),
    )


FAMILY = Family(3, choose, write)
