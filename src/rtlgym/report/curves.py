"""The points of a run's curves."""

import math
from collections.abc import Sequence
from statistics import fmean

from rtlgym.runs.log import Row

_MOST_POINTS = 4000


def curves_of(metrics: Sequence[Row]) -> dict[str, list[list[float]]]:
    """Each metric's points, as `[step, value]`. Those of a very long run are means, as `[step, value, first step]`."""
    curves: dict[str, list[tuple[int, float]]] = {}
    for row in metrics:
        for name, value in row.items():
            # There are too many families to draw each.
            if name != "step" and isinstance(value, int | float) and not name.startswith(("family/", "eval/family/")):
                curves.setdefault(name, []).append((row["step"], value))
    return {name: _thinned(points) for name, points in curves.items()}


def _thinned(points: Sequence[tuple[int, float]]) -> list[list[float]]:
    size, thinned = math.ceil(len(points) / _MOST_POINTS), []
    for start in range(0, len(points), size):
        steps, values = zip(*points[start : start + size], strict=True)
        thinned.append([steps[-1], float(f"{fmean(values):.5g}"), *[steps[0]] * (len(steps) > 1)])
    return thinned
