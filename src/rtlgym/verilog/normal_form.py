"""Modules without what a copy can change freely: names, comments, layout, order, and ways to spell one thing.

This works on tokens alone, so any text will do: prose with a module in it, or code that does not compile.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from pyslang.parsing import TokenKind

from rtlgym.verilog.syntax import lex

Word = str | int
"""A keyword, an operator or a number. An int stands for a name: how many names ago it was last used, or 0."""

_NAME, _BASE = TokenKind.Identifier, TokenKind.IntegerBase
_DIRECTIONS = frozenset(("input", "output", "inout"))
_DECLARATIONS = frozenset(("wire", "reg", "logic", "integer", "int", "genvar", "bit"))
_OPTIONAL = (
    frozenset(("begin", "end", "generate", "endgenerate", "(", ")", "@", "assign", "automatic", "unique"))
    | _DECLARATIONS
)
_SPELLINGS = {"always_comb": "always", "always_ff": "always", "always_latch": "always", "localparam": "parameter"}
_SPELLINGS |= {"or": ",", "!": "~", "&&": "&", "||": "|", "===": "==", "!==": "!=", "'0": "0", "'1": "1"}
_RADIXES = {"b": 2, "o": 8, "d": 10, "h": 16}
_DIGITS = frozenset("0123456789abcdefxz?_")
_MAX_DIGITS = 1000


class NormalModule(NamedTuple):
    ports: tuple[tuple[Word, ...], ...]
    """Each port's direction and range, sorted."""
    body: tuple[Word, ...]
    """Its statements, sorted by their keywords and operators."""


def normal_modules(text: str, memory: int) -> list[NormalModule]:
    """The modules in `text` that have a body. A name that was last used over `memory` names ago counts as new."""
    modules, statements = [], list[list[str]]()
    statement: list[str] = []
    for word in _words(text):
        if word == "module":
            statements, statement = [], []
        elif word == ";":
            statements.append(statement)
            statement = []
        elif word == "endmodule" and statements:
            modules.append(_module(statements, memory))
            statements = []
        else:
            statement.append(word)
    return [module for module in modules if module.body]


def _words(text: str) -> Iterator[str]:
    """The tokens. A name gets a leading space to tell it from a keyword, and a number becomes plain decimal."""
    tokens = [*lex(text), (None, "", -1)]
    done = 0
    for index, ((kind, word, _), (following, digits, start)) in enumerate(pairwise(tokens)):
        if index < done or not word:
            continue
        if kind == _NAME:
            yield " " + word
        elif kind == _BASE and digits:
            # Digits such as `1f` come as several tokens that touch.
            done = index + 2
            while tokens[done][2] == start + len(digits) and _DIGITS.issuperset(tokens[done][1].lower()):
                digits += tokens[done][1]
                done += 1
            yield _decimal(digits, _RADIXES.get(word[-1].lower(), 10))
        elif not (word.isdigit() and following == _BASE):
            yield _SPELLINGS.get(word, word)


def _decimal(digits: str, radix: int) -> str:
    try:
        return str(int(digits[:_MAX_DIGITS], radix))
    except ValueError:
        return digits.lower()


def _module(statements: list[list[str]], memory: int) -> NormalModule:
    ports: list[tuple[Word, ...]] = []
    logic = []
    for number, statement in enumerate(statements):
        if not _DIRECTIONS.isdisjoint(statement):
            ports += _ports(statement)
        elif number and statement and (statement[0] not in _DECLARATIONS or "=" in statement):
            words = [word for word in statement if word not in _OPTIONAL]
            logic.append(["always", *words[2:]] if words[:2] == ["always", "*"] else words)
    body: list[Word] = []
    last_use: dict[str, int] = {}
    uses = 0
    for statement in sorted(logic, key=lambda words: [word if word[0] not in " 0123456789" else "" for word in words]):
        for word in statement:
            if word[0] == " ":
                uses += 1
                distance = uses - last_use.get(word, uses)
                body.append(distance if distance <= memory else 0)
                last_use[word] = uses
            else:
                body.append(word)
        body.append(";")
    return NormalModule(tuple(sorted(ports, key=str)), tuple(body))


def _ports(statement: list[str]) -> Iterator[tuple[Word, ...]]:
    shape: list[Word] = []
    depth = 0
    for word in statement:
        depth += word == "["
        if word in _DIRECTIONS:
            shape = [word]
        elif shape and depth:
            shape.append(0 if word[0] == " " else word)
        elif shape and word[0] == " ":
            yield tuple(shape)
        depth -= word == "]" and depth > 0
