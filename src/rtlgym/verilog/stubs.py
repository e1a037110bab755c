"""Stubs: a design's interface with every output tied to one value. A test that passes a stub tests nothing."""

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
    source = Source(text)
    edits = []
    for module in source.units().values():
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
        outputs = [name for name, way in declared_directions(module).items() if way == "output"]
        edits.append(source.before(module.endmodule, "".join(f" assign \\{name} = '{bit};\n" for name in outputs)))
    return source.edited(edits)
