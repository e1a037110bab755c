"""Where a testbench takes a design: its instances of modules that it does not define."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass

from pyslang.parsing import TokenKind
from pyslang.syntax import SyntaxKind as K

from rtlgym.verilog.drivers import written
from rtlgym.verilog.ports import declared_directions
from rtlgym.verilog.scopes import Scopes, lvalue_names
from rtlgym.verilog.syntax import Node, Source, children, find_all, system_call

_BUS_GATES = ("pullup", "pulldown", "bufif", "notif", "tran")


@dataclass(frozen=True)
class DutInstance:
    module: str
    instance: str
    names: frozenset[str]
    """The ports and parameters that are set by name."""
    driven: frozenset[str | int]
    """The ports, by name or by position, whose signal the testbench drives."""
    read: frozenset[str | int]
    """The ports whose signal the testbench uses elsewhere, other than to show it."""
    has_bus: bool
    """The testbench can let go of a signal, so a port that it drives may rightly be an inout."""


def find_dut_instances(text: str) -> list[DutInstance]:
    """`text` is a flattened testbench."""
    source = Source(text)
    scopes, units = Scopes(source), source.units()
    modules = {name: declared_directions(unit) for name, unit in units.items()}
    dut_instances = []
    for name, unit in units.items():
        signals = {parts[0] for _, parts in written(unit, scopes, modules)}
        signals |= {port for port, direction in modules[name].items() if direction == "input"}
        for group in find_all(unit, K.HierarchyInstantiation):
            for instance in children(group.instances) if group.type.valueText not in units else ():
                settings = find_all(group, K.NamedPortConnection, K.NamedParamAssignment)
                names = frozenset(setting.name.valueText for setting in settings)
                label = instance.decl.name.valueText if instance.decl else ""
                driven, read = _driven(instance, signals), _read(instance, _used_names(unit, modules[name]))
                dut_instances.append(DutInstance(group.type.valueText, label, names, driven, read, _has_bus(source)))
    return dut_instances


def _driven(instance: Node, signals: set[str]) -> frozenset[str | int]:
    driven: set[str | int] = set()
    named = {connection.name.valueText for connection in find_all(instance, K.NamedPortConnection)}
    for index, connection in enumerate(children(instance.connections)):
        port = connection.name.valueText if connection.kind == K.NamedPortConnection else index
        if connection.kind == K.WildcardPortConnection:
            driven |= signals - named
        elif getattr(connection, "expr", None) is not None:
            if any(name.getFirstToken().valueText in signals for name in lvalue_names(connection.expr)):
                driven.add(port)
        elif port in signals and not connection.openParen:
            driven.add(port)
    return frozenset(driven)


def _used_names(unit: Node, ports: Collection[str]) -> Counter[str]:
    """How often each name is used. What a module hands out through a port counts as used."""
    statements = find_all(unit, K.ExpressionStatement)
    shown = [s for s in statements if (call := system_call(s)) and call[0].valueText.startswith(("$monitor", "$dump"))]
    return _names(unit) - sum(map(_names, shown), Counter()) + Counter(list(ports))


def _names(node: Node) -> Counter[str]:
    return Counter(name.identifier.valueText for name in find_all(node, K.IdentifierName, K.IdentifierSelectName))


def _read(instance: Node, used: Counter[str]) -> frozenset[str | int]:
    elsewhere, read = used - _names(instance), set[str | int]()
    for index, connection in enumerate(children(instance.connections)):
        port = connection.name.valueText if connection.kind == K.NamedPortConnection else index
        if connection.kind == K.WildcardPortConnection:
            read |= set(elsewhere)
        elif set(_names(connection) or [port]) & set(elsewhere):
            read.add(port)
    return frozenset(read)


def _has_bus(source: Source) -> bool:
    literals = [
        *find_all(source.root, K.IntegerVectorExpression),
        *find_all(source.root, TokenKind.UnbasedUnsizedLiteral),
    ]
    gates = [gate.type.valueText for gate in find_all(source.root, K.PrimitiveInstantiation)]
    return any("z" in source.text(literal).lower() for literal in literals) or any(
        g.startswith(_BUS_GATES) for g in gates
    )
