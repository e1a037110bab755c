"""Recognising a module that only sketches a design, so that it does not count as the design's last version."""

import re
from collections.abc import Sequence
from itertools import pairwise

from rtlgym.verilog.syntax import lex, token_texts

_COMMENT_OR_STRING = re.compile(r'//[^\n]*|/\*.*?\*/|"[^"\n]*"', re.DOTALL)
_PLACEHOLDER = re.compile(r"\.\.\.|\u2026|=\s*\?+\s*;|(?:^|=)[ \t]*<[A-Za-z_][\w ]*>[ \t]*(?:;|$)", re.MULTILINE)
_COMMENTED_VALUE = re.compile(r"=\s*/\*[^\n]*?\*/\s*;")
_OMISSION = re.compile(r"(?://|/\*)[^\n]*(?:\.\.\.|\u2026|\b(?:here|rest of|as above|as before|omitted)\b)", re.I)
_BEFORE_CONDITIONS = ("@", "if", "case", "casez", "casex")


def is_skeleton(text: str, earlier: str = "") -> bool:
    """It has a placeholder, or no logic at all, or is the earlier version with a comment in place of a part."""
    if _PLACEHOLDER.search(_COMMENT_OR_STRING.sub("0", text)) or _COMMENTED_VALUE.search(text):
        return True
    words = token_texts(text)
    if text.startswith("module") and ";" in words and not _has_logic(words[words.index(";") :]):
        return True
    remaining = (word for _, word, _ in lex(earlier))
    is_new_omission = len(_OMISSION.findall(text)) > len(_OMISSION.findall(earlier))
    return is_new_omission and all(word in remaining for word in words)


def _has_logic(words: Sequence[str]) -> bool:
    """The words hold an assignment, an instance or a macro."""
    return any(
        word.endswith(("=", "++", "--")) or word[0] == "`" or (word == "(" and before not in _BEFORE_CONDITIONS)
        for before, word in pairwise(words)
    )
