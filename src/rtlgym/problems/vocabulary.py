"""Making up names for modules and signals, from the words in `vocabulary.toml`."""

import tomllib
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path
from typing import Any

from rtlgym.problems.families._choices import SeededRandom


@cache
def vocabulary() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))


def one_of(words: str, rng: SeededRandom) -> str:
    return rng.pick(*words.split())


def camel_case(name: str) -> str:
    first, *rest = name.split("_")
    return first + "".join(word.capitalize() for word in rest)


def arbitrary_name(rng: SeededRandom) -> str:
    first, second = (one_of(vocabulary()["nouns"], rng) for _ in range(2))
    return rng.pick(first, first, f"{first}_{second}", f"{first}{rng.between(0, 9)}", f"{first[:3]}_{second[0]}")


def module_name(rng: SeededRandom) -> str:
    head, noun, tail = (one_of(vocabulary()[part], rng) for part in ("module_heads", "nouns", "module_tails"))
    name = rng.pick(
        f"{head}_{tail}", f"{head}_{tail}", f"{noun}_{tail}", f"{head}_{noun}", noun, noun + str(rng.between(1, 64))
    )
    camel = camel_case(name)
    return rng.pick(name, name, name, camel, camel[0].upper() + camel[1:], camel[0].upper() + camel[1:])


def unused(make: Callable[[], str], taken: Iterable[str], rng: SeededRandom) -> str:
    """A name from `make`, or else an arbitrary one, that differs from the `taken` ones by more than its case."""
    lowered = {name.lower() for name in taken}
    for _ in range(6):
        if (name := make()).lower() not in lowered:
            return name
    return unused(lambda: arbitrary_name(rng), lowered, rng)
