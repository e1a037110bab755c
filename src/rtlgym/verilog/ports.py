"""A module's ports: their directions as written, and their widths once elaborated."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import pyslang
from pyslang.ast import ArgumentDirection, SymbolKind
from pyslang.syntax import SyntaxKind

from rtlgym.verilog.elaboration import elaborate
from rtlgym.verilog.syntax import Node, Source, children, find_all, unit_name

DIRECTIONS = {ArgumentDirection.In: "input", ArgumentDirection.Out: "output"}


@dataclass(frozen=True)
class Port:
    name: str
    direction: str
    width: int
    """In bits, with parameters at their defaults unless others were given. 0 for what is not a vector of bits."""

    def __str__(self) -> str:
        return f"{self.direction} {f'[{self.width - 1}:0] ' if self.width > 1 else ''}{self.name}"

    @property
    def escaped(self) -> str:
        """The name, safe to write in Verilog whatever it holds."""
        return f"\\{self.name} "


def inputs_and_outputs(ports: Sequence[Port]) -> tuple[list[Port], list[Port]]:
    """An inout is in neither."""
    return [port for port in ports if port.direction == "input"], [port for port in ports if port.direction == "output"]


def elaborate_ports(
    source: Source, top: str, parameters: Mapping[str, object] | None = None
) -> tuple[Port, ...] | None:
    """The ports of `top`, or None if there is no such module."""
    compilation = elaborate(source, [top], parameters)
    for instance in compilation.getRoot().topInstances:
        return tuple(
            Port(port.name, DIRECTIONS.get(port.direction, "inout"), port.type.bitWidth)
            for port in instance.body.portList
            if port.kind == SymbolKind.Port
        )
    return None


def ports_under(text: str, top: str, parameters: Mapping[str, object]) -> tuple[Port, ...] | None:
    return elaborate_ports(Source(text), top, parameters)


def declared_directions(unit: Node) -> dict[str, str]:
    """The direction of each port of a module, primitive, task or function, in order. Needs no elaboration."""
    if unit.kind == SyntaxKind.UdpDeclaration:
        names = find_all(unit.portList, pyslang.parsing.TokenKind.Identifier)
        return {name.valueText: "input" if index else "output" for index, name in enumerate(names)}
    is_module = hasattr(unit, "header")
    port_list = unit.header.ports if is_module else unit.prototype.portList
    directions, direction = {}, "inout" if is_module else "input"
    for port in children(getattr(port_list, "ports", ())):
        if port.kind in (SyntaxKind.ImplicitAnsiPort, SyntaxKind.FunctionPort):
            own = _direction(port.header if is_module else port)
            direction = own or ("inout" if is_module and _is_interface(port.header, unit) else direction)
            directions[port.declarator.name.valueText] = direction
        elif port.kind == SyntaxKind.ImplicitNonAnsiPort and port.expr.kind == SyntaxKind.PortReference:
            directions[port.expr.name.valueText] = "inout"
    for member in unit.members if is_module else unit.items:
        if member.kind == SyntaxKind.PortDeclaration:
            for declarator in children(member.declarators):
                directions[declarator.name.valueText] = _direction(member.header) or "inout"
    return directions


def _is_interface(header: Node, unit: Node) -> bool:
    """Without a modport, an interface's name looks like a type's."""
    members = getattr(unit.parent, "members", ())
    interfaces = {unit_name(member) for member in members if member.kind == SyntaxKind.InterfaceDeclaration}
    return header.kind == SyntaxKind.InterfacePortHeader or str(header).strip() in interfaces


def _direction(header: Node) -> str:
    token = getattr(header, "direction", None)
    return str(token.valueText) if token else ""
