"""From graded samples to the figures of `summary.json`.

Every problem is in the denominator. One with no answer scores 0, and a sample that could not be graded, or that a
server never gave, counts as failed and is also counted apart.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from math import comb
from statistics import fmean
from typing import Any

from rtlgym.episode import StopReason
from rtlgym.evaluation.failures import cause_of
from rtlgym.evaluation.intervals import share_interval
from rtlgym.grading.checks.official import repairs_under
from rtlgym.grading.settings import Protocol
from rtlgym.problem import CheckKind, Problem
from rtlgym.verdict import Stage, Status

_KS = (1, 5, 10, 20, 50, 100)


def pass_at_k(samples: int, passed: int, k: int) -> float:
    """The chance that `k` of the samples, drawn without replacement, hold a pass (Chen et al., 2021)."""
    return 1 - comb(samples - passed, k) / comb(samples, k) if passed else 0.0


@dataclass
class Tally:
    """The samples of one problem."""

    samples: int = 0
    passed: int = 0
    compiled: int = 0
    cut_off: int = 0
    check_shares: float = 0
    """The sum of each sample's share of checks passed."""
    tokens: int = 0
    counted: int = 0
    """The samples whose tokens are known."""

    def add(self, row: Mapping[str, Any]) -> None:
        self.samples += 1
        self.passed += row["passed"]
        self.compiled += row["stage"] == Stage.TEST
        self.cut_off += row["stop_reason"] == StopReason.MAX_TOKENS
        self.check_shares += row["checks_passed"] / row["checks_total"] if row.get("checks_total") else 0
        self.tokens += row.get("tokens", 0)
        self.counted += "tokens" in row


def summarise(
    problems: Sequence[Problem],
    rows: Iterable[Mapping[str, Any]],
    planned: int | None = None,
    protocol: str = Protocol.RTLGYM,
) -> dict[str, Any]:
    """The summary of rows of `rollouts.jsonl`. `planned` is how many samples each problem should have."""
    tallies: dict[str, Tally] = defaultdict(Tally)
    statuses: Counter[str] = Counter()
    failures: Counter[str] = Counter()
    proofs: Counter[str] = Counter()
    for row in rows:
        tallies[row["id"]].add(row)
        statuses[str(row["status"])] += 1
        failures.update(filter(None, [cause_of(row)]))
        if row.get("proof"):
            proofs[str(row["proof"]["result"])] += 1
    ks = [k for k in _KS if k <= (planned or min((tally.samples for tally in tallies.values()), default=1))]
    every = [tallies[problem.id] for problem in problems]

    def split_by(label: Callable[[Problem], str | None]) -> dict[str, Any]:
        groups: dict[str, list[Tally]] = defaultdict(list)
        for problem in filter(label, problems):
            groups[str(label(problem))].append(tallies[problem.id])
        return {name: _scores(groups[name], ks, planned) for name in sorted(groups)}

    missing = planned * len(every) - statuses.total() if planned else 0
    summary = _scores(every, ks, planned) | {
        "protocol": str(protocol),
        "repaired": sum(bool(repairs_under(protocol, problem)) for problem in problems),
        "unanswered": sum(not tally.samples for tally in every),
        "error": statuses[Status.ERROR],
        "unsupported": statuses[Status.UNSUPPORTED],
        "missing": missing,
        "incomplete": missing > 0,
        "statuses": dict(statuses.most_common()),
        "failures": dict(failures.most_common()),
        "by_category": split_by(lambda problem: problem.category or problem.family),
        "by_difficulty": split_by(lambda problem: problem.difficulty),
    }
    if testbenches := [tallies[problem.id] for problem in problems if problem.check is CheckKind.MUTATION]:
        summary["mutants_caught"] = fmean(t.check_shares / (planned or t.samples or 1) for t in testbenches)
    if proofs:
        summary["proofs"] = dict(proofs.most_common())
    if planned and missing:
        best = {k: fmean(pass_at_k(planned, t.passed + planned - t.samples, k) for t in every) for k in ks}
        summary["bounds"] = {f"pass@{k}": [summary[f"pass@{k}"], best[k]] for k in ks}
    return summary


def _scores(tallies: Sequence[Tally], ks: Sequence[int], planned: int | None) -> dict[str, Any]:
    each = {f"pass@{k}": [pass_at_k(planned or t.samples, t.passed, k) for t in tallies] for k in ks}
    samples, counted = sum(tally.samples for tally in tallies), sum(tally.counted for tally in tallies)
    return {name: fmean(scores) for name, scores in each.items()} | {
        "intervals": {name: list(share_interval(scores)) for name, scores in each.items()},
        "problems": len(tallies),
        "samples": samples,
        "compiled": sum(tally.compiled for tally in tallies) / max(1, samples),
        "cut_off": sum(tally.cut_off for tally in tallies) / max(1, samples),
        "tokens": sum(tally.tokens for tally in tallies) / counted if counted else None,
    }
