"""A design as a written testbench meets it: only its name, ports and parameters can be spoken of."""

from itertools import pairwise

from pyslang.parsing import TokenKind
from pyslang.syntax import SyntaxKind as K

from rtlgym.verilog.names import identifiers, rename
from rtlgym.verilog.ports import declared_directions
from rtlgym.verilog.syntax import Node, Source, children, find_all, lex

PREFIX = "rtlgym_"
"""A testbench may use no name that starts with it."""

_BUILT_IN = {"__ICARUS__", "std"}


def hidden(text: str, top: str, library: str) -> str:
    """An admitted design's `text` with every other name changed, but for those that it shares with `library`."""
    source = Source(text)
    unit = source.units()[top]
    public = {top, *declared_directions(unit), *parameters_of(unit), *identifiers(library), *_BUILT_IN}
    # A name that only ever follows a dot is a built-in method's.
    words = {
        word
        for (before, _, _), (kind, word, _) in pairwise(lex(text))
        if kind == TokenKind.Identifier and before != TokenKind.Dot and word.lstrip("\\") not in public
    }
    names = {word: f"\\{PREFIX}_{word[1:]}" if word.startswith("\\") else f"{PREFIX}_{word}" for word in words}
    return rename(_without_flop_delays(source), names)


def parameters_of(unit: Node) -> list[str]:
    """Those that an instance can set."""
    if unit.header.parameters:
        groups = children(unit.header.parameters.declarations)
    else:
        groups = [member.parameter for member in unit.members if member.kind == K.ParameterDeclarationStatement]
    return [
        declarator.name.valueText
        for group in groups
        if group.keyword.kind != TokenKind.LocalParamKeyword
        for declarator in children(group.declarators)
    ]


def _without_flop_delays(source: Source) -> str:
    """No prompt says that a reference is written `q <= #1 d`, so a testbench cannot allow for it."""
    delayed = find_all(source.root, K.TimingControlExpression)
    return source.edited(
        source.replace(node.timing, "") for node in delayed if node.parent.kind == K.NonblockingAssignmentExpression
    )
