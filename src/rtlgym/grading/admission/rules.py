"""What a design may not do. Each rule reads the syntax of flattened text, so it covers every generate branch.

The rules decide only whether the design stays inside itself. Whether it is legal Verilog is the simulator's to say.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import PurePosixPath

from pyslang.parsing import TokenKind
from pyslang.syntax import SyntaxKind as K

from rtlgym.grading.admission.mute import ENDERS, PRINTS
from rtlgym.verilog.drivers import READS, written
from rtlgym.verilog.ports import declared_directions
from rtlgym.verilog.scopes import BLOCKS, SUBROUTINES, Scopes, declarations, enclosing, home_unit, is_module_level, path
from rtlgym.verilog.syntax import Node, Source, children, find_all, system_call, unit_name

Fault = tuple[Node, str]

PURE = frozenset(
    f"${name}"
    for name in """signed unsigned clog2 bits countones countbits onehot onehot0 isunknown size left right low high
    increment dimensions unpacked_dimensions typename time stime realtime rtoi itor realtobits bitstoreal
    shortrealtobits bitstoshortreal ln log10 exp sqrt pow floor ceil abs min max sin cos tan asin acos atan atan2
    hypot sinh cosh tanh asinh acosh atanh sformatf cast past rose fell stable changed sampled""".split()  # noqa: SIM905
)
BANNED = {
    K.ProceduralForceStatement: "`force`",
    K.ProceduralReleaseStatement: "`release`",
    K.BindDirective: "`bind`",
    K.NetAlias: "`alias`",
    K.ConfigDeclaration: "a configuration",
    K.DPIImport: "foreign code",
    K.DPIExport: "foreign code",
    K.RootScope: "`$root`",
    K.ExplicitAnsiPort: "a port expression",
    K.ExplicitNonAnsiPort: "a port expression",
    K.PortConcatenation: "a port expression",
}


@dataclass(frozen=True)
class VisibleNames:
    """What a design will be simulated with."""

    outside: frozenset[str]
    """Names of the test's modules, instances, blocks, tasks and functions."""
    modules: Mapping[str, Mapping[str, str]]
    """The port directions of each module that the design may instantiate."""
    shared: frozenset[str]
    """Names declared in packages and outside modules."""
    files: frozenset[str]
    """Files that the design may read."""


def first_fault(source: Source, visible: VisibleNames) -> str | None:
    """Why the design is refused, with its line, or None."""
    scopes = Scopes(source)
    for faults in (
        _banned(source),
        _system_calls(source, visible),
        _outside_names(source, scopes, visible),
        _driven_inputs(source, scopes, visible),
    ):
        for node, message in faults:
            return source.locate(source.span(node)[0], message)
    return None


def _banned(source: Source) -> Iterator[Fault]:
    for node in find_all(source.root, *BANNED):
        yield node, f"{BANNED[node.kind]} is not allowed in a design"
    for ports in find_all(source.root, K.NonAnsiPortList):
        names = [reference.name.valueText for reference in find_all(ports, K.PortReference)]
        if len(set(names)) < len(names):
            yield ports, "a port is listed twice, which joins two outside signals"


def _system_calls(source: Source, visible: VisibleNames) -> Iterator[Fault]:
    allowed = {source.span(task.name) for task in find_all(source.root, K.ElabSystemTask)}
    for statement in find_all(source.root, K.ExpressionStatement):
        if call := system_call(statement):
            name, arguments = call
            if name.valueText in PRINTS | ENDERS or (name.valueText in READS and _is_supplied(arguments, visible)):
                allowed.add(source.span(name))
    # Icarus ignores timing checks, but their names are system names too.
    allowed |= {source.span(check.name) for check in find_all(source.root, K.SystemTimingCheck)}
    for name in find_all(source.root, TokenKind.SystemIdentifier):
        if name.valueText not in PURE and source.span(name) not in allowed:
            reason = "may read only a file that the problem supplies, named by a string"
            yield name, f"{name.valueText} {reason if name.valueText in READS else 'is not allowed in a design'}"


def _is_supplied(arguments: Node | None, visible: VisibleNames) -> bool:
    first = children(arguments.parameters)[:1] if arguments else []
    if not first or first[0].getFirstToken().kind != TokenKind.StringLiteral:
        return False
    literal = first[0].getFirstToken()
    if literal.location != first[0].getLastToken().location:
        return False
    # The way from the simulator's folder to the file is the test's business, so only its end is compared.
    parts = [part for part in PurePosixPath(literal.valueText.removeprefix("/code/")).parts if part != ".."]
    return bool(parts) and any(list(PurePosixPath(name).parts[-len(parts) :]) == parts for name in visible.files)


