"""Splitting a set of problems into those to train on and those to test on. A design family stays on one side.

Designs that are only alike, and have no `family` to say so, may land on both.
"""

import hashlib
import json
from collections import defaultdict
from collections.abc import Hashable, Sequence
from itertools import chain

from rtlgym.problem import Problem
from rtlgym.problems.built_in import origin_of
from rtlgym.progress import notice
from rtlgym.verilog.normal_form import normal_modules

_ONE_IN = 10
_NAMES_REMEMBERED = 1000


def task_key(problem: Problem) -> str:
    """Equal for problems that show a model the same text, whatever their ids."""
    return hashlib.sha256(json.dumps([problem.prompt, dict(problem.context)], sort_keys=True).encode()).hexdigest()


def design_families(problems: Sequence[Problem]) -> list[list[Problem]]:
    """Problems are of one family if they share a `family` label, the text that a model sees, or a design.

    References that differ only in names and numbers are one design, and a task that starts from another's reference
    shares that design. Built-in problems are grouped by their exact design and their origin, like their own splits:
    holding back one whole family would test nothing that was trained.
    """
    leaders = list(range(len(problems)))
    firsts: dict[Hashable, int] = {}

    def leader(index: int) -> int:
        while leaders[index] != index:
            leaders[index] = leaders[leaders[index]]
            index = leaders[index]
        return index

    for index, problem in enumerate(problems):
        label = _origin(problem) or problem.family
        designs = [_design(text, problem) for text in problem.reference.values()]
        for key in filter(None, (task_key(problem), label and ("family", label), *designs)):
            leaders[leader(index)] = leader(firsts.setdefault(key, index))
    for index, problem in enumerate(problems):
        for shown in (_design(text, problem) for text in problem.unchanged.values()):
            leaders[leader(index)] = leader(firsts.get(shown, index))
    families = defaultdict(list)
    for index, problem in enumerate(problems):
        families[leader(index)].append(problem)
    return list(families.values())


def apart_from(others: Sequence[Problem], problems: Sequence[Problem]) -> list[Problem]:
    """The `problems` that share a design family with none of the `others`."""
    theirs = set(map(id, others))  # Two files may use the same ids for other problems.
    families = [set(map(id, family)) for family in design_families([*others, *problems])]
    taken = set[int]().union(*(family for family in families if family & theirs))
    return [problem for problem in problems if id(problem) not in taken]


def hold_out(problems: Sequence[Problem], most: int, seed: int) -> tuple[list[Problem], list[Problem]]:
    """Train and test problems. A tenth is held out, up to `most`, so a set of under ten is all trained on.

    Where every family is larger than that, the smallest is held out unless it is over half of the set.
    """
    room = size = min(most, len(problems) // _ONE_IN)
    families = sorted(design_families(problems) if room else (), key=lambda family: _rank(family, seed))
    held: list[Problem] = []
    for family in families:
        if len(family) <= room:
            held += family
            room -= len(family)
    if families and not held and 2 * len(smallest := min(families, key=len)) <= len(problems):
        held, size = smallest, most
        spare = f", and {len(held) - most} of them are neither trained nor tested on" * (len(held) > most)
        notice(f"The smallest design family has {len(held)} problems. It is held out whole{spare}.")
    ids = {problem.id for problem in held}
    return [p for p in problems if p.id not in ids], [p for p in problems if p.id in ids][:size]


def _origin(problem: Problem) -> str | None:
    return origin_of(problem.id.partition("+")[0])


def _design(text: str, problem: Problem) -> bytes | None:
    """A digest of the code without its names and, unless it is built in, without its numbers and its ports' widths."""
    modules = normal_modules(text, _NAMES_REMEMBERED)
    shapes = [
        [
            word
            for word in chain(sorted(port[0] for port in ports), body)
            if not (isinstance(word, str) and word.isdigit())
        ]
        for ports, body in modules
    ]
    return hashlib.sha256(json.dumps(modules if _origin(problem) else shapes).encode()).digest() if modules else None


def _rank(family: list[Problem], seed: int) -> bytes:
    return hashlib.sha256(f"{seed}:{min(map(task_key, family))}".encode()).digest()
