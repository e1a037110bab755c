"""A module as a family describes it, and the prompt and the reference that are made from that."""

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

import jinja2

from rtlgym.problems.families._choices import Style

_TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).parent),
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)


def render(template: str, **values: object) -> str:
    """A module's body, from a template file next to the families."""
    return _TEMPLATES.get_template(template).render(values)


class Port(NamedTuple):
    kind: Literal["input", "output", "output reg"]
    name: str
    width: int = 1

    @property
    def declaration(self) -> str:
        return f"{self.kind} [{self.width - 1}:0] {self.name}" if self.width > 1 else f"{self.kind} {self.name}"

    @property
    def description(self) -> str:
        bits = f"{self.width} bits" if self.width > 1 else "1 bit"
        return f"{self.name}: {self.kind.removesuffix(' reg')}, {bits}"


@dataclass(frozen=True)
class Module:
    name: str
    ports: Sequence[Port]
    behaviour: str
    """The prompt after the ports. It fixes every output for every input once the design has been reset."""
    body: str
    """The reference between its header and `endmodule`."""
    parts: Sequence["Module"] = ()
    """The modules that the body instantiates."""

    @property
    def signature(self) -> str:
        return f"{self.name}({', '.join(port.declaration for port in self.ports)})"

    @property
    def verilog(self) -> str:
        own = f"module {self.signature};\n{textwrap.indent(self.body, '  ')}\nendmodule\n"
        return "\n".join([own, *(part.verilog for part in self.parts)])

    def prompt(self, style: Style, difficulty: int) -> str:
        """Up to difficulty 2 the ports always come as a header, which a small model can copy."""
        verb = style.pick("Write", "Implement", "Design", "Create")
        if difficulty <= 2 or style.pick("header", "list", "list") == "header":
            return f"{verb} the Verilog module {self.signature}.\n{self.behaviour}"
        ports = "".join(f"- {port.description}\n" for port in self.ports)
        return f"{verb} a Verilog module named {self.name} with these ports:\n{ports}\n{self.behaviour}"
