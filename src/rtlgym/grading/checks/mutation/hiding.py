"""A design as a written testbench meets it: only its name, ports and parameters can be spoken of."""

from pyslang.parsing import TokenKind
from pyslang.syntax import SyntaxKind as K

from rtlgym.verilog.names import identifiers
from rtlgym.verilog.ports import declared_directions
from rtlgym.verilog.syntax import Edit, Node, Source, children, find_all

PREFIX = "rtlgym_"
"""A testbench may use no name that starts with it."""


def hidden(text: str, top: str, library: str) -> str:
    """An admitted design's `text` with every other name changed, but for those that it shares with `library`."""
    source = Source(text)
    unit = source.units()[top]
    public = {top, *declared_directions(unit), *parameters_of(unit), *identifiers(library), "std"}
    names = [name for name in find_all(source.root, TokenKind.Identifier) if name.valueText not in public]
    # A name that only ever follows a dot is a built-in method's.
    own = {name.valueText for name in names if not source.bytes.endswith((b".", b". "), 0, source.span(name)[0])}
    renamed = [source.replace(name, f"\\{PREFIX}_{name.valueText} ") for name in names if name.valueText in own]
    return source.edited([*_without_flop_delays(source), *renamed])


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


def _without_flop_delays(source: Source) -> list[Edit]:
    """No prompt says that a reference is written `q <= #1 d`, so a testbench cannot allow for it."""
    delayed = find_all(source.root, K.TimingControlExpression)
    return [
        source.replace(node.timing, "") for node in delayed if node.parent.kind == K.NonblockingAssignmentExpression
    ]
