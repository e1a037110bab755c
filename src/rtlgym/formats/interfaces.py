"""Telling a model the interface that a test needs, where a data set's prompt does not."""

import re
from collections.abc import Sequence

from rtlgym.verilog.names import identifiers
from rtlgym.verilog.outline import Outline, Unit
from rtlgym.verilog.ports import declared_directions
from rtlgym.verilog.syntax import Source, lex


def with_interface(prompt: str, parts: Outline, top: Unit) -> str:
    """`prompt`, followed by the interface of `top` unless it quotes its header already."""
    quoted = re.search(rf"\bmodule\s+{re.escape(top.name)}\s*[(#]", prompt)
    if quoted and identifiers(top.header) <= set(re.findall(r"[\w$]+", prompt[quoted.start() :])):
        return prompt
    interface = top.interface()
    outside = parts.only(())
    has_own_types = "typedef" in outside and identifiers(outside) & identifiers(top.header)
    macros = outside if "`" in interface or has_own_types else ""
    return f"{prompt.rstrip()}\n\nUse this interface:\n```verilog\n{macros}{interface}\n```"


def port_directions(top: Unit, others: Sequence[Unit], defines: Sequence[str]) -> dict[str, str]:
    """The direction of each port of `top`. A signal of a modport, which is among `others`, is named `PORT.SIGNAL`."""
    source = Source(f"{top.interface()}\nendmodule", defines=[define.partition("=")[0] for define in defines])
    if not (unit := source.units().get(top.name)):
        return {}
    directions = declared_directions(unit)
    interfaces = {other.name: other.text for other in others if other.text.startswith("interface")}
    for interface, modport, port in re.findall(r"\b(\w+)\s*\.\s*(\w+)\s+(\w+)", top.header):
        if signals := re.search(rf"\bmodport\b[^;]*?\b{modport}\s*\(([^)]*)\)", interfaces.get(interface, "")):
            direction = directions.pop(port, "")
            for _, word, _ in lex(signals[1]):
                if word in ("input", "output", "inout", "import"):
                    direction = word
                elif word.isidentifier():
                    directions[f"{port}.{word}"] = direction
    return directions