def _outside_names(source: Source, scopes: Scopes, visible: VisibleNames) -> Iterator[Fault]:
    """Verilog looks upward through the test for a scope that it does not find nearby. Nothing may start that search."""
    for instance in find_all(source.root, K.HierarchyInstantiation):
        if instance.type.valueText in visible.outside and instance.type.valueText not in visible.modules:
            yield instance, f"`{instance.type.valueText}` is not part of the design"
    for imported in find_all(source.root, K.PackageImportItem):
        if imported.package.valueText in visible.outside - set(visible.modules):
            yield imported, f"`{imported.package.valueText}` is not part of the design"
    for dotted in find_all(source.root, K.ScopedName):
        if dotted.left.kind == K.ScopedName:
            continue
        root = path(dotted)[0].valueText
        if dotted.separator.kind != TokenKind.Dot:
            if (
                root in visible.outside - set(visible.modules)
                or path(dotted)[1].valueText in visible.outside - visible.shared
            ):
                yield dotted, f"`{source.text(dotted)}` is not part of the design"
            continue
        unit, declaration = home_unit(dotted), scopes.resolve(root, dotted)
        if not (declaration or root in visible.shared or (unit and unit_name(unit) == root)):
            yield dotted, f"`{root}` is not declared here, so `{source.text(dotted)}` would reach outside the module"
        # A local declaration proves nothing: it may sit in a branch that is not taken, or lack the member.
        if root in visible.outside:
            yield dotted, f"`{source.text(dotted)}` could reach the test's own `{root}`; choose another name"
    for name in find_all(source.root, K.IdentifierName, K.IdentifierSelectName):
        word = name.identifier.valueText
        if word not in visible.outside or name.parent.kind in (K.ScopedName, K.FunctionPrototype):
            continue
        declaration = scopes.resolve(word, name)
        if name.parent.kind == K.DisableStatement:
            is_local = declaration is not None and declaration.kind in (*SUBROUTINES, *BLOCKS)
        elif name.parent.kind in (K.InvocationExpression, K.ExpressionStatement):
            is_local = declaration is not None and declaration.kind in SUBROUTINES
        else:
            is_local = declaration is not None or _is_shared_at(name, word, source, visible)
        if not is_local:
            yield name, f"`{word}` is not declared here, and would reach the test's own `{word}`"


def _is_shared_at(use: Node, word: str, source: Source, visible: VisibleNames) -> bool:
    """A name in one of the design's packages hides the test's only where that package has been imported."""
    homes = {
        name
        for name, unit in source.units().items()
        if unit.kind == K.PackageDeclaration and any(word == declared for declared, _ in declarations(unit))
    }
    around = {(scope.kind, source.span(scope)) for scope in enclosing(use)}
    return word in visible.shared and (
        not homes
        or any(
            item.package.valueText in homes
            and item.item.valueText in ("*", word)
            and source.span(item) < source.span(use)
            and ((scope := next(enclosing(item))).kind, source.span(scope)) in around
            for item in find_all(source.root, K.PackageImportItem)
        )
    )


def _driven_inputs(source: Source, scopes: Scopes, visible: VisibleNames) -> Iterator[Fault]:
    """No module may drive an input of its own: the net behind it belongs to whoever is above."""
    any_input = {name for ports in visible.modules.values() for name, way in ports.items() if way == "input"}
    ways_in = {name.name.valueText for name in find_all(source.root, K.InstanceName)} | set(visible.modules)
    for unit in find_all(source.root, K.ModuleDeclaration, K.InterfaceDeclaration, K.ProgramDeclaration):
        inputs = {name for name, way in declared_directions(unit).items() if way == "input"}
        for node, parts in written(unit, scopes, visible.modules):
            declaration = scopes.resolve(parts[0], node)
            own = parts[0] in inputs and (declaration is None or is_module_level(declaration))
            is_variable = declaration is not None and declaration.kind == K.Declarator
            inside_instance = not is_variable and ways_in & set(parts[:-1]) and any_input & set(parts[1:])
            if own or inside_instance:
                yield node, f"`{'.'.join(parts)}` is an input, and a design may not drive its inputs"
        for supply in find_all(unit, K.NetPortHeader):
            if supply.netType.valueText.startswith("supply"):
                yield supply, "a port may not be a supply net, which would drive it"
