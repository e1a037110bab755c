"""What the report shows, read from run folders. The parts of a recipe are its stages and evaluations."""

import os
import re
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

from rtlgym.report.curves import curves_of
from rtlgym.report.nesting import is_made_of_runs, runs_within
from rtlgym.report.overview import main_settings, related_reports
from rtlgym.report.rollouts import choose_rollouts
from rtlgym.report.warnings import warnings_of
from rtlgym.runs.folder import Run

_ROLLOUT_BYTES = 12_000_000


def gather(runs: Sequence[Run], coming: Collection[Run] = ()) -> dict[str, Any]:
    """The content of the report in the first of `runs`. The reports of the `coming` runs may not be written yet."""
    root = Path(os.path.commonpath([run.path.parent for run in runs]))
    owners = {part: run for run in runs for part in runs_within(run) if not is_made_of_runs(part)}
    budget = _ROLLOUT_BYTES // max(1, sum(part.rollouts.path.exists() for part in owners))

    def name(run: Run) -> str:
        return str(run.path.relative_to(root))

    parts, warnings = [], []
    for part, owner in owners.items():
        metrics = list(part.metrics)
        warnings += [f"{name(part)}: {warning}" for warning in warnings_of(metrics)]
        facts = {"name": name(part), "stage": _stage(part, owner), "config": part.config(), "summary": part.summary()}
        parts.append(facts | {"curves": curves_of(metrics)} | choose_rollouts(part.rollouts, budget))
    overview = [
        (name(run), main_settings(run.config() or {}), related_reports(run, runs[0].path, coming)) for run in runs
    ]
    studies = [{"name": name(run), "stages": list(pooled.items())} for run in runs if (pooled := _pooled(run))]
    return {
        "title": ", ".join(map(name, runs)),
        "overview": overview,
        "warnings": warnings,
        "data": {"parts": parts, "studies": studies},
    }


def _stage(part: Run, owner: Run) -> str:
    """Parts of one stage share their axes: the seeds of a study, and runs of one kind that are compared."""
    if part == owner:
        return (part.config() or {})["kind"]
    return re.sub(r"^seed-\d+/", "", part.path.relative_to(owner.path).as_posix())


def _pooled(run: Run) -> dict[str, Any]:
    """The summary of a finished study."""
    summary = (run.summary() or {}) if is_made_of_runs(run) else {}
    return summary if "seeds" in summary.get("base", ()) else {}
