"""Filling in the phrases of `phrases.toml`."""

import re
import tomllib
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from string import Template
from typing import Any

from rtlgym.problems.families._choices import SeededRandom

_INNERMOST_CHOICE = re.compile(r"\{([^{}]*\|[^{}]*)\}")
_SENTENCE_START = re.compile(r"(?:^|(?<=\. ))[a-z]")


@cache
def phrases() -> dict[str, dict[str, Any]]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))


def choose(phrase: str, rng: SeededRandom) -> str:
    """The phrase with each of its choices made."""
    while match := _INNERMOST_CHOICE.search(phrase):
        phrase = phrase[: match.start()] + rng.pick(*match[1].split("|")) + phrase[match.end() :]
    return phrase


def wording(key: str, rng: SeededRandom) -> Template:
    """One way to say `key`, which is like `values.add`, with its fields still open."""
    table, name = key.split(".")
    return Template(choose(rng.pick(*phrases()[table][name]), rng))


def say(key: str, rng: SeededRandom, /, **fields: object) -> str:
    return wording(key, rng).substitute(fields)


def listed(items: Sequence[str], last: str = "and") -> str:
    return f"{', '.join(items[:-1])} {last} {items[-1]}" if len(items) > 1 else "".join(items)


def capitalised(text: str) -> str:
    return _SENTENCE_START.sub(lambda match: match[0].upper(), text)
