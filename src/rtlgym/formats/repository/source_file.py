"""One file of a repository: its modules, packages and interfaces, and the directives between them."""

import re
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from pyslang.parsing import TokenKind as T

from rtlgym.verilog.outline import Outline, Unit, outline
from rtlgym.verilog.syntax import lex
from rtlgym.verilog.verilog_2001 import as_system_verilog

_END_LABEL = re.compile(r"\s*:\s*\w+")


@dataclass(frozen=True, eq=False)
class Module:
    """Or a package, or an interface."""

    file: "SourceFile"
    unit: Unit
    index: int

    @property
    def name(self) -> str:
        return self.unit.name

    @property
    def path(self) -> Path:
        return self.file.path


class SourceFile:
    def __init__(self, path: Path, text: str) -> None:
        self.path = path
        self.text = as_system_verilog(text) if path.suffix.lower() in (".v", ".vh") else text
        self.outline = _with_interfaces(outline(self.text))
        self._indices: dict[str, list[int]] = {}
        for index, unit in enumerate(self.outline.units):
            self._indices.setdefault(unit.name, []).append(index)
        self.modules = [Module(self, self.outline.units[found[-1]], found[-1]) for found in self._indices.values()]
        gaps = (*(unit.before for unit in self.outline.units), self.outline.after)
        self._directives = [(2 * i, code) for i, gap in enumerate(gaps) if (code := Outline((), gap).only(()))]

    def only(self, names: list[str]) -> str:
        """As `Outline.only`, in a time that does not grow with the file's other modules."""
        units = [(2 * i + 1, f"{self.outline.units[i].text}\n") for name in names for i in self._indices[name]]
        return "".join(text for _, text in sorted([*self._directives, *units]))

    @cached_property
    def top(self) -> str | None:
        """Its one design that no other in it names."""
        tops = self.outline.tops()
        return tops[0].name if len(tops) == 1 else None


def units_in(text: str) -> tuple[Unit, ...]:
    return _with_interfaces(outline(text)).units


def _with_interfaces(parts: Outline) -> Outline:
    units: list[Unit] = []
    for unit in parts.units:
        interfaces, rest = _interfaces(unit.before)
        units += [*interfaces, replace(unit, before=rest)]
    interfaces, rest = _interfaces(parts.after)
    return Outline((*units, *interfaces), rest)


def _interfaces(text: str) -> tuple[list[Unit], str]:
    """The interfaces in `text`, and what follows the last."""
    units, done, start, name = [], 0, None, ""
    for kind, word, offset in lex(text) if "endinterface" in text else ():
        if kind == T.InterfaceKeyword and start is None:
            start, name = offset, ""
        elif kind == T.Identifier and not name:
            name = word
        elif kind == T.EndInterfaceKeyword and start is not None:
            end = label.end() if (label := _END_LABEL.match(text, offset + len(word))) else offset + len(word)
            units.append(Unit(name, text[start:end], text[done:start]))
            done, start = end, None
    return units, text[done:]
