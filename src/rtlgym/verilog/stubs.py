"""Stubs: a design's interface with every output tied to one value. A test that passes a stub tests nothing."""

from collections.abc import Callable

from pyslang.syntax import SyntaxKind as K

from rtlgym.verilog.ports import declared_directions
from rtlgym.verilog.syntax import Source, children

_DECLARATIONS = (K.NetDeclaration, K.DataDeclaration)
_KEPT = {
    *_DECLARATIONS,
    K.PortDeclaration,
    K.ParameterDeclarationStatement,
    K.TypedefDeclaration,
    K.PackageImportDeclaration,
    K.FunctionDeclaration,
}


def stub(text: str, bit: str) -> str:
    """Flattened `text` with the outputs of each module tied to `bit`: 0, 1, x or z."""
    return _with_bodies(text, lambda _, outputs: "".join(f" assign \\{name} = '{bit};\n" for name in outputs))


def with_body(text: str, top: str, body: str) -> str:
    """Flattened `text` with `body` in place of the logic of `top`."""
    return _with_bodies(text, lambda name, _: body if name == top else "")


def _with_bodies(text: str, body: Callable[[str, list[str]], str]) -> str:
    source = Source(text)
    edits = []
    for name, module in source.units().items():
        if module.kind != K.ModuleDeclaration:
            continue
        edits += [source.replace(member, "") for member in module.members if member.kind not in _KEPT]
        declarators = [
            getattr(port, "declarator", None) for port in children(getattr(module.header.ports, "ports", ()))
        ]
        for member in module.members:
            if member.kind in (*_DECLARATIONS, K.PortDeclaration):
                declarators += children(member.declarators)
        edits += [source.replace(item.initializer, "") for item in declarators if item and item.initializer]
        outputs = [port for port, way in declared_directions(module).items() if way == "output"]
        edits.append(source.before(module.endmodule, body(name, outputs)))
    return source.edited(edits)
