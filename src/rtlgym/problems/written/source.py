"""Written problems and their ids: `written-SPLIT-NAME`, and `written-SPLIT-NAME.SEED.ROUND` for a variant."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import count, islice
from pathlib import Path

from rtlgym.errors import InputError
from rtlgym.problem import DESIGN, CheckKind, Problem
from rtlgym.problems.families._choices import SeededRandom, stable_hash
from rtlgym.problems.requests import NUMBER, SPLITS, Request
from rtlgym.problems.written.variants import new_names, renamed, resized

TOPICS = Path(__file__).with_name("topics")

LEVELS = ("easy", "medium", "hard")
_ID = re.compile(rf"(written-[a-z0-9-]+)(?:\.(?:{NUMBER})\.(?![-0])(?:{NUMBER}))?")


@dataclass(frozen=True)
class Original:
    id: str
    prompt: str
    reference: str
    top: str
    family: str
    difficulty: str
    author: str
    """Always `model-written`."""
    split: str
    part: str
    renamable: list[str]
    """The names that the prompt never uses as ordinary words."""
    widths: list[int]
    """The width of its data and then others that were audited, or none if the problem depends on its width."""


@cache
def originals() -> dict[str, Original]:
    lines = (line for file in sorted(TOPICS.glob("*.jsonl")) for line in file.read_bytes().splitlines())
    return {row["id"]: Original(**row) for row in map(json.loads, lines)}


def generate(request: Request) -> Iterator[Problem]:
    """Each chosen problem once, in an order that the seed decides. A larger count goes on with rounds of variants."""
    request.check(SPLITS, "written")
    topics = sorted({original.family for original in originals().values()})
    families, levels = request.chosen_families(topics), request.chosen_difficulties(LEVELS)
    ids = [
        one.id
        for one in originals().values()
        if one.split == request.split and one.part in request.parts
        if one.family in families and one.difficulty in levels
    ]
    if not ids:
        raise InputError(f"no written problem of the {request.split} split has those families and difficulties")
    ids.sort(key=lambda id: stable_hash(f"{request.seed}/{id}"))
    endless = ((id, f"{id}.{request.seed}.{number}" if number else id) for number in count() for id in ids)
    wanted = len(ids) if request.count is None else request.count
    return (_problem(originals()[origin], id) for origin, id in islice(endless, wanted))


def origin_of(id: str) -> str | None:
    match = _ID.fullmatch(id)
    return match[1] if match and match[1] in originals() else None


def from_id(id: str) -> Problem | None:
    origin = origin_of(id)
    return _problem(originals()[origin], id) if origin else None


def _problem(original: Original, id: str) -> Problem:
    prompt, reference, top = original.prompt, original.reference, original.top
    if id != original.id:
        rng = SeededRandom(id)
        if original.widths:
            width = rng.pick(*original.widths)
            prompt, reference = (resized(text, original.widths[0], width) for text in (prompt, reference))
        ports = [name for name in original.renamable if name != top]
        names = new_names(top * (top in original.renamable), ports, f"{prompt} {reference}", rng)
        (prompt, reference), top = renamed(prompt, reference, names), names.get(top, top)
    files, family, difficulty = {DESIGN: reference}, original.family, original.difficulty
    return Problem(id, prompt, CheckKind.TRACE, top, reference=files, family=family, difficulty=difficulty)
