"""A finished recipe's result for a person: each stage's score, and one problem answered before and after."""

from collections.abc import Mapping
from textwrap import indent

from rtlgym.pipeline.recipe import BASE, EVAL, Recipe
from rtlgym.pipeline.run import evaluation_of, scores_of
from rtlgym.runs.folder import Run
from rtlgym.runs.log import Row

_MOST_LINES = 24


def describe_outcome(recipe: Recipe, run: Run) -> str:
    stages = list(run.summary() or {})
    lines = _example(run, next(name for name in reversed(stages) if name not in recipe.controls))
    for evaluation in recipe.evaluations:
        scores = {stage: scores_of(run, stage, evaluation) for stage in stages}
        last, title = scores[stages[-1]], "" if evaluation == EVAL else f"\n{evaluation}: "
        overlap = f", of which {len(last['overlap'])} overlap the training set" if "overlap" in last else ""
        lines.append(f"{title}pass@1 on {last['problems']} problems{overlap}")
        lines += [f"  {stage:<{max(map(len, stages))}} {_figures(recipe, stage, scores)}" for stage in stages]
    return "\n".join(lines)


def _figures(recipe: Recipe, stage: str, scores: Mapping[str, Row]) -> str:
    own = scores[stage]
    parts = [f"{own['pass@1']:7.1%}"]
    if "seeds" in own:
        parts.append("{:.1%} to {:.1%}".format(*own["intervals"]["pass@1"]))
        parts.append(f"seeds {', '.join(f'{score:.1%}' for score in own['seeds'].values())}")
    for rival in filter(scores.__contains__, recipe.rivals_of(stage) if stage != BASE else ()):
        interval = [100 * end for end in own["gains"][rival]["interval"]] if "gains" in own else None
        within = ", {:+.1f} to {:+.1f}".format(*interval) if interval else ""
        parts.append(f"({100 * (own['pass@1'] - scores[rival]['pass@1']):+.1f} points on {rival}{within})")
    return "  ".join([*parts, *(f"[{own[key]} {key}]" for key in ("error", "unsupported") if own[key])])


def _example(run: Run, last: str) -> list[str]:
    """The first sample that training turned from wrong to right, or else the first of all."""
    pairs = list(zip(evaluation_of(run, BASE).rollouts, evaluation_of(run, last).rollouts, strict=False))
    if not pairs:
        return []
    before, after = next((pair for pair in pairs if pair[1]["passed"] and not pair[0]["passed"]), pairs[0])
    prompt = next((row["prompt"] for row, _ in pairs if row["id"] == after["id"] and "prompt" in row), "")
    return [
        _block(f"Problem {after['id']}", prompt),
        _answer("Before training", before),
        _answer(f"After {last}", after),
    ]


def _answer(title: str, row: Row) -> str:
    return _block(f"{title}: {row['status']}", row["completion"])


def _block(title: str, text: str) -> str:
    lines = text.strip().splitlines()
    rest = [f"[{len(lines) - _MOST_LINES} more lines]"] if len(lines) > _MOST_LINES else []
    return f"{title}\n" + indent("\n".join(lines[:_MOST_LINES] + rest), "    ") + "\n"
