"""What a prompt says of the module's name and ports, as far as that can be read from it without a model."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from rtlgym.verilog.outline import outline
from rtlgym.verilog.ports import Port, elaborate_ports
from rtlgym.verilog.syntax import Source

_NAME = r"[`'\"*]*([A-Za-z_][\w$]*)"
_NAMED = re.compile(rf"\bmodule(?:,? (?:named|called)| name(?: is|:))\s+{_NAME}", re.IGNORECASE)
_MENTIONED = re.compile(r"\bmodule\s+(?:([A-Za-z_][\w$]*)\s*[(#]|[`'\"]([A-Za-z_][\w$]*)[`'\"])")
_LOGIC = re.compile(r"\b(assign|always)\b.*endmodule$", re.DOTALL)
_BITS = r"(?P<bits>\d{1,6}) bits?"
_LISTED = [
    re.compile(rf"^[ \t]*[-*] +{form}[ \t]*$", re.MULTILINE)
    for form in (
        rf"(?P<way>input|output) +(?P<name>\w+)(?: +\({_BITS}\))?",
        rf"(?P<name>\w+): (?P<way>input|output), {_BITS}",
    )
]


def prompted_top(prompt: str, tops: Sequence[str]) -> str | None:
    """The name that the prompt asks for. It may quote helper modules too, so the answers' `tops` help to decide."""
    named = _NAMED.findall(prompt)
    mentioned = {quoted or marked for quoted, marked in _MENTIONED.findall(prompt)}
    ranked = [top for top, _ in Counter(tops).most_common()]
    return next(iter([top for top in ranked if top in named] or named or [t for t in ranked if t in mentioned]), None)


def prompted_ports(prompt: str, top: str | None) -> list[Port]:
    """The ports of a list in the prompt, or else of a header that it quotes. A width that it does not give is 0."""
    listed = [found for form in _LISTED for found in form.finditer(prompt)]
    if listed or not top:
        return [Port(found["name"], found["way"], int(found["bits"] or 0)) for found in listed]
    for quoted in reversed(list(re.finditer(rf"\bmodule\s+{re.escape(top)}\s*[(#]", prompt))):
        # A header in a sentence ends with its ports, and no semicolon.
        units = outline(rest := prompt[quoted.start() :]).units[:1]
        for header in (*(unit.header for unit in units), rest.partition(").")[0] + ");"):
            if not (source := Source(f"{header}\nendmodule")).errors():
                ports = elaborate_ports(source, top) or ()
                # A module that is quoted with its logic is there to be changed, and its widths may be the bug.
                is_whole = any(_LOGIC.search(unit.text) for unit in units)
                return [replace(p, width=0) if is_whole else p for p in ports if p.direction != "inout"]
    return []


def port_faults(asked: Sequence[Port], ports: Sequence[Port], prompt: str) -> list[str]:
    """How `ports` differ from those `asked` for. If some are, an input that the prompt never names is a fault."""
    found, faults = {port.name: port for port in ports}, []
    for port in asked:
        other = found.get(port.name)
        if not other or other.direction != port.direction or port.width not in (0, other.width):
            faults.append(f"expected `{port}`, found {f'`{other}`' if other else 'none'}")
    faults += ["it has no output"] * all(port.direction == "input" for port in ports)
    words = set(re.findall(r"[\w$]+", prompt))
    extra = [port for port in ports if asked and port.direction == "input" and port.name not in words]
    return faults + [f"the specification has no `{port.name}`" for port in extra]
