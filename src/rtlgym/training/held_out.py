"""Scoring the model in training on the stage's held-out problems."""

from statistics import fmean
from typing import Any

from rtlgym.evaluation.samples import sample_episodes
from rtlgym.evaluation.scores import summarise
from rtlgym.grading.grader import Grader
from rtlgym.runs.log import Row
from rtlgym.training.backends import CurrentPolicy
from rtlgym.training.metrics import by_source_and_family
from rtlgym.training.plan import Plan
from rtlgym.training.process_group import join_processes


def score_held_out(plan: Plan, current: CurrentPolicy, grader: Grader) -> tuple[dict[str, Any], list[Row]]:
    """The figures, and a row for each reply. Each process answers its share, so that none waits long for another."""
    settings, processes = plan.settings, join_processes()
    with current() as policy:
        own = processes.share(plan.test)
        played = dict(sample_episodes(own, policy, grader, settings.greedy, settings.episode_settings))
    rows = processes.gather([played[index].to_dict(with_prompt=True) for index in range(len(own))])
    summary = summarise(plan.test, rows)
    figures = {f"eval/{name}": summary[name] for name in ("pass@1", "compiled", "cut_off", "error")}
    for label, part in by_source_and_family(zip(plan.test, rows, strict=True), plan.held_out).items():
        figures[f"eval/{label}/pass@1"] = fmean(row["passed"] for row in part)
    return figures, [{"source": plan.held_out.source_of[row["id"]]} | row for row in rows]
