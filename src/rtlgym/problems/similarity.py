"""How alike two designs or two prompts are: each becomes a set of features, and the sets are compared.

Features are hashes that hold within one process only. They are never stored.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence, Set
from itertools import chain

from rtlgym.verilog.normal_form import normal_modules

_RUN_OF_TOKENS = 5
_NAMES_REMEMBERED = 8
_STEM_OR_NUMBER = re.compile(r"\b(?:([^\W\d_]{4,6}+)[^\W\d_]*+|(\d++))\b")


def code_features(text: str) -> list[set[int]]:
    """For each module, its ports and its short runs of tokens, with names normalised."""
    found = []
    for ports, body in normal_modules(text, _NAMES_REMEMBERED):
        numbered = [(port, copy) for port, copies in Counter(ports).items() for copy in range(copies)]
        found.append({*map(hash, numbered), *_runs((";", *body, ";", ";"), _RUN_OF_TOKENS)})
    return found


def prompt_features(prompt: str) -> tuple[set[int], set[int]]:
    """Its pairs of neighbouring words and numbers, and its vocabulary.

    Words are cut to their stems. Short ones, and those with a digit or `_` like a signal's name, are left out.
    """
    words = _STEM_OR_NUMBER.findall(prompt.lower())
    return set(_runs(words, 2)), {hash(stem) for stem, _ in set(words) if stem}


def _runs(words: Sequence[object], length: int) -> Iterator[int]:
    return map(hash, zip(*(words[start:] for start in range(length)), strict=False))


def jaccard(first: Set[int], second: Set[int]) -> float:
    shared = len(first & second)
    return shared / (len(first) + len(second) - shared) if shared else 0.0


class Index:
    """Finds the stored sets of which a query holds at least `share`, without looking at most of them.

    A query that holds that share of a set cannot miss many of the set's rarest features, so only those are listed.
    """

    def __init__(self, sets: Sequence[Set[int]], share: float) -> None:
        self._sets = sets
        self._needed = [math.ceil(share * len(features) - 1e-9) for features in sets]
        self._holders: dict[int, list[int]] = defaultdict(list)
        self._needed_of_rarest = [math.ceil(needed / 4) for needed in self._needed]
        commonness = Counter(chain.from_iterable(sets))
        for number, features in enumerate(sets):
            listed = len(features) - self._needed[number] + self._needed_of_rarest[number]
            for feature in sorted(features, key=commonness.__getitem__)[:listed]:
                self._holders[feature].append(number)

    def matches(self, query: Set[int]) -> Iterator[tuple[int, int]]:
        """The number of each such set, and how many features it shares with `query`."""
        rare = Counter(chain.from_iterable(filter(None, map(self._holders.get, query))))
        for number, count in rare.items():
            if (
                count >= self._needed_of_rarest[number]
                and (shared := len(query & self._sets[number])) >= self._needed[number]
            ):
                yield number, shared
