"""What the report shows, read from run folders. A recipe is shown as its stages and evaluations."""

import math
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

from rtlgym.errors import InputError
from rtlgym.report.rollouts import choose_rollouts
from rtlgym.report.warnings import warnings_of
from rtlgym.runs.folder import Run
from rtlgym.runs.log import Row

_ROLLOUT_BYTES = 12_000_000
_MOST_POINTS = 400


def gather(folders: Sequence[Path]) -> dict[str, Any]:
    for folder in folders:
        if Run(folder).config() is None:
            raise InputError(f"{folder} is not a run folder: it has no config.json of `rtlgym train`, `eval` or `run`")
    paths = list(dict.fromkeys(folder.resolve() for folder in folders))
    root = Path(os.path.commonpath([path.parent for path in paths]))
    runs = list(dict.fromkeys(run for path in paths for run in _parts(Run(path))))
    budget = _ROLLOUT_BYTES // max(1, sum(run.rollouts.path.exists() for run in runs))
    parts, warnings = [], []
    for run in runs:
        name, metrics, config = str(run.path.relative_to(root)), list(run.metrics), run.config() or {}
        warnings += [f"{name}: {warning}" for warning in warnings_of(metrics)]
        part = {"name": name, "config": config, "summary": run.summary(), "curves": _curves(metrics)}
        parts.append(part | choose_rollouts(run.rollouts, budget))
    return {"title": ", ".join(str(path.relative_to(root)) for path in paths), "parts": parts, "warnings": warnings}


def is_made_of_runs(run: Run) -> bool:
    return (run.config() or {}).get("kind") in ("recipe", "rounds")


def _parts(run: Run) -> Iterator[Run]:
    if not is_made_of_runs(run):
        yield run
        return
    stages = [name for name, _ in (run.config() or {})["settings"].get("stages", ())]
    order = {name: place for place, name in enumerate(stages, 1)}
    for path in sorted(run.path.iterdir(), key=lambda path: (order.get(path.name.partition(".")[0], 0), path.name)):
        if not path.is_symlink() and Run(path).config():
            yield from _parts(Run(path))


def _curves(metrics: Sequence[Row]) -> dict[str, list[tuple[float, float]]]:
    """Each metric's steps and values. A long run's points are means over equal stretches."""
    curves: dict[str, list[tuple[float, float]]] = {}
    for row in metrics:
        for name, value in row.items():
            if name != "step" and isinstance(value, int | float):
                curves.setdefault(name, []).append((row["step"], value))
    return {name: _thinned(points) for name, points in curves.items()}


def _thinned(points: Sequence[tuple[float, float]]) -> list[tuple[float, float]]:
    size = math.ceil(len(points) / _MOST_POINTS)
    stretches = (points[start : start + size] for start in range(0, len(points), size))
    return [(stretch[-1][0], float(f"{fmean(value for _, value in stretch):.5g}")) for stretch in stretches]
