"""Problems from the generated families. A problem's id is its whole seed, so the id alone rebuilds it."""

import json
import operator
import re
from collections.abc import Iterator, Sequence

from rtlgym.errors import InputError
from rtlgym.problem import DESIGN, CheckKind, Problem
from rtlgym.problems.families import FAMILIES
from rtlgym.problems.families._choices import SeededRandom, Style, stable_hash
from rtlgym.problems.families._module import Module
from rtlgym.problems.plugin_families import BUILT_IN
from rtlgym.problems.requests import NUMBER, Request

_SPLITS = ("train", "test", "unseen")
_ONE_TEST_DESIGN_IN = 5
_DRAWS_FOR_NEIGHBOURS, _NEIGHBOURS = 24, 3
_MAX_DRAWS = 10_000
_ID = re.compile(rf"(\w+)-({'|'.join(_SPLITS)})-({NUMBER})-(?!-)({NUMBER})")


def generate(
    count: int, seed: int, split: str = "train", families: Sequence[str] = (), difficulties: Sequence[str] = ()
) -> Iterator[Problem]:
    """`count` problems, taken in turn from `families` (by default all of the split's) in the order of their names.

    With `difficulties`, only the families of those levels take a turn. An item may be a list, such as `1,2`.
    """
    request = Request(count, seed, split, families, difficulties)
    request.check(_SPLITS, "generated")
    available = _families_of(split)
    named = request.chosen_families(list(FAMILIES)) if families else [name for name in available if name in BUILT_IN]
    for name in named:
        if name not in available:
            home = "the unseen split" if FAMILIES[name].unseen else "the train and test splits"
            raise InputError(f"the family {name!r} is only in {home}; {split} has {', '.join(available)}")
    levels = request.chosen_difficulties(sorted({str(FAMILIES[name].difficulty) for name in named}))
    names = [name for name in named if str(FAMILIES[name].difficulty) in levels]
    return (_problem(names[item % len(names)], split, seed, item // len(names)) for item in range(count))


def from_id(id: str) -> Problem | None:
    """The problem that `generate` gives this id, or None if it gives it to none."""
    match = _parse(id)
    return _problem(match[1], match[2], int(match[3]), int(match[4])) if match else None


def module_of(id: str) -> Module | None:
    """The ports and the behaviour behind a generated problem."""
    match = _parse(id)
    return _module(match[1], match[2], id) if match else None


def is_generated_id(id: str) -> bool:
    return _parse(id) is not None


def neighbours(id: str) -> list[str]:
    """References of a few designs that differ little from a generated problem's, under the same names.

    They are in the problem's own split, so showing one to a model gives away no test design.
    """
    match = _parse(id)
    if match is None:
        return []
    name, split = match[1], match[2]
    own, rng = _choose(name, split, SeededRandom(id)), SeededRandom(f"{id}/neighbours")
    others = dict.fromkeys(spec for _ in range(_DRAWS_FOR_NEIGHBOURS) if (spec := _choose(name, split, rng)) != own)
    nearest = sorted(others, key=lambda spec: sum(map(operator.ne, spec, own)))[:_NEIGHBOURS]
    return [FAMILIES[name].write(spec, Style(id)).verilog for spec in nearest]


def _parse(id: str) -> re.Match[str] | None:
    match = _ID.fullmatch(id)
    return match if match and match[1] in _families_of(match[2]) else None


def _families_of(split: str) -> list[str]:
    return [name for name, family in FAMILIES.items() if family.unseen == (split == "unseen")]


def _split_of(name: str, spec: tuple) -> str:
    """No seed, port name or wording has a say in this, so a design is on one side for good."""
    if FAMILIES[name].unseen:
        return "unseen"
    return "train" if stable_hash(json.dumps([name, spec])) % _ONE_TEST_DESIGN_IN else "test"


def _choose(name: str, split: str, rng: SeededRandom) -> tuple:
    for _ in range(_MAX_DRAWS):
        if _split_of(name, spec := FAMILIES[name].choose(rng)) == split:
            return spec
    raise InputError(f"the family {name!r} has no design in the {split} split; give it more specs")


def _module(name: str, split: str, id: str) -> Module:
    return FAMILIES[name].write(_choose(name, split, SeededRandom(id)), Style(id))


def _problem(name: str, split: str, seed: int, index: int) -> Problem:
    family, id = FAMILIES[name], f"{name}-{split}-{seed}-{index}"
    module = _module(name, split, id)
    return Problem(
        id=id,
        prompt=module.prompt(Style(id), family.difficulty),
        check=CheckKind.TRACE,
        top=module.name,
        reference={DESIGN: module.verilog},
        family=name,
        difficulty=str(family.difficulty),
    )
