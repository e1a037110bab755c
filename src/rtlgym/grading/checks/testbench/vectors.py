"""Comparing a file that a testbench wrote with the one that the problem expects. Each line is a check."""

import re
from itertools import zip_longest

_WORD = re.compile(r"-?\w+")


def compare(name: str, expected: str, written: str) -> tuple[int, int, str]:
    """The lines that agree, those that do not, and the first of those in words. Spacing and blank lines are free."""
    wanted, found = ([line for line in text.split("\n") if line.strip()] for text in (expected, written))
    pairs = enumerate(zip_longest(wanted, found[: len(wanted) + 1], fillvalue="nothing"), 1)
    wrong = [(number, want, got) for number, (want, got) in pairs if not _agree(want, got)]
    said = (f"The first: line {n} of {name} is `{got.strip()}`, expected `{want.strip()}`." for n, want, got in wrong)
    return len(wanted) - sum(number <= len(wanted) for number, _, _ in wrong), len(wrong), next(said, "")


def _agree(expected: str, actual: str) -> bool:
    wanted, found = _WORD.findall(expected), _WORD.findall(actual)
    return wanted == found or (len(wanted) == len(found) and all(map(_same_value, wanted, found)))


def _same_value(expected: str, actual: str) -> bool:
    """An x is a don't-care, as in a trace. In decimal one x stands for the whole number."""
    if expected in ("x", "X"):
        return True
    return len(expected) == len(actual) and all(
        want in ("x", "X", got) for want, got in zip(expected, actual, strict=True)
    )
