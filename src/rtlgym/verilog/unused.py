"""Dropping what a design does not use of its packages. One odd constant there would send it to a slower simulator."""

from pyslang.parsing import TokenKind
from pyslang.syntax import SyntaxKind as K

from rtlgym.verilog.names import identifiers
from rtlgym.verilog.syntax import Node, Source, find_all

_DROPPED = (K.ParameterDeclarationStatement, K.FunctionDeclaration, K.TaskDeclaration)


def without_unused_items(library: dict[str, str], design: str) -> dict[str, str]:
    """Flattened `library`, without the constants and subroutines of packages that nothing names."""
    sources = {name: Source(text) for name, text in library.items()}
    items = {
        name: [
            member
            for unit in find_all(source.root, K.PackageDeclaration)
            for member in unit.members
            if member.kind in _DROPPED
        ]
        for name, source in sources.items()
    }
    rest = (source.edited(source.rewrite(item, "") for item in items[name]) for name, source in sources.items())
    named, count = identifiers("\n".join((design, *rest))), 0
    while len(named) > count:
        count = len(named)
        used = (item for group in items.values() for item in group if _declared(item) & named)
        named |= {token.valueText for item in list(used) for token in find_all(item, TokenKind.Identifier)}
    return {
        name: source.edited(source.rewrite(item, "") for item in items[name] if not _declared(item) & named)
        for name, source in sources.items()
    }


def _declared(item: Node) -> set[str]:
    if item.kind == K.ParameterDeclarationStatement:
        return {declarator.name.valueText for declarator in find_all(item, K.Declarator, K.TypeAssignment)}
    return {item.prototype.name.getLastToken().valueText}
