"""Composed problems and their ids. An id is `composed-SPLIT-SEED-INDEX`, and is the problem's whole seed."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count, islice

from rtlgym.errors import InputError
from rtlgym.problem import DESIGN, CheckKind, Problem
from rtlgym.problems.composed.compose import KINDS, compose, pick_kind
from rtlgym.problems.composed.design import Assign, Constant, Design, Signal, nodes
from rtlgym.problems.composed.names import choose_names
from rtlgym.problems.composed.prompt import Prompt, write_prompt
from rtlgym.problems.composed.reference import write_reference
from rtlgym.problems.composed.simulation import next_state, reset_state, settle
from rtlgym.problems.composed.splits import is_withheld, part_of, split_of
from rtlgym.problems.families._choices import SeededRandom
from rtlgym.problems.requests import NUMBER, SPLITS, Request

_ID = re.compile(rf"composed-({'|'.join(SPLITS)})-({NUMBER})-(?!-)({NUMBER})")
_LARGEST_OF_EACH_LEVEL = (2, 4, 7, 12)
LEVELS = ("1", "2", "3", "4", "5")
_MOST_MISSES = 3000
_CYCLES_TO_SHOW_LIFE = 200


@dataclass(frozen=True)
class Composition:
    problem: Problem
    design: Design
    names: dict[Signal, str]
    prompt: Prompt


def generate(request: Request) -> Iterator[Problem]:
    """The problems of the request's kinds and difficulties, in the order of their indexes, but for withheld ones."""
    request.check(SPLITS, "composed")
    kinds, levels = request.chosen_families(list(KINDS)), request.chosen_difficulties(LEVELS)
    return islice(_matching(request, kinds, levels), request.count_or_default)


def is_id(id: str) -> bool:
    return bool(_ID.fullmatch(id))


def from_id(id: str) -> Problem | None:
    return composition_of(id).problem if is_id(id) else None


def composition_of(id: str) -> Composition:
    return _compose(id, *_draw(id, id.split("-")[1]))


def _matching(request: Request, kinds: Sequence[str], levels: Sequence[str]) -> Iterator[Problem]:
    last_match = 0
    for index in count():
        if index - last_match > _MOST_MISSES:
            raise InputError(f"hardly any design of {', '.join(kinds)} has the difficulty {', '.join(levels)}")
        id = f"composed-{request.split}-{request.seed}-{index}"
        if pick_kind(SeededRandom(id)) in kinds:
            kind, design = _draw(id, request.split)
            if _level(design) in levels and part_of(design) in request.parts and not is_withheld(design):
                last_match = index
                yield _compose(id, kind, design).problem


def _draw(id: str, split: str) -> tuple[str, Design]:
    kind = pick_kind(rng := SeededRandom(id))
    while True:
        design = compose(kind, rng)
        if split_of(design) == split and _is_lively(design):
            return kind, design


def _compose(id: str, kind: str, design: Design) -> Composition:
    names = choose_names(design, SeededRandom(f"{id}/names"))
    prompt = write_prompt(design, names, SeededRandom(f"{id}/prompt"))
    reference = {DESIGN: write_reference(design, names, prompt.ports)}
    problem = Problem(
        id, prompt.text, CheckKind.TRACE, names.module, reference=reference, family=kind, difficulty=_level(design)
    )
    return Composition(problem, design, names.signals, prompt)


def _level(design: Design) -> str:
    return LEVELS[bisect_left(_LARGEST_OF_EACH_LEVEL, design.size)]


def _is_lively(design: Design) -> bool:
    """Whether random inputs soon change every output that is not meant to be constant, and no two blocks are twins."""
    if len({tuple(nodes(block)) for block in design.blocks}) < len(design.blocks):
        return False
    fixed = {block.target for block in design.blocks if isinstance(block, Assign) and isinstance(block.value, Constant)}
    seen: dict[Signal, set[int]] = {output: set() for output in design.outputs if output not in fixed}
    rng, state = SeededRandom("inputs"), reset_state(design)
    for _ in range(_CYCLES_TO_SHOW_LIFE):
        values = settle(design, state, {port: rng.between(0, 2**port.width - 1) for port in design.inputs})
        for output, taken in seen.items():
            taken.add(values[output])
        if all(len(taken) > 1 for taken in seen.values()):
            return True
        state = next_state(design, state, values)
    return False
