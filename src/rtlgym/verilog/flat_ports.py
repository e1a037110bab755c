"""A module's ports as plain vectors. Arrays, structs, enums and interfaces get a wrapper that takes them apart."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from pyslang.ast import ArgumentDirection, SymbolKind

from rtlgym.verilog.elaboration import elaborate
from rtlgym.verilog.ports import DIRECTIONS, Port
from rtlgym.verilog.syntax import Source

WRAPPER = "rtlgym_flat"

_MOST_PORTS = 1024


@dataclass(frozen=True)
class FlatPorts:
    ports: tuple[Port, ...] = ()
    """A part is named as it is written, such as `lane[0]` or `link.valid`."""
    wrapper: str = ""
    """The module `WRAPPER`, which has these ports. It is empty if they are the module's own."""
    fault: str | None = None
    """Which port cannot be driven or read, and why."""


class _Unsupported(Exception):
    pass


@dataclass(frozen=True)
class _Leaf:
    port: Port
    cast: str = ""


def flat_ports(text: str, top: str, parameters: Mapping[str, int]) -> FlatPorts:
    source = Source(text)
    compilation = elaborate(source, [top], parameters)
    if not (instances := compilation.getRoot().topInstances):
        return FlatPorts(fault=f"there is no module {top}, or a parameter of it has no default")
    leaves, declarations, names = list[_Leaf](), [], []
    for port in instances[0].body.portList:
        try:
            parts, declaration = _interface(port, text) if port.kind == SymbolKind.InterfacePort else _plain(port)
        except _Unsupported as cause:
            return FlatPorts(fault=f"the port {port.name} {cause}")
        leaves += parts
        names.append(port.name)
        declarations += [(declaration, parts)] if declaration else []
    ports = tuple(leaf.port for leaf in leaves)
    if not declarations:
        return FlatPorts(ports)
    # An enum's own name is taken by the wrapper's port, so every inner signal gets a prefix.
    inner = {re.split(r"[.\[]", parts[0].port.name)[0] for _, parts in declarations if parts}
    lines = [f"module {WRAPPER} ({', '.join(f'{p.direction} [{p.width - 1}:0] {p.escaped}' for p in ports)});"]
    for declaration, parts in declarations:
        lines += [declaration, *map(_joint, parts)]
    settings = ", ".join(f".{name}({value})" for name, value in parameters.items())
    connections = ", ".join(f".\\{name} ({'rtlgym_' + name if name in inner else chr(92) + name} )" for name in names)
    lines += [f"\\{top} {f'#({settings})' if settings else ''} rtlgym_design ({connections});", "endmodule\n"]
    return FlatPorts(ports, "\n".join(lines))


def _joint(leaf: _Leaf) -> str:
    inside, outside = f"rtlgym_{leaf.port.name}", leaf.port.escaped
    if leaf.cast == "port":
        return ""
    if leaf.port.direction == "output":
        return f"assign {outside} = {inside};"
    return f"assign {inside} = {leaf.cast}'({outside});" if leaf.cast else f"assign {inside} = {outside};"


def _plain(port: Any) -> tuple[list[_Leaf], str]:
    if port.kind != SymbolKind.Port or port.direction not in DIRECTIONS:
        raise _Unsupported("is an inout")
    leaves = list(_leaves(port.name, port.type, DIRECTIONS[port.direction]))
    if [(leaf.port.name, leaf.cast) for leaf in leaves] == [(port.name, "")]:
        return leaves, ""
    element, dimensions = port.type, ""
    while element.isUnpackedArray:
        dimensions += f"[{element.fixedRange.left}:{element.fixedRange.right}]"
        element = element.canonicalType.elementType
    if element.isEnum or not element.isIntegral:
        return leaves, f"{_type_name(element)} rtlgym_{port.name} {dimensions};"
    kind = ("logic" if element.isFourState else "bit") + " signed" * element.isSigned
    return leaves, f"{kind} [{element.bitWidth - 1}:0] rtlgym_{port.name} {dimensions};"


def _interface(port: Any, text: str) -> tuple[list[_Leaf], str]:
    """With its parameters at their defaults. With no modport, the signals that the text assigns are outputs."""
    instance = port.connection[0]
    if instance is None or instance.kind != SymbolKind.Instance:
        raise _Unsupported("is a generic interface, or an array of interfaces")
    body = instance.body
    own = [member for member in body.portList if member.direction == ArgumentDirection.In]
    signals = {member.name: member for member in body if member.kind in (SymbolKind.Variable, SymbolKind.Net)}
    if port.modport:
        members = (member for member in body.find(port.modport) if member.kind == SymbolKind.ModportPort)
        directions = {member.name: DIRECTIONS.get(member.direction) for member in members}
    else:
        assigned = set(re.findall(rf"\b{re.escape(port.name)}\s*\.\s*(\w+)\s*(?:\[[^\]]*\]\s*)*<?=(?!=)", text))
        directions = {name: "output" if name in assigned else "input" for name in signals}
    leaves = [_Leaf(Port(f"{port.name}.{member.name}", "input", member.type.bitWidth), "port") for member in own]
    connections = ", ".join(f".{member.name}({leaf.port.escaped})" for member, leaf in zip(own, leaves, strict=True))
    for name in (name for name in directions if name not in {member.name for member in own}):
        if name not in signals or not (direction := directions[name]):
            raise _Unsupported(f"has the signal {name}, which is an inout or an expression")
        leaves += _leaves(f"{port.name}.{name}", signals[name].type, direction)
    return leaves, f"{instance.definition.name} rtlgym_{port.name} ({connections});"


def _leaves(name: str, kind: Any, direction: str) -> Iterator[_Leaf]:
    if kind.isIntegral:
        yield _Leaf(
            Port(name, direction, kind.bitWidth), _type_name(kind) if kind.isEnum and direction == "input" else ""
        )
    elif kind.isUnpackedStruct:
        for member in kind.canonicalType:
            yield from _leaves(f"{name}.{member.name}", member.type, direction)
    elif kind.isUnpackedArray and kind.hasFixedRange and kind.fixedRange.width <= _MOST_PORTS:
        for index in range(kind.fixedRange.lower, kind.fixedRange.upper + 1):
            yield from _leaves(f"{name}[{index}]", kind.canonicalType.elementType, direction)
    else:
        raise _Unsupported("has a type that is not known" if kind.isError else f"has the type {kind}, not made of bits")


def _type_name(kind: Any) -> str:
    """As it is known outside the module: in a package, or outside any unit."""
    while kind.isAlias:
        if re.fullmatch(r"(\w+::)?\w+", name := str(kind.lexicalPath).removeprefix("$unit::")):
            package = name.partition("::")[0]
            if "::" not in name or kind.parentScope.compilation.getPackage(package):
                return name
        kind = kind.targetType.type
    raise _Unsupported("has a type that cannot be named outside the module")
