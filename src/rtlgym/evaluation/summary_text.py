"""An evaluation's summary as text for a person."""

from collections.abc import Mapping
from typing import Any

from rtlgym.verdict import Status

_MOST_GROUPS = 50


def describe(summary: Mapping[str, Any]) -> str:
    lines = [
        f"{name:<9}{summary[name]:6.1%}  (95% interval {low:.1%} to {high:.1%})"
        for name, (low, high) in summary["intervals"].items()
    ]
    if "selected_pass@1" in summary:
        lines.append(
            f"selected {summary['selected_pass@1']:6.1%}  (one sample chosen by agreement, with no test; not pass@1)"
        )
    if "mutants_caught" in summary:
        lines.append(f"mutants caught: {summary['mutants_caught']:.1%}")
    lines.append(
        f"{summary['problems']} problems, {summary['samples']} samples: "
        f"{summary['compiled']:.0%} compile, {summary['cut_off']:.0%} were cut off."
        + (f" A sample has {summary['tokens']:.0f} tokens on average." if summary.get("tokens") else "")
    )
    if "repaired" in summary:
        lines.append(
            f"Protocol: {summary['protocol']}; {summary['repaired']} of {summary['problems']} problems are repaired."
        )
    apart = {
        "problems with no answer": summary["unanswered"],
        "samples that the grader failed on (error)": summary["error"],
        "samples of problems that cannot be graded here (unsupported)": summary["unsupported"],
        "samples of problems that have no test (untested)": summary["statuses"].get(Status.UNTESTED),
    }
    lines += [f"Counted as failed: {count} {what}." for what, count in apart.items() if count]
    if "proofs" in summary:
        lines.append("Proofs: " + ", ".join(f"{count} {result}" for result, count in summary["proofs"].items()))
    for label in ("category", "difficulty"):
        if 1 < len(groups := summary[f"by_{label}"]) <= _MOST_GROUPS:
            lines += ["", f"pass@1 by {label}"]
            lines += [f"  {name:<24}{group['pass@1']:6.1%} of {group['problems']}" for name, group in groups.items()]
    if summary["failures"]:
        lines += ["", "Failures: " + ", ".join(f"{count} {cause}" for cause, count in summary["failures"].items())]
    if summary["incomplete"]:
        bounds = ", ".join(f"{name} is {low:.1%} to {high:.1%}" for name, (low, high) in summary["bounds"].items())
        lines += [
            "",
            f"INCOMPLETE: {summary['missing']} samples are missing. Depending on them, {bounds}. "
            "Run the same command again to fetch them.",
        ]
    return "\n".join(lines)
