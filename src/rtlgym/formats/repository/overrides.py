"""The parameters that a module's parents give it, where they are numbers or the parents' own defaults."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice

from rtlgym.formats.repository.source_file import Module

_INSTANCE = re.compile(r"\b(\w+)\s*#\s*\(((?:[^();]|\((?:[^();]|\([^();]*\))*\))*+)\)\s*\w")
_COMMENT = re.compile(r"//.*|(?s:/\*.*?\*/)")
_NAMED = re.compile(r"\.(\w+)\s*\(([^()]*)\)")
_NUMBER = re.compile(r"(?:\d*\s*'s?([bodh]))?\s*([\da-f_]+)", re.IGNORECASE)
_BASES = {"b": 2, "o": 8, "d": 10, "h": 16}
_MOST_INSTANCES = 16


class Overrides:
    def __init__(self, modules: Sequence[Module]) -> None:
        self._instances: dict[str, list[tuple[str, str]]] = defaultdict(list)
        for parent in modules:
            text = _COMMENT.sub("", parent.unit.text) if "#" in parent.unit.text else ""
            for child, settings in _INSTANCE.findall(text):
                self._instances[child].append((text, settings))

    def of(self, module: Module) -> tuple[dict[str, int], ...]:
        names = re.findall(r"(\w+)\s*=(?!=)", _COMMENT.sub("", module.unit.interface()))
        found = (dict(_values(*instance, names)) for instance in islice(self._instances[module.name], _MOST_INSTANCES))
        return tuple({str(sorted(values.items())): values for values in found if values}.values())


def _values(parent: str, settings: str, names: list[str]) -> Iterator[tuple[str, int]]:
    for name, text in _NAMED.findall(settings) if "." in settings else zip(names, settings.split(","), strict=False):
        text = text.strip()
        if text.isidentifier():
            default = re.search(rf"\b(?:parameter|localparam)\b[^;=]*\b{text}\s*=([^,;)]*)", parent)
            text = default[1].strip() if default else ""
        if name in names and (number := _NUMBER.fullmatch(text)):
            try:
                yield name, int(number[2].replace("_", ""), _BASES[(number[1] or "d").lower()])
            except ValueError:
                continue
