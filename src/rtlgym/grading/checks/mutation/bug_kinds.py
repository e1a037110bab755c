"""Saying what kind of bug a mutant has, without showing any of it. Only tokens are read, so any text is safe here."""

from collections.abc import Sequence
from difflib import SequenceMatcher

from pyslang.parsing import TokenKind as T

from rtlgym.verilog.syntax import lex

CORNER = "a wrong result for one corner value"

_EDGES = {T.PosEdgeKeyword, T.NegEdgeKeyword}
_NUMBERS = {T.IntegerLiteral, T.IntegerBase, T.UnbasedUnsizedLiteral}
_NEGATIONS = {T.Exclamation, T.Tilde}
_COMPARISONS = {T.LessThan, T.LessThanEquals, T.GreaterThan, T.GreaterThanEquals, T.DoubleEquals, T.ExclamationEquals}
_PARENTHESES = {T.OpenParenthesis, T.CloseParenthesis}

Token = tuple[T, str]


def bug_kind(reference: str, mutant: str) -> str:
    right, wrong = _tokens(reference), _tokens(mutant)
    changes = [change for change in SequenceMatcher(None, right, wrong).get_opcodes() if change[0] != "equal"]
    lost = [kind for _, start, end, _, _ in changes for kind, _ in right[start:end]]
    gained = [kind for _, _, _, start, end in changes for kind, _ in wrong[start:end]]
    kinds = {*lost, *gained}
    if kinds & _EDGES:
        same_events = sum(kind in _EDGES for kind in lost) == sum(kind in _EDGES for kind in gained)
        return "a wrong clock or reset edge" if same_events else "a reset that acts at the wrong time"
    if T.Semicolon in lost and not gained:
        return "a lost assignment"
    for family, words in (
        (_NUMBERS, "a wrong constant"),
        (_NEGATIONS, "an inverted signal or condition"),
        (_COMPARISONS, "a wrong comparison"),
        ({T.Identifier}, "a wrong signal"),
    ):
        if kinds <= family:
            return words
    is_operator = len(lost) == len(gained) == 1 and not kinds & {T.Identifier, *_NUMBERS}
    return "a wrong operator" if is_operator else "a wrong expression"


def _tokens(text: str) -> Sequence[Token]:
    """The digits after a base, as in `8'hff`, are read as a name unless they are marked here."""
    tokens: list[Token] = []
    for kind, word, _ in lex(text):
        if kind not in _PARENTHESES:
            tokens.append((T.IntegerLiteral if tokens and tokens[-1][0] == T.IntegerBase else kind, word))
    return tokens
