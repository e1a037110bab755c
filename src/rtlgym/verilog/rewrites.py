"""Small changes to flattened text, for the tools that look closer at it."""

from pyslang.parsing import TokenKind
from pyslang.syntax import SyntaxKind

from rtlgym.verilog.syntax import Source, find_all


def for_yosys(text: str) -> str:
    """Flattened `text` without its delays, which synthesis ignores, and with `always @*` for `always_comb`.

    Where a path assigns nothing, a simulator holds the value. Yosys makes that a latch only under `always @*`.
    """
    source = Source(text)
    edits = [source.replace(keyword, "always @*") for keyword in find_all(source.root, TokenKind.AlwaysCombKeyword)]
    edits += [source.replace(delay, " ") for delay in find_all(source.root, SyntaxKind.DelayControl, SyntaxKind.Delay3)]
    return source.edited(edits)


def with_last_item(text: str, module: str, item: str) -> str:
    """Flattened `text` with `item` at the end of `module`, if that is in it."""
    source = Source(text)
    unit = source.units().get(module)
    return source.edited([source.before(unit.endmodule, item)]) if unit else text


def with_input_tied(text: str, module: str, name: str, bit: str) -> str:
    """Flattened `text` in which `module` reads a constant in place of one input."""
    source = Source(text)
    if (unit := source.units().get(module)) is None:
        return text
    uses = find_all(unit, SyntaxKind.IdentifierName, SyntaxKind.IdentifierSelectName)
    return source.edited(
        source.rewrite(use, f"{{$bits({source.text(use)} ){{1'b{bit}}}}}")
        for use in uses
        if use.identifier.valueText == name and use.parent.kind != SyntaxKind.SignalEventExpression
    )
