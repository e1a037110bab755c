"""Applying `repairs.toml` to a testbench. A repair is made whole or not at all."""

import re
import tomllib
from functools import cache
from typing import Any

from rtlgym.formats.rtllm.requirements import is_known_description, packaged_text

_GAP = " ... "
_NEEDED_TO_COMPILE = ("array-literal",)
# These mend a testbench's own mechanics. The rest follow from what one description says.
_FOR_ANY_DESCRIPTION = (*_NEEDED_TO_COMPILE, "no-race", "ports-by-name", "repeated-product", "failures-count")


def repaired(design: str, description: str, testbench: str, official: bool = False) -> tuple[str, tuple[str, ...]]:
    """The testbench after the design's repairs, and their names. One whose text is not there is skipped.

    With `official`, only the repairs without which it does not compile are made.
    """
    names = []
    for repair in _repairs().get(design, ()):
        if not _applies(repair, design, description, official):
            continue
        text = testbench
        for old, new in repair["edits"]:
            found = _pattern(old).search(text)
            if not found:
                break
            text = text[: found.start()] + new.replace("<same>", found[0]) + text[found.end() :]
        else:
            testbench = f"{text}\n{packaged_text(repair['adds'])}" if "adds" in repair else text
            names.append(repair["name"])
    return testbench, tuple(names)


def _applies(repair: dict[str, Any], design: str, description: str, official: bool) -> bool:
    if official:
        return repair["name"] in _NEEDED_TO_COMPILE
    if "described" in repair:
        return repair["described"] in description
    return repair["name"] in _FOR_ANY_DESCRIPTION or is_known_description(design, description)


def _pattern(old: str) -> re.Pattern[str]:
    """Matches `old` however it is spaced, with any text for each gap."""
    pieces = (r"\s*".join(map(re.escape, re.findall(r"\w+|\S", piece))) for piece in old.split(_GAP))
    return re.compile(".*?".join(pieces), re.DOTALL)


@cache
def _repairs() -> dict[str, list[dict[str, Any]]]:
    return tomllib.loads(packaged_text("repairs.toml"))
