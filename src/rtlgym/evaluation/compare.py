"""Two evaluations, problem by problem. Pairing takes out how much harder one problem is than another."""

from collections.abc import Mapping
from pathlib import Path
from statistics import fmean
from typing import Any

from rtlgym.errors import InputError
from rtlgym.evaluation.intervals import difference_interval
from rtlgym.evaluation.results import Result, differences
from rtlgym.progress import notice


def compare(first: Path, second: Path, k: int = 1) -> dict[str, Any]:
    """pass@k of `second` less that of `first`."""
    results = {"A": Result.read(first), "B": Result.read(second)}
    a, b = (result.scores(k) for result in results.values())
    if results["A"].settings["problem_set"] == results["B"].settings["problem_set"]:
        ids, count = sorted(a | b), results["A"].summary["problems"]
    else:
        ids = sorted(a.keys() & b)
        if not (count := len(ids)):
            raise InputError(f"{first} and {second} have no problem in common")
        notice(f"The two sets of problems differ, so only the {count} ids that both answered are compared.")
    pairs = {id: (a.get(id, 0.0), b.get(id, 0.0)) for id in ids}
    gains = [after - before for before, after in pairs.values()] + [0.0] * (count - len(ids))
    return {
        "metric": f"pass@{k}",
        "problems": count,
        "a": sum(before for before, _ in pairs.values()) / count,
        "b": sum(after for _, after in pairs.values()) / count,
        "difference": fmean(gains),
        "interval": list(difference_interval(gains)),
        "won": [id for id, (before, after) in pairs.items() if after > before],
        "lost": [id for id, (before, after) in pairs.items() if after < before],
        "protocols": [result.protocol for result in results.values()],
        "warnings": differences(results),
    }


def describe_comparison(result: Mapping[str, Any]) -> str:
    low, high = result["interval"]
    verdict = "These problems do not tell them apart"
    if low > 0 or high < 0:
        unlike = "scores higher, but under other conditions, so this does not compare the models"
        verdict = f"{'B' if low > 0 else 'A'} {unlike if result['warnings'] else 'is better'}"
    protocols = " and ".join(dict.fromkeys(result["protocols"]))
    return "\n".join(
        [
            f"{result['metric']} on {result['problems']} problems: A {result['a']:.1%}, B {result['b']:.1%}",
            f"Protocol: {protocols}.",
            f"B - A: {100 * result['difference']:+.1f} points (95% interval {100 * low:+.1f} to {100 * high:+.1f}). "
            f"{verdict}.",
            *(f"B {side} {len(result[side])}: {', '.join(result[side])}".rstrip(": ") for side in ("won", "lost")),
        ]
    )
