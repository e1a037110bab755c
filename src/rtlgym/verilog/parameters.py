"""The parameters that a test gives a design, so that the circuit that is examined is the one that was tested."""

from collections.abc import Mapping

from pyslang.ast import Compilation, SymbolKind
from pyslang.syntax import SyntaxKind

from rtlgym.verilog.elaboration import elaborate
from rtlgym.verilog.ports import Port, elaborate_ports
from rtlgym.verilog.syntax import Source, children, find_all


def given_parameters(text: str, top: str) -> dict[str, str | None]:
    """The parameters of the first instance of `top` in a test and its design, in order, with any value given."""
    source, compilation = Source(text), Compilation()
    compilation.addSyntaxTree(source.tree)
    instances = find_all(compilation.getRoot(), SymbolKind.Instance)
    body = next((instance.body for instance in instances if instance.definition.name == top), None)
    return {
        parameter.name: str(parameter.value) if parameter.isOverridden else None
        for parameter in (body.parameters if body else ())
        if parameter.kind == SymbolKind.Parameter and not parameter.isLocalParam
    }


def default_parameters(text: str, top: str) -> dict[str, str]:
    """The parameters of `top` that an instance can set, each with its default."""
    source = Source(text)
    compilation = elaborate(source, [top])
    return {
        parameter.name: str(parameter.value if parameter.kind == SymbolKind.Parameter else parameter.targetType.type)
        for instance in compilation.getRoot().topInstances
        for parameter in instance.body.parameters
        if not parameter.isLocalParam
    }


def with_defaults(
    files: dict[str, str], library: str, top: str, values: Mapping[str, object]
) -> tuple[dict[str, str], tuple[Port, ...] | None]:
    """Flattened `files` with `values` as the defaults of `top`, and its ports then."""
    changed = {}
    for name, text in files.items():
        source = Source(text)
        unit = source.units().get(top)
        groups = find_all(unit, SyntaxKind.ParameterDeclaration) if unit else []
        changed[name] = source.edited(
            source.rewrite(declarator.initializer.expr, str(value))
            for group in groups
            for declarator in children(group.declarators)
            if declarator.initializer and (value := values.get(declarator.name.valueText)) is not None
        )
    return changed, elaborate_ports(Source("".join([*changed.values(), library])), top)
