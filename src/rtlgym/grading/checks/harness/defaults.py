"""The parameters that a specification asks for and gives no value.

This reads prose, so it is a guess. It leans towards finding nothing, since a finding keeps a problem out of training.
A name that only gives a port its width does not count: any width that is large enough usually passes.
"""

import re

_NAME = r"[A-Z][A-Z0-9_]+"
_ITEM = re.compile(rf"^\s*(?:[-*+|]|\d+\.)[\s*`]*({_NAME})[\s*`]*[:|&,(\u2013-]")
_CALLED_PARAMETER = re.compile(rf"\b({_NAME})[*`]* \(?parameter\b|\bparameter [*`]*({_NAME})\b")
_HEADING = re.compile(r"^(#+ .*|\*\*[^*]*\*\*:?|\w[\w ]*:)\s*$")
_VALUE = re.compile(r"(?i)(?<![\w'])\d|^[\s*`]*=|default|deriv|comput|calculat|local|clog2")
_END_OF_PHRASE = re.compile(r"^`\),|(?<=[a-z]) = ")
_RANGE = re.compile(r"\[[^\]]*:[^\]]*\]")


def parameters_without_value(specification: str) -> set[str]:
    lines = _RANGE.sub("", specification.replace("\\_", "_")).splitlines()
    return {name for name in _parameters(lines) if not _has_value(name, lines)}


def _parameters(lines: list[str]) -> set[str]:
    """Names in capitals that are called a parameter, or that head an item under a heading about parameters."""
    names, listing = set(), False
    for line in lines:
        if _HEADING.match(line):
            listing = "parameter" in line.lower()
        found = [*_CALLED_PARAMETER.finditer(line), *(_ITEM.finditer(line) if listing else ())]
        names |= {name for match in found for name in match.groups() if name}
    return names


def _has_value(name: str, lines: list[str]) -> bool:
    """Whether a number, or a way to work one out, follows `name` on its line or in the lines indented under it.

    A formula that uses the name says nothing of its value, and nor does a port that is so many bits wide.
    """
    mention = re.compile(rf"(?<![*/] )\b{name}\b(?! [*/] | bits\))(.*)")
    for number, line in enumerate(lines):
        if found := mention.search(line):
            passage = [_END_OF_PHRASE.split(found[1])[0]]
            for following in lines[number + 1 :]:
                if _indent(following) <= _indent(line) or not following.strip():
                    break
                passage.append(following)
            if "default" in line.lower() or any(map(_VALUE.search, passage)):
                return True
    return False


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
