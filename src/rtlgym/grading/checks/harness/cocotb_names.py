"""The signals and parameters that a harness's Python takes from the design.

Harnesses carry libraries that they never use. So the design is followed from each cocotb test into the functions and
classes that it is handed to, and only those are read.
"""

import ast
import warnings
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import PurePosixPath

Function = ast.FunctionDef | ast.AsyncFunctionDef


@dataclass(frozen=True)
class _Use:
    """A function that gets the design, the module that it is in, and what it calls the design."""

    module: str
    function: Function
    design: str
    owner: ast.ClassDef | None = None


def names_used_by(files: Mapping[str, str]) -> set[str]:
    """What cocotb tests take from the design, and the parameters that a runner sets."""
    modules = {PurePosixPath(name).stem: _parse(text) for name, text in files.items() if name.endswith(".py")}
    uses = _uses(modules)
    reached = (node for use in uses for node in ast.walk(use.function))
    probes = (node for node in reached if isinstance(node, ast.Call) and _is(node.func, "hasattr"))
    optional = {arg.value for call in probes for arg in call.args if isinstance(arg, ast.Constant)}
    handles = {name for use in uses for name in _handles(use)}
    parameters = {name for module in modules.values() for node in ast.walk(module) for name in _parameters_set_by(node)}
    return (handles - optional) | parameters


def _parse(text: str) -> ast.Module:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(text)
    except (SyntaxError, ValueError):
        return ast.Module([], [])


def _uses(modules: Mapping[str, ast.Module]) -> set[_Use]:
    found = {
        _Use(name, node, node.args.args[0].arg)
        for name, module in modules.items()
        for node in ast.walk(module)
        if isinstance(node, ast.AsyncFunctionDef)
        and node.args.args
        and any("cocotb.test" in ast.unparse(decorator) for decorator in node.decorator_list)
    }
    while True:
        named = {node.attr for use in found for node in ast.walk(use.function) if isinstance(node, ast.Attribute)}
        reached = {other for use in found for other in (*_callees(use, modules), *_methods(use, named))}
        if reached <= found:
            return found
        found |= reached


def _callees(use: _Use, modules: Mapping[str, ast.Module]) -> Iterator[_Use]:
    """The functions and constructors that `use` hands the design to."""
    for call in (node for node in ast.walk(use.function) if isinstance(node, ast.Call)):
        positions = [index for index, arg in enumerate(call.args) if _is(arg, use.design)]
        keywords = [keyword.arg for keyword in call.keywords if keyword.arg and _is(keyword.value, use.design)]
        if (positions or keywords) and (target := _definition(call.func, use.module, modules)):
            module, function, owner = target
            names = [argument.arg for argument in function.args.args[bool(owner) :]]
            for name in (*keywords, *(names[index] for index in positions if index < len(names))):
                yield _Use(module, function, name, owner)


def _definition(
    callee: ast.expr, home: str, modules: Mapping[str, ast.Module]
) -> tuple[str, Function, ast.ClassDef | None] | None:
    """A bare name is looked for in its own module first, and one after a dot in the others."""
    name = ast.unparse(callee).rpartition(".")[2]
    for module in sorted(modules, key=lambda other: (other == home) != isinstance(callee, ast.Name)):
        for node in reversed(modules[module].body):
            if isinstance(node, Function) and node.name == name:
                return module, node, None
            if isinstance(node, ast.ClassDef):
                wanted = "__init__" if node.name == name else name
                for method in node.body:
                    if isinstance(method, Function) and method.name == wanted:
                        return module, method, node
    return None


def _methods(use: _Use, named: set[str]) -> Iterator[_Use]:
    """Where `use` keeps the design in its object, itself and those of the object's methods that are `named`."""
    stores = (node for node in ast.walk(use.function) if isinstance(node, ast.Assign) and _is(node.value, use.design))
    for alias in (ast.unparse(store.targets[0]) for store in stores):
        yield _Use(use.module, use.function, alias, use.owner)
        for method in use.owner.body if use.owner and alias.startswith("self.") else ():
            if isinstance(method, Function) and method.name in named:
                yield _Use(use.module, method, alias, use.owner)


def _handles(use: _Use) -> Iterator[str]:
    used = (node for node in ast.walk(use.function) if isinstance(node, ast.Attribute) and _is(node.value, use.design))
    return (node.attr for node in used if not node.attr.startswith("_") and node.attr != "log")


def _is(node: ast.expr, name: str) -> bool:
    return isinstance(node, ast.Name | ast.Attribute) and ast.unparse(node) == name


def _parameters_set_by(node: ast.AST) -> list[str]:
    sets = (isinstance(node, ast.keyword) and (node.arg or "").startswith("parameter")) or (
        isinstance(node, ast.Assign) and ast.unparse(node.targets[0]).startswith("parameter")
    )
    value = getattr(node, "value", None) if sets else None
    keys = value.keys if isinstance(value, ast.Dict) else []
    return [key.value for key in keys if isinstance(key, ast.Constant) and isinstance(key.value, str)]
