"""Two evaluations, problem by problem. Pairing takes out the differences between problems."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any

from rtlgym.errors import InputError
from rtlgym.evaluation.intervals import difference_interval
from rtlgym.evaluation.scores import Tally, pass_at_k
from rtlgym.progress import notice
from rtlgym.runs.folder import Run


@dataclass(frozen=True)
class Scores:
    by_problem: dict[str, float]
    problems: int
    problem_set: str


def compare(first: Path, second: Path, k: int = 1) -> dict[str, Any]:
    """pass@k of `second` less that of `first`."""
    a, b = read_scores(first, k), read_scores(second, k)
    if a.problem_set == b.problem_set:
        ids, count = sorted(a.by_problem | b.by_problem), a.problems
    else:
        ids = sorted(a.by_problem.keys() & b.by_problem)
        if not (count := len(ids)):
            raise InputError(f"{first} and {second} have no problem in common")
        notice(f"The two sets of problems differ, so only the {count} ids that both answered are compared.")
    pairs = {id: (a.by_problem.get(id, 0.0), b.by_problem.get(id, 0.0)) for id in ids}
    differences = [after - before for before, after in pairs.values()] + [0.0] * (count - len(ids))
    return {
        "metric": f"pass@{k}",
        "problems": count,
        "a": sum(before for before, _ in pairs.values()) / count,
        "b": sum(after for _, after in pairs.values()) / count,
        "difference": fmean(differences),
        "interval": list(difference_interval(differences)),
        "won": [id for id, (before, after) in pairs.items() if after > before],
        "lost": [id for id, (before, after) in pairs.items() if after < before],
    }


def read_scores(folder: Path, k: int = 1) -> Scores:
    run = Run(folder.parent if folder.name == "summary.json" else folder)
    config, summary = run.config(), run.summary()
    if config is None or not config["kind"].startswith("eval"):
        inside = ", ".join(str(path) for path in sorted(folder.glob("*.eval")))
        raise InputError(f"{folder} is not a folder that `rtlgym eval` wrote" + f"; try {inside}" * bool(inside))
    if summary is None or summary["incomplete"]:
        raise InputError(f"the evaluation in {folder} is not finished; run its command again")
    tallies: dict[str, Tally] = defaultdict(Tally)
    for row in run.rollouts:
        tallies[row["id"]].add(row)
    if (fewest := min(tally.samples for tally in tallies.values())) < k:
        raise InputError(f"pass@{k} needs {k} samples a problem, and {folder} has only {fewest} for some")
    if ungraded := summary["error"] + summary["unsupported"]:
        notice(f"{ungraded} samples in {folder} could not be graded, and count as failed.")
    scores = {id: pass_at_k(tally.samples, tally.passed, k) for id, tally in tallies.items()}
    return Scores(scores, summary["problems"], config["settings"]["problem_set"])


def describe_comparison(result: Mapping[str, Any]) -> str:
    low, high = result["interval"]
    verdict = "B is better" if low > 0 else "A is better" if high < 0 else "These problems do not tell them apart"
    return "\n".join(
        [
            f"{result['metric']} on {result['problems']} problems: A {result['a']:.1%}, B {result['b']:.1%}",
            f"B - A: {100 * result['difference']:+.1f} points (95% interval {100 * low:+.1f} to {100 * high:+.1f}). "
            f"{verdict}.",
            *(f"B {side} {len(result[side])}: {', '.join(result[side])}".rstrip(": ") for side in ("won", "lost")),
        ]
    )
