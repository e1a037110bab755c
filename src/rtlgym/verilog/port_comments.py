"""A comment above each port, with its name and width."""

from pyslang.syntax import SyntaxKind

from rtlgym.verilog.ports import elaborate_ports
from rtlgym.verilog.syntax import Source, find_all


def comment_ports(text: str, top: str) -> str:
    """A port gets a comment if the header of `top` declares it, and `text` alone gives its width."""
    source = Source(text)
    widths = {port.name: port.width for port in elaborate_ports(source, top) or ()}
    if not widths:
        return text
    edits = []
    for port in find_all(source.units()[top].header, SyntaxKind.ImplicitAnsiPort):
        name = port.declarator.name.valueText
        if width := widths.get(name):
            edits.append(source.before(port, f"// {name}: {width} bit{'s' * (width > 1)}\n  "))
    return source.edited(edits)
