"""Renaming modules, packages and interfaces by their syntax, so that a port or a signal of the same name keeps it."""

from collections.abc import Iterator, Mapping

from pyslang.syntax import SyntaxKind as K

from rtlgym.verilog.scopes import Scopes, home_unit
from rtlgym.verilog.syntax import UNITS, Node, Source, find_all, unit_name


def rename_units(text: str, names: Mapping[str, str]) -> str:
    """`text` with each unit in `names` renamed where it is declared, ended and used. Macros are not expanded."""
    source = Source(text)
    tokens = (token for token in _unit_names(source) if token.location.buffer == source.buffer)
    return source.edited(source.replace(token, names[token.valueText]) for token in tokens if token.valueText in names)


def _unit_names(source: Source) -> Iterator[Node]:
    """Each token that names a unit."""
    root, scopes = source.root, Scopes(source)
    for unit in find_all(root, *UNITS):
        named, label = (unit, unit.endBlockName) if unit.kind == K.UdpDeclaration else (unit.header, unit.blockName)
        yield from (part.name for part in (named, label) if part)
    yield from (node.type for node in find_all(root, K.HierarchyInstantiation, K.PrimitiveInstantiation))
    yield from (item.package for item in find_all(root, K.PackageImportItem))
    yield from (header.nameOrKeyword for header in find_all(root, K.InterfacePortHeader))
    yield from (virtual.name for virtual in find_all(root, K.VirtualInterfaceType))
    # An interface port with no modport reads like a port of a named type.
    types = {typedef.name.valueText for typedef in find_all(root, K.TypedefDeclaration, K.TypeAssignment)}
    for named in find_all(root, K.NamedType):
        if named.name.kind == K.IdentifierName and named.name.identifier.valueText not in types:
            yield named.name.identifier
    for scoped in find_all(root, K.ScopedName):
        if scoped.left.kind == K.IdentifierName:
            first, home = scoped.left.identifier, home_unit(scoped)
            is_own_name = home and unit_name(home) == first.valueText and not scopes.resolve(first.valueText, scoped)
            if scoped.separator.rawText == "::" or is_own_name:
                yield first
