"""Waveforms as text."""

from collections.abc import Mapping, Sequence

from rtlgym.problems.families._choices import Style


def draw(style: Style, signals: Mapping[str, Sequence[int]]) -> str:
    """A table with time across or down, or a picture in which one-bit signals are high and low lines."""
    form = style.pick("across", "down", "picture")
    steps = range(len(next(iter(signals.values()))))
    rows = [["time", *map(str, steps)]]
    for name, values in signals.items():
        levels = form == "picture" and max(values) == 1
        rows.append([name, *("_-"[value] if levels else str(value) for value in values)])
    if form == "down":
        rows = [list(column) for column in zip(*rows, strict=True)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    table = "\n".join(" ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
    return f"{table}\nIn the waveform, _ is 0 and - is 1." if form == "picture" else table
