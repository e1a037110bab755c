"""Reading a testbench's printed lines as checks that passed and failed.

A line such as `Passed: 198` or `Failures: 0` is a count and no check. It says how many checks there were.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

_NUMBERED = re.compile(
    r"(?P<word>pass|fail|error|mismatch)(?P<ending>[a-z]*(?:[ _]?(?:count|cnt|tests?|checks?|cases?))?)"
    r"\s*[:=]?\s*(?P<number>\d+)(?:\s*(?:/|(?:out )?of)\s*(?P<total>\d+))?",
    re.IGNORECASE,
)
_OTHER_WORDS = re.compile(r"\b(?!(?:total|tests?|checks?|cases?|vectors?)\b)[a-z]", re.IGNORECASE)
_ERROR = re.compile(r"^[\W\d]*(?i:error)(?!\w*\s*=)|\bERROR[:\]!]")


@dataclass(frozen=True)
class Tally:
    passed: int
    failed: int
    complaints: list[str]
    """The lines that tell of a failure."""


def tally(lines: Sequence[str], reference: Sequence[str] | None) -> Tally:
    """`reference` is what the testbench prints for a right design, if that is known."""
    counts = _counts(lines)
    checks = [line for line in lines if line not in counts]
    fails = [line for line in checks if line.upper().startswith("FAIL")]
    passed = sum(line.upper().startswith("PASS") for line in checks) or _counted(counts, passes=True)
    counted = _counted(counts, passes=False)
    bad_counts = [line for line in counts if _counted([line], passes=False)]
    if reference is not None:
        expected = _counts(reference)
        # A lone `Failed: 0` may be the number of a vector. It is a count only if a right design gets it too.
        bad_counts += [
            line for line in counts if _tells_of_failures(line) and _shape(line) not in map(_shape, expected)
        ]
        counted -= _counted(expected, passes=False)
        if not any(map(_tells_of_failures, counts)) and counts:
            counted = max(counted, _counted(expected, passes=True) - _counted(counts, passes=True))
        bad_counts = [line for line in bad_counts if line not in expected]
    return Tally(passed, max(len(fails), counted, len(bad_counts)), fails + bad_counts)


def new_errors(lines: Sequence[str], reference: Sequence[str]) -> list[str]:
    """The `ERROR` lines beyond the reference's own. Their numbers may differ, as times do under another latency."""
    counts, spare = _counts(lines), Counter(map(_shape, reference))
    errors = []
    for line in lines:
        if _ERROR.search(line) and line not in counts:
            spare[_shape(line)] -= 1
            errors += [line] * (spare[_shape(line)] < 0)
    return errors


def _counts(lines: Sequence[str]) -> list[str]:
    """`PASS 3` and `Passed: 3` may number a vector instead, but then the same words come again."""
    numbered = [line for line in lines if _NUMBERED.match(line) and not _OTHER_WORDS.search(_NUMBERED.sub("", line))]
    shapes = Counter(map(_shape, numbered))
    repeated = {_form(line) for line in numbered if shapes[_shape(line)] > 1}
    lone = [line for line in numbered if _form(line) not in repeated]
    numbers = [found for line in lone for found in _NUMBERED.finditer(line)]
    # Bare `PASS: 9` and `FAIL: 0` are counts only as a pair.
    is_pair = any(map(_tells_of_failures, lone)) and any(_is_pass(n) and int(n["number"]) > 2 for n in numbers)
    return [line for line in lone if is_pair or _is_worded_as_a_count(list(_NUMBERED.finditer(line)))]


def _is_worded_as_a_count(numbers: list[re.Match[str]]) -> bool:
    return len(numbers) > 1 or bool(numbers[0]["ending"] or numbers[0]["total"])


def _counted(counts: Sequence[str], passes: bool) -> int:
    numbers = [found for line in counts for found in _NUMBERED.finditer(line)]
    named = sum(int(found["number"]) for found in numbers if _is_pass(found) == passes)
    rest = [
        int(found["total"]) - int(found["number"]) for found in numbers if found["total"] and _is_pass(found) != passes
    ]
    return max([named, *rest])


def _is_pass(found: re.Match[str]) -> bool:
    return found["word"].lower() == "pass"


def _tells_of_failures(line: str) -> bool:
    return any(not _is_pass(found) or found["total"] for found in _NUMBERED.finditer(line))


def _shape(line: str) -> str:
    return re.sub(r"\s*\d+", "#", line)


def _form(line: str) -> str:
    """What `Passed: 3` and `Failed: 4` share, and `Failures: 1` does not."""
    found = _NUMBERED.match(line)
    assert found
    return found["ending"].lower() + _shape(line[found.end("ending") :])
