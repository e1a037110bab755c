"""Verilog-2001 that uses SystemVerilog's keywords as names, such as a task `expect` or a signal `bit`."""

import re

from pyslang.parsing import TokenKind

from rtlgym.verilog.syntax import Source, lex

_NEW_KEYWORDS = frozenset(
    """accept_on alias always_comb always_ff always_latch assert assume before bind bins binsof bit break byte chandle
    checker class clocking const constraint context continue cover covergroup coverpoint cross dist do endchecker
    endclass endclocking endgroup endinterface endpackage endprogram endproperty endsequence enum eventually expect
    export extends extern final first_match foreach forkjoin global iff ignore_bins illegal_bins implements implies
    import inside int interconnect interface intersect join_any join_none let local logic longint matches modport
    nettype new nexttime null package packed priority program property protected pure rand randc randcase
    randsequence ref reject_on restrict return sequence shortint shortreal soft solve static string strong struct
    super tagged this throughout timeprecision timeunit type typedef union unique unique0 until untyped var virtual
    void wait_order weak wildcard with within""".split()  # noqa: SIM905
)
_NOT_PARSED = re.compile(r"`(?:define|include|begin_keywords|end_keywords)\b(?:.*\\\n)*.*")


def as_system_verilog(text: str) -> str:
    """`text`, with each such name escaped if it makes more sense so."""
    if _NEW_KEYWORDS.isdisjoint(re.findall(r"\w+", text)):
        return text
    spans = [(at, word) for kind, word, at in lex(text) if word in _NEW_KEYWORDS and kind != TokenKind.Identifier]
    if not spans or not (errors := _syntax_errors(text)):
        return text
    pieces, done = [], 0
    for offset, word in spans:
        pieces += [text[done:offset], f"\\{word} "]
        done = offset + len(word)
    escaped = "".join([*pieces, text[done:]])
    return escaped if _syntax_errors(escaped) < errors else text


def _syntax_errors(text: str) -> int:
    """No macro is expanded, so any text is safe here. What that breaks is broken in both readings."""
    return sum(diagnostic.isError() for diagnostic in Source(_NOT_PARSED.sub("", text)).tree.diagnostics)
