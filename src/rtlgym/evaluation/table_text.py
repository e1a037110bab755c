"""A table of evaluations as text, Markdown, LaTeX or CSV."""

import csv
import io
import re
from collections.abc import Callable, Sequence
from typing import Any

from rtlgym.evaluation.table import Cell, Table

_LATEX = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
_LATEX |= {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"} | {c: f"\\{c}" for c in "&%$#_{}"}


def as_text(table: Table) -> str:
    benchmarks, columns = _benchmarks(table), _columns(table)
    rows = [["Model", *columns * len(benchmarks)], *_rows(table, _shown, len(columns))]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    heading = [" " * widths[0]]
    for index, name in enumerate(benchmarks):
        last = (index + 1) * len(columns)
        span = sum(widths[last - len(columns) + 1 : last + 1]) + 2 * (len(columns) - 1)
        widths[last] += max(0, len(name) - span)
        heading.append(name.ljust(span))
    lines = [heading, *([text.ljust(width) for text, width in zip(row, widths, strict=True)] for row in rows)]
    return "\n".join([*("  ".join(line).rstrip() for line in lines), "", _caption(table)])


def as_markdown(table: Table) -> str:
    header = ["Model", *(f"{benchmark} {column}" for benchmark in _benchmarks(table) for column in _columns(table))]
    rows = [header, *_rows(table, _shown, len(_columns(table)))]
    lines = ["| " + " | ".join(map(_escape_markdown, row)) + " |" for row in rows]
    lines.insert(1, "|---|" + "--:|" * (len(header) - 1))
    return "\n".join([*lines, "", _escape_markdown(_caption(table))])


def as_latex(table: Table) -> str:
    """A `tabular` that needs no package."""
    benchmarks, columns = list(map(_escape_latex, _benchmarks(table))), _columns(table)
    spans = ["", *(rf"\multicolumn{{{len(columns)}}}{{c}}{{{name}}}" for name in benchmarks)]
    body = [list(map(_escape_latex, row)) for row in _rows(table, _shown, len(columns))]
    lines = [" & ".join(row) + r" \\" for row in (spans, ["Model", *columns * len(benchmarks)], *body)]
    begin = rf"\begin{{tabular}}{{l{'r' * len(columns) * len(benchmarks)}}}"
    notes = [f"% {' '.join(note.split())}" for note in (_caption(table), *table.warnings)]
    return "\n".join([*notes, begin, r"\hline", *lines[:2], r"\hline", *lines[2:], r"\hline", r"\end{tabular}"])


def as_csv(table: Table) -> str:
    """Shares stay numbers from 0 to 1, and each end of an interval has its own column."""
    rest = ("compiled", "tokens", "protocol", "repaired")
    columns = [*(metric + end for metric in table.metrics for end in ("", " low", " high")), *rest]

    def values(cell: Cell, metrics: Sequence[str]) -> list[Any]:
        scores = [value for metric in metrics for value in (cell[metric], *cell["intervals"].get(metric, [None] * 2))]
        return [round(value, 4) if isinstance(value, float) else value for value in (*scores, *map(cell.get, rest))]

    text = io.StringIO()
    header = ["model", *(f"{benchmark} {column}" for benchmark in _benchmarks(table) for column in columns)]
    csv.writer(text, lineterminator="\n").writerows([header, *_rows(table, values, len(columns), absent="")])
    return text.getvalue().rstrip("\n")


FORMATS = {"text": as_text, "markdown": as_markdown, "latex": as_latex, "csv": as_csv}


def _benchmarks(table: Table) -> list[str]:
    return list(dict.fromkeys(cell["benchmark"] for cell in table.cells))


def _columns(table: Table) -> list[str]:
    return [*table.metrics, "compiled", "tokens"]


def _rows(
    table: Table, values: Callable[[Cell, Sequence[str]], list[Any]], width: int, absent: str = "-"
) -> list[list[Any]]:
    cells = {(cell["model"], cell["benchmark"]): values(cell, table.metrics) for cell in table.cells}
    return [
        [model, *(value for name in _benchmarks(table) for value in cells.get((model, name), [absent] * width))]
        for model in dict.fromkeys(model for model, _ in cells)
    ]


def _shown(cell: Cell, metrics: Sequence[str]) -> list[str]:
    scores = [
        "{:.1f} ({:.1f}-{:.1f})".format(*(100 * share for share in (cell[metric], *cell["intervals"][metric])))
        if cell[metric] is not None
        else "-"
        for metric in metrics
    ]
    return [*scores, f"{100 * cell['compiled']:.1f}", "-" if cell["tokens"] is None else f"{cell['tokens']:.0f}"]


def _caption(table: Table) -> str:
    graded = dict.fromkeys(
        f"{cell['benchmark']}: {cell['problems']} problems, protocol {cell['protocol']}"
        + ("." if cell["repaired"] is None else f", {cell['repaired']} repaired.")
        for cell in table.cells
    )
    return " ".join(["Percentages, with 95% intervals. Tokens are the mean for a sample.", *graded])


def _escape_markdown(text: str) -> str:
    return re.sub(r"[\\|*`<\[]|(?<!\w)_", r"\\\g<0>", text)


def _escape_latex(text: str) -> str:
    return "".join(_LATEX.get(character, character) for character in text)
