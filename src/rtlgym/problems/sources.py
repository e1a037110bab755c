"""What `PROBLEMS` can mean: a path, a benchmark's name, or a built-in `SOURCE[:FAMILY,...]`; and the filters on it."""

from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from functools import lru_cache
from pathlib import Path

from rtlgym.errors import InputError
from rtlgym.formats.answers import Answers, read_answers
from rtlgym.formats.benchmarks import locate
from rtlgym.formats.plugin_formats import read_with_plugin, split_format
from rtlgym.formats.problems import read_problems
from rtlgym.problem import Problem
from rtlgym.problems.built_in import SOURCES, Source
from rtlgym.problems.plugin_families import adopt
from rtlgym.problems.requests import Request
from rtlgym.problems.tasks.derive import rebuild

_SHIPPED = {"free-form": Path(__file__).with_name("free-form.jsonl")}
"""Files that come with rtlgym, to validate on."""


def is_generated(spec: str) -> bool:
    """Whether `spec` names a built-in source, which has its own splits, needs no audit and rebuilds from ids.

    A user's file or folder may have had the name of one of the later sources first, and then keeps it.
    """
    name = spec.partition(":")[0]
    return name == "generated" or (name in SOURCES and not Path(spec).exists())


def families_in(spec: str) -> list[str]:
    """Those that `SOURCE:FAMILY,...` names. A plug-in among them is loaded, so call this before rebuilding an id."""
    source, listed = _source_in(spec)
    names = [name for name in listed if name not in (*source.levels, *source.parts)]
    return list(map(adopt, names)) if source is SOURCES["generated"] else names


def generate_from(
    spec: str, count: int | None, seed: int, split: str, difficulties: Sequence[str]
) -> Iterator[Problem]:
    """The problems of a built-in source. Its list may name levels, since those of two sources in a mix differ."""
    source, listed = _source_in(spec)
    levels, parts = ([name for name in listed if name in known] for known in (source.levels, source.parts))
    return source.generate(
        Request(count, seed, split, families_in(spec), levels or difficulties, parts or source.parts)
    )


def _source_in(spec: str) -> tuple[Source, list[str]]:
    name, _, listed = spec.partition(":")
    return SOURCES[name], [item.strip() for item in listed.split(",") if item.strip()]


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
    """The problems that `spec` names and the filters keep. `split`, `count` and `seed` are for built-in ones."""
    spec = str(spec)
    if is_generated(spec):
        families_in(spec)
        problems = [problem for problem in map(rebuild, ids) if problem]
        if not ids or len(problems) < len(ids):
            problems = list(generate_from(spec, count or None, seed, split, difficulties))
    elif spec in _SHIPPED and not Path(spec).exists():
        problems = read_problems(_SHIPPED[spec])
    elif plugin := split_format(spec):
        problems = read_with_plugin(*plugin)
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
    if not is_generated(spec):
        return read_answers(path, load_problems(spec))
    families_in(spec)
    return Answers(path, lru_cache(4096)(rebuild))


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
