"""Finding a design's clocks and resets, from how it uses its inputs and, failing that, from their names."""

import re
from dataclasses import dataclass, field

from pyslang.parsing import TokenKind
from pyslang.syntax import SyntaxKind as K

from rtlgym.verilog.constants import Numbers
from rtlgym.verilog.ports import declared_directions
from rtlgym.verilog.syntax import Node, Source, children, find_all

_CLOCK_NAME = re.compile(r"(clk|clock)(?!_?(en|sel|div|gate))", re.IGNORECASE)
_RESET_NAME = re.compile(r"(?<!fi)(?<!bu)(?<!wo)rst|(?<!p)reset", re.IGNORECASE)
_ACTIVE_LOW_NAME = re.compile(r"(rst|reset)_?[nb]i?($|_)|(^|_)n_?(rst|reset)|_n$", re.IGNORECASE)
_NEGATIONS = {TokenKind.Exclamation, TokenKind.Tilde, TokenKind.ExclamationEquals}


@dataclass(frozen=True)
class InputRoles:
    clocks: list[str] = field(default_factory=list)
    resets: dict[str, int] = field(default_factory=dict)
    """The level at which each reset is active."""
    constants: list[int] = field(default_factory=list)
    """Numbers in the text, which random inputs would seldom hit."""
    horizon: int = 0
    """The cycles that its counters need to run their course."""


def find_roles(text: str, top: str) -> InputRoles:
    source = Source(text)
    units = {name: unit for name, unit in source.units().items() if unit.kind == K.ModuleDeclaration}
    inputs = [name for name, way in declared_directions(units[top]).items() if way == "input"]
    used = _roles_in(top, units)
    resets = {name: used.resets[name] for name in inputs if name in used.resets}
    clocks = [name for name in inputs if name in used.clocks and name not in resets]
    if used.clocks or used.resets or find_all(source.root, TokenKind.PosEdgeKeyword, TokenKind.NegEdgeKeyword):
        # A gated clock, or a reset that passes through logic, shows only in its name.
        clocks = clocks or [name for name in inputs if _CLOCK_NAME.search(name) and name not in resets]
        for name in inputs:
            if _RESET_NAME.search(name) and name not in clocks:
                resets.setdefault(name, int(not _ACTIVE_LOW_NAME.search(name)))
    numbers = Numbers(source, top)
    return InputRoles(clocks, resets, numbers.constants(), numbers.horizon() if clocks else 0)


def roles_by_name(inputs: list[str]) -> InputRoles:
    resets = {name: int(not _ACTIVE_LOW_NAME.search(name)) for name in inputs if _RESET_NAME.search(name)}
    return InputRoles([name for name in inputs if _CLOCK_NAME.search(name) and name not in resets], resets)


def _roles_in(module: str, units: dict[str, Node]) -> InputRoles:
    """The clocks and resets among a module's own signals, and among those that it hands to its instances."""
    roles, others = InputRoles(), {name: unit for name, unit in units.items() if name != module}
    for block in find_all(units[module], K.AlwaysBlock, K.AlwaysFFBlock):
        if block.statement.kind != K.TimingControlStatement:
            continue
        events = [event for event in find_all(block.statement.timingControl, K.SignalEventExpression) if event.edge]
        conditions = [branch.predicate for branch in find_all(block, K.ConditionalStatement)]
        choices = [choice.predicate for choice in find_all(block, K.ConditionalExpression)]
        tested = {name for condition in (*conditions, *choices) for name in _names(condition)}
        triggers = [event.expr.getFirstToken().valueText for event in events]
        for name, event in zip(triggers, events, strict=True):
            if len(set(triggers)) > 1 and name in tested:
                roles.resets[name] = int(event.edge.kind == TokenKind.PosEdgeKeyword)
            else:
                roles.clocks.append(name)
        if events and conditions and len(names := _names(conditions[0])) == 1 and _RESET_NAME.search(names[0]):
            roles.resets.setdefault(names[0], _active_level(conditions[0]))
    for instances in find_all(units[module], K.HierarchyInstantiation):
        if (child := instances.type.valueText) in others:
            inner = _roles_in(child, others)
            for instance in children(instances.instances):
                for port, signal in _plain_connections(instance, list(declared_directions(others[child]))).items():
                    if port in inner.resets:
                        roles.resets.setdefault(signal, inner.resets[port])
                    elif port in inner.clocks:
                        roles.clocks.append(signal)
    return roles


def _names(expression: Node) -> list[str]:
    return [token.valueText for token in find_all(expression, TokenKind.Identifier)]


def _active_level(condition: Node) -> int:
    """The level of its one signal that makes a condition such as `!rst_n` or `rst == 1'b0` true."""
    flips = len(find_all(condition, *_NEGATIONS))
    flips += sum(not token.rawText.strip("0_") for token in find_all(condition, TokenKind.IntegerLiteral)[-1:])
    return 1 - flips % 2


def _plain_connections(instance: Node, ports: list[str]) -> dict[str, str]:
    """The ports that are wired straight to a signal, and that signal."""
    wired: dict[str, str] = {}
    for port, connection in zip([*ports, ""], children(instance.connections), strict=False):
        if connection.kind == K.WildcardPortConnection:
            wired = {name: name for name in ports} | wired
        elif connection.kind in (K.NamedPortConnection, K.OrderedPortConnection):
            port = connection.name.valueText if connection.kind == K.NamedPortConnection else port
            signal = str(connection.expr).strip() if connection.expr else port
            wired[port] = signal
    return wired
