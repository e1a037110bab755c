"""Finding a benchmark's problems in a training set, by their code with names normalised and by their prompts.

This finds copies. It does not find the same behaviour written afresh, in other code and in other words.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain

from rtlgym.errors import InputError
from rtlgym.problem import Problem
from rtlgym.problems.similarity import Index, code_features, prompt_features
from rtlgym.progress import notice, progress

Benchmarks = Mapping[str, Sequence[Problem]]
"""Each benchmark's problems, by its name."""


@dataclass(frozen=True)
class Hit:
    """A problem of the training set, and the problem of one benchmark that it is most like."""

    id: str
    benchmark: str
    benchmark_id: str
    by: str
    """`code` or `prompt`."""
    similarity: float
    """The share of all their features that the two have in common. It is low for a copy inside a longer text."""


@dataclass(frozen=True)
class _Rule:
    """When a row's features are a copy of a benchmark problem's."""

    by: str
    alike: float
    """The least share of all their features that the two have in common."""
    contained: float
    """Or the least share of the benchmark's features that the row has, whatever else it has,"""
    large: int
    """where the benchmark has this many, and so cannot be in the row by chance."""
    smallest: int
    """With fewer features than this, a benchmark's problem is not compared."""


_RULES = {
    "code": _Rule("code", alike=0.7, contained=0.85, large=100, smallest=1),
    "text": _Rule("prompt", alike=1, contained=1, large=1, smallest=1),
    "phrases": _Rule("prompt", alike=0.35, contained=0.7, large=16, smallest=8),
    "vocabulary": _Rule("prompt", alike=0.4, contained=0.9, large=60, smallest=12),
}
_Features = dict[str, list[set[int]]]


def find_hits(problems: Sequence[Problem], benchmarks: Benchmarks) -> Iterator[Hit]:
    """For each problem and each benchmark, the closest copy if there is one. A copy of the code comes first."""
    searches = {name: _searches(benchmark) for name, benchmark in benchmarks.items()}
    for problem in progress(problems, len(problems), "Comparing"):
        features = _features(problem, with_parts=True)
        for name, by_rule in searches.items():
            for rule, search in by_rule.items():
                if best := max(chain.from_iterable(map(search.copies, features[rule])), default=None):
                    yield Hit(problem.id, name, best[1], _RULES[rule].by, round(best[0], 2))
                    break


def copied_from(benchmark: Sequence[Problem], problems: Sequence[Problem]) -> list[str]:
    """The ids of the benchmark's problems that any of `problems` copies."""
    searches, ids = _searches(benchmark), set[str]()
    for problem in progress(problems, len(problems), "Comparing"):
        for rule, sets in _features(problem, with_parts=True).items():
            ids.update(id for features in sets for _, id in searches[rule].copies(features))
    return sorted(ids)


def drop_contaminated(problems: Sequence[Problem], benchmarks: Benchmarks) -> list[Problem]:
    """The problems that copy nothing in `benchmarks`, with a notice about the rest."""
    hits = {hit.id: hit for hit in find_hits(problems, benchmarks)} if benchmarks else {}
    if hits:
        first, names = next(iter(hits.values())), ", ".join(benchmarks)
        example = f"For example, the {first.by} of {first.id} is like that of {first.benchmark_id}."
        if len(hits) == len(problems):
            raise InputError(f"all {len(problems)} problems overlap {names}, so none is left to train on. {example}")
        notice(f"Leaving out {len(hits)} of {len(problems)} problems that overlap {names}. {example}")
    return [problem for problem in problems if problem.id not in hits]


def _features(problem: Problem, with_parts: bool) -> _Features:
    """`with_parts` also takes each module alone, since a copy may share its file with other modules."""
    code = []
    for text in {problem.prompt, problem.reply or "", *problem.reference.values(), *problem.context.values()}:
        if "endmodule" in text and (modules := code_features(text)):
            code.append(set().union(*modules))
            if with_parts and len(modules) > 1:
                code += modules
    # A prompt may only point to a specification among its files.
    documents = [text for name, text in problem.context.items() if name.lower().endswith((".md", ".txt"))]
    phrases, vocabulary = map(list, zip(*map(prompt_features, [problem.prompt, *documents]), strict=True))
    words = problem.prompt.lower().split()
    whole = [{hash(tuple(words))}] if words else []
    return {"code": code, "text": whole, "phrases": phrases, "vocabulary": vocabulary}


def _searches(benchmark: Sequence[Problem]) -> dict[str, "_Search"]:
    features = [(problem.id, _features(problem, with_parts=False)) for problem in benchmark]
    entries = {name: [(id, one) for id, sets in features for one in sets[name]] for name in _RULES}
    return {name: _Search(rule, entries[name]) for name, rule in _RULES.items()}


class _Search:
    """One benchmark under one rule."""

    def __init__(self, rule: _Rule, entries: list[tuple[str, set[int]]]) -> None:
        self._rule = rule
        # Wording that a quarter of the prompts share is the benchmark's habit, and says nothing of any one problem.
        counts = Counter(chain.from_iterable(features for _, features in entries if rule.by == "prompt"))
        most = max(4, sum(bool(features) for _, features in entries) // 4)
        self._habits = {feature for feature, count in counts.items() if count > most}
        self._entries = [(id, own) for id, features in entries if len(own := features - self._habits) >= rule.smallest]
        self._index = Index([features for _, features in self._entries], min(rule.alike, rule.contained))

    def copies(self, features: set[int]) -> Iterator[tuple[float, str]]:
        """The similarity and the id of each problem that `features` copy."""
        for number, shared in self._index.matches(features):
            id, own = self._entries[number]
            alike = shared / (len(own) + len(features - self._habits) - shared)
            is_inside = len(own) >= self._rule.large and shared >= self._rule.contained * len(own)
            if alike >= self._rule.alike or is_inside:
                yield alike, id
