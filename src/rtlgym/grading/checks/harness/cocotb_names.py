"""The signals and parameters that a harness's Python takes from the design."""

import ast
import warnings
from collections.abc import Iterator


def names_used_by(text: str) -> Iterator[str]:
    """What cocotb tests take from the design, and the parameters that a runner sets.

    Only the tests' own bodies are read, because harnesses carry libraries that they never use.
    """
    try:
        with warnings.catch_warnings(action="ignore"):
            nodes = list(ast.walk(ast.parse(text)))
    except (SyntaxError, ValueError):
        return
    probed = [node for node in nodes if isinstance(node, ast.Call) and ast.unparse(node.func) == "hasattr"]
    optional = {arg.value for call in probed for arg in call.args if isinstance(arg, ast.Constant)}
    for node in nodes:
        if isinstance(node, ast.AsyncFunctionDef) and any("cocotb.test" in ast.unparse(d) for d in node.decorator_list):
            yield from set(_handles(node)) - optional
        elif (isinstance(node, ast.keyword) and (node.arg or "").startswith("parameter")) or (
            isinstance(node, ast.Assign) and ast.unparse(node.targets[0]).startswith("parameter")
        ):
            yield from _keys(node.value)


def _handles(test: ast.AsyncFunctionDef) -> Iterator[str]:
    design = [argument.arg for argument in test.args.args[:1]]
    used = (node for node in ast.walk(test) if isinstance(node, ast.Attribute) and ast.unparse(node.value) in design)
    return (node.attr for node in used if not node.attr.startswith("_") and node.attr != "log")


def _keys(node: ast.expr) -> list[str]:
    keys = node.keys if isinstance(node, ast.Dict) else []
    return [key.value for key in keys if isinstance(key, ast.Constant) and isinstance(key.value, str)]
