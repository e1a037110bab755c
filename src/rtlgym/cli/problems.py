"""`rtlgym problems`"""

from collections import Counter
from typing import Annotated

import typer

from rtlgym.cli import options
from rtlgym.evaluation.settings import Split

_LABELS = ("id", "check", "top", "targets", "family", "category", "difficulty", "repairs", "unsupported")


def problems(
    problems: options.Problems,
    ids: options.Ids = None,
    categories: options.Categories = None,
    difficulties: options.Difficulties = None,
    split: Annotated[Split, typer.Option(help="Which side of a built-in source.")] = "train",
    count: Annotated[bool, typer.Option("--count", help="Print only the counts.")] = False,
    as_json: options.Json = False,
) -> None:
    """List, filter and count problems."""
    from rtlgym.cli.output import counts, print_json, print_text
    from rtlgym.problems.sources import load_problems

    filters = {"ids": ids or (), "categories": categories or (), "difficulties": difficulties or ()}
    found = load_problems(problems, **filters, split=split, count=None, seed=0)
    for problem in () if count else found:
        if as_json:
            labels = {label: getattr(problem, label) for label in _LABELS}
            print_json({**labels, "has_reference": bool(problem.reference), "prompt": problem.prompt})
        else:
            note = f"unsupported: {problem.unsupported}" if problem.unsupported else ", ".join(problem.repairs)
            kind = f"{problem.category or '-':<14} {problem.difficulty or '-':<7}"
            print_text(f"{problem.id:<40} {problem.check:<10} {kind} {note}")
    tallies = {label: Counter(filter(None, (getattr(p, label) for p in found))) for label in ("category", "difficulty")}
    reasons = Counter(problem.unsupported for problem in found if problem.unsupported)
    unsupported = reasons.total()
    if not as_json:
        print_text(f"{len(found)} problems" + (f", {unsupported} unsupported" if unsupported else ""))
        for reason, times in reasons.most_common():
            print_text(f"  {times} unsupported: {reason}")
        for label in filter(tallies.get, tallies):
            print_text(f"by {label}: {counts(tallies[label])}")
    elif count:
        print_json({"problems": len(found), "unsupported": unsupported, "reasons": reasons, **tallies})
