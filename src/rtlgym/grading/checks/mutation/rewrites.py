"""A correct design that differs from the reference wherever the prompt leaves an output open."""

from pyslang.syntax import SyntaxKind as K

from rtlgym.grading.checks.mutation.hiding import parameters_of
from rtlgym.verilog.names import rename
from rtlgym.verilog.outline import outline
from rtlgym.verilog.syntax import Source, find_all

INNER = "rtlgym_inner"


def wrapped(text: str, top: str, items: str) -> str:
    """Flattened `text` with its top renamed, and in its place a module of the same interface that holds `items`.

    They instantiate `INNER`, which is given the new top's parameters.
    """
    [unit] = [unit for unit in outline(text).units if unit.name == top]
    shell = Source(f"{unit.interface()}\nendmodule")
    settings = ", ".join(f".{name}({name})" for name in parameters_of(shell.units()[top]))
    items = items.replace(INNER, f"{INNER} #({settings})", 1) if settings else items
    ports = find_all(shell.root, K.ImplicitAnsiPort, K.PortDeclaration)
    starts = [node.initializer for port in ports for node in find_all(port, K.Declarator) if node.initializer]
    edits = [*(shell.replace(start, "") for start in starts), shell.before(shell.units()[top].endmodule, items)]
    return f"{rename(text, {top: INNER})}{shell.edited(edits)}\n"
