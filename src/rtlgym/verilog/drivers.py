"""What a module writes: by assignment, through a gate, through an instance's port, or through an argument."""

from collections.abc import Iterator, Mapping, Sequence

from pyslang.syntax import SyntaxKind as K

from rtlgym.verilog.ports import declared_directions
from rtlgym.verilog.scopes import SUBROUTINES, Scopes, lvalue_names, path
from rtlgym.verilog.syntax import Node, children, find_all

READS = ("$readmemh", "$readmemb")
_ASSIGNMENTS = [kind for name, kind in K.__members__.items() if name.endswith("AssignmentExpression")]
_STEPS = [kind for name, kind in K.__members__.items() if name.endswith("crementExpression")]
_ONE_OUTPUT_GATES = frozenset(
    "and or nand nor xor xnor bufif0 bufif1 notif0 notif1 nmos pmos rnmos rpmos cmos rcmos".split()  # noqa: SIM905
)


def written(unit: Node, scopes: Scopes, modules: Mapping[str, Mapping[str, str]]) -> Iterator[tuple[Node, list[str]]]:
    """Every name that something in `unit` may write, as a node and its parts. `modules` gives ports' directions."""
    targets = [node.left for node in find_all(unit, *_ASSIGNMENTS)]
    targets += [node.operand for node in find_all(unit, *_STEPS)]
    for gates in find_all(unit, K.PrimitiveInstantiation):
        count = (
            1 if gates.type.valueText in _ONE_OUTPUT_GATES else -1 if gates.type.valueText in ("buf", "not") else None
        )
        targets += [pin for gate in children(gates.instances) for pin in children(gate.connections)[:count]]
    connected = [
        (children(instance.connections), modules.get(instances.type.valueText, {}))
        for instances in find_all(unit, K.HierarchyInstantiation)
        for instance in children(instances.instances)
    ]
    connected += [(children(call.arguments.parameters), _formals(call, scopes)) for call in _calls(unit)]
    for connections, directions in connected:
        for connection, name in _outward(connections, directions):
            if getattr(connection, "expr", None) is not None:
                targets.append(connection.expr)
            elif connection.kind == K.WildcardPortConnection or not getattr(connection, "openParen", True):
                yield connection, [name]
    for target in targets:
        for name in lvalue_names(target):
            yield name, [part.valueText for part in path(name)]
    for declaration in find_all(unit, K.NetDeclaration, K.DataDeclaration):
        is_supply = declaration.kind == K.NetDeclaration and declaration.netType.valueText.startswith("supply")
        for declarator in children(declaration.declarators):
            if declarator.initializer or is_supply:
                yield declarator, [declarator.name.valueText]


def _calls(unit: Node) -> list[Node]:
    return [call for call in find_all(unit, K.InvocationExpression) if call.arguments]


def _formals(call: Node, scopes: Scopes) -> Mapping[str, str]:
    name = call.left.getFirstToken().valueText
    if name in READS:
        return {"file": "input", "memory": "output"}
    if name == "$cast":
        return {"destination": "output", "source": "input"}
    declaration = scopes.resolve(name, call)
    return declared_directions(declaration) if declaration and declaration.kind in SUBROUTINES else {}


def _outward(connections: Sequence[Node], directions: Mapping[str, str]) -> Iterator[tuple[Node, str]]:
    """The connections or arguments whose other side is not an input, each with that side's name."""
    named = {node.name.valueText: node for node in connections if node.kind in (K.NamedPortConnection, K.NamedArgument)}
    wildcard = next((node for node in connections if node.kind == K.WildcardPortConnection), None)
    ordered = [] if named or wildcard else connections
    for index, (name, direction) in enumerate(directions.items()):
        connection = ordered[index] if index < len(ordered) else named.get(name, wildcard)
        if connection is not None and direction != "input":
            yield connection, name
