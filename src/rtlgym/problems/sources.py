"""What `PROBLEMS` can mean: a path, a benchmark's name, or `generated[:FAMILY,...]`; and the filters on it."""

from collections.abc import Sequence
from fnmatch import fnmatchcase
from functools import lru_cache

from rtlgym.errors import InputError
from rtlgym.formats.answers import Answers, read_answers
from rtlgym.formats.benchmarks import locate
from rtlgym.formats.problems import read_problems
from rtlgym.problem import Problem
from rtlgym.problems.generate import generate
from rtlgym.problems.tasks.derive import rebuild

GENERATED_COUNT = 256


def is_generated(spec: str) -> bool:
    return spec.partition(":")[0] == "generated"


def families_in(spec: str) -> list[str]:
    """Those that `generated:FAMILY,...` names."""
    return [name.strip() for name in spec.partition(":")[2].split(",") if name.strip()]


def load_problems(
    spec: str,
    *,
    ids: Sequence[str] = (),
    categories: Sequence[str] = (),
    difficulties: Sequence[str] = (),
    split: str = "train",
    count: int | None = None,
    seed: int = 0,
) -> list[Problem]:
    """The problems that `spec` names and the filters keep. `split`, `count` and `seed` are for generated ones."""
    spec = str(spec)
    if is_generated(spec):
        problems = [problem for problem in map(rebuild, ids) if problem]
        if not ids or len(problems) < len(ids):
            problems = list(generate(count or GENERATED_COUNT, seed, split, families_in(spec), difficulties))
    else:
        problems = read_problems(locate(spec))
    kept = problems
    for label, patterns in (("id", ids), ("category", categories), ("difficulty", difficulties)):
        kept = _filter(kept, problems, label, patterns)
    if not kept:
        raise InputError(f"no problem in {spec} passes all the filters")
    return kept


def load_answers(spec: str, path: str) -> Answers:
    """The answers in `path`, each with its problem. A generated problem is made again from its id."""
    return Answers(path, lru_cache(4096)(rebuild)) if is_generated(spec) else read_answers(path, load_problems(spec))


def _label(problem: Problem, label: str) -> str:
    """A problem with no category counts under its family, as in an evaluation's summary."""
    return getattr(problem, label) or (problem.family if label == "category" else None) or ""


def _filter(kept: list[Problem], everything: list[Problem], label: str, patterns: Sequence[str]) -> list[Problem]:
    values = {_label(problem, label) for problem in everything} - {""}
    matched: set[str] = set()
    for pattern in (part.strip() for given in patterns for part in ([given] if given in values else given.split(","))):
        found = {pattern} if pattern in values else {value for value in values if fnmatchcase(value, pattern)}
        if not found:
            known = ", ".join(sorted(values)[:12]) + (", ..." if len(values) > 12 else "")
            raise InputError(
                f"no problem has the {label} {pattern!r}; {f'there are {known}' if known else 'none has one'}"
            )
        matched |= found
    return [problem for problem in kept if _label(problem, label) in matched] if patterns else kept
