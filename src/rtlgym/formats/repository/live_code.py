"""Which of a text's tokens a compiler would see, given its macros. Nothing is expanded, so any text is safe here."""

import re
from collections.abc import Callable, Iterable
from functools import lru_cache
from itertools import pairwise
from pathlib import Path
from typing import Any

from pyslang.parsing import TokenKind as T

from rtlgym.verilog.syntax import lex

Header = tuple[Path, str]

_REST_OF_LINE = re.compile(r"(?:.*\\[ \t]*\n)*.*")
_FOLLOW_A_UNIT = (T.Identifier, T.Hash, T.DoubleColon)
_MAX_DEPTH = 32


class LiveCode:
    """A macro's body counts where the macro is first used, and an included file where it is first included."""

    def __init__(
        self,
        defines: Iterable[str],
        included: Callable[[str, Path], Header | None],
        home_of: Callable[[str, bool], Header | None],
    ) -> None:
        """`home_of` gives the file that defines a macro which is used, or with True only tested."""
        self._macros = {define.partition("=")[0]: "" for define in defines}
        self._included, self._home_of = included, home_of
        self._entered: set[str | Path] = set()
        self.tokens: list[tuple[Any, str]] = []
        self.homes: list[Path] = []
        """The files whose macros the text needs, and does not include."""
        self.macros_named: set[str] = set()

    @property
    def words(self) -> set[str]:
        return {word for _, word in self.tokens}

    def referred(self) -> set[str]:
        """Names that stand where a module's, a package's or an interface's would. A signal may share such a name."""
        kinds = [kind for kind, _ in self.tokens]
        names = {word for (_, word), (kind, _) in pairwise(self.tokens) if kind in _FOLLOW_A_UNIT}
        modports = (i for i, kind in enumerate(kinds[:-2]) if kind == T.Dot and kinds[i + 2] == T.Identifier)
        return names | {self.tokens[index - 1][1] for index in modports}

    def read(self, text: str, path: Path, depth: int = 0) -> None:
        # For each open `ifdef: whether its present branch is live, and whether one has been.
        branches: list[tuple[bool, bool]] = []
        live, skip_to, tokens = True, 0, _tokens(text)
        for index, (kind, word, offset) in enumerate(tokens if depth < _MAX_DEPTH else ()):
            if offset < skip_to:
                continue
            if kind != T.Directive:
                if live:
                    self.tokens.append((kind, word))
                continue
            _, name, start = tokens[min(index + 1, len(tokens) - 1)]
            if word in ("`ifdef", "`ifndef", "`elsif", "`else", "`endif"):
                done = word not in ("`ifdef", "`ifndef") and bool(branches) and branches.pop()[1]
                if word != "`endif":
                    is_open = not done and all(branch for branch, _ in branches)
                    taken = is_open and (word == "`else" or self._is_defined(name, True, depth) != (word == "`ifndef"))
                    branches.append((taken, taken or done))
                live = all(branch for branch, _ in branches)
                skip_to = 0 if word in ("`else", "`endif") else start + 1
            elif word == "`define":
                skip_to = line.end() if (line := _REST_OF_LINE.match(text, start)) else 0
                if live:
                    self._macros[name] = text[start + len(name) : skip_to]
            elif live and word == "`undef":
                self._macros.pop(name, None)
            elif live and word == "`include":
                self._enter(self._included(name[1:-1], path), depth)
            elif live and self._is_defined(word[1:], False, depth) and word not in self._entered:
                self._entered.add(word)
                self.read(self._macros[word[1:]], path, depth + 1)

    def _is_defined(self, macro: str, only_tested: bool, depth: int) -> bool:
        self.macros_named.add(macro)
        if macro not in self._macros and (home := self._home_of(macro, only_tested)) and home[0] not in self._entered:
            self.homes.append(home[0])
            self._enter(home, depth)
        return macro in self._macros

    def _enter(self, header: Header | None, depth: int) -> None:
        if header and header[0] not in self._entered:
            self._entered.add(header[0])
            self.read(header[1], header[0], depth + 1)


@lru_cache(256)
def _tokens(text: str) -> list[tuple[Any, str, int]]:
    return list(lex(text))
