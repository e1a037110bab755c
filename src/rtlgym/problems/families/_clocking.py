"""The clock, the reset and the enable of a sequential design, in words and in Verilog."""

from typing import NamedTuple

from rtlgym.problems.families._choices import SeededRandom, Style
from rtlgym.problems.families._module import Module, Port


class Control(NamedTuple):
    """The part of a spec that says when the state changes."""

    asynchronous: bool
    active_low: bool
    enable: bool

    @classmethod
    def choose(cls, rng: SeededRandom, may_enable: bool = True) -> "Control":
        return cls(rng.flip(), rng.flip(), may_enable and rng.flip())


class Clocking:
    """A `Control` with names for its ports."""

    def __init__(self, control: Control, style: Style) -> None:
        self._control = control
        self._style = style
        self.clock = style.pick("clk", "clock")
        self.reset = style.pick("rst", "reset") + ("_n" if control.active_low else "")
        self.enable = style.pick("en", "enable", "ce") if control.enable else None
        self.ports = [Port("input", name) for name in (self.clock, self.reset, self.enable) if name]

    def each_edge(self, action: str) -> str:
        """A sentence that says that `action` happens at each enabled edge."""
        edge = self._style.pick("On each rising edge of", "At every positive edge of")
        if self.enable:
            return f"{edge} {self.clock}, if {self.enable} is 1, {action}; otherwise nothing changes."
        return f"{edge} {self.clock}, {action}."

    def on_reset(self, action: str) -> str:
        """A sentence that says what kind the reset is. `action` starts with a verb, such as `sets`."""
        timing = "asynchronous" if self._control.asynchronous else "synchronous"
        level = "active-low" if self._control.active_low else "active-high"
        return self._style.pick(
            "The {timing} {level} reset input {reset} has priority and {action}.",
            "{reset} is an {level} {timing} reset with priority: it {action}.",
        ).format(timing=timing, level=level, reset=self.reset, action=action)

    @property
    def events(self) -> str:
        """The sensitivity list of a clocked block."""
        if self._control.asynchronous:
            return f"posedge {self.clock} or {'negedge' if self._control.active_low else 'posedge'} {self.reset}"
        return f"posedge {self.clock}"

    @property
    def if_reset(self) -> str:
        return f"if (!{self.reset})" if self._control.active_low else f"if ({self.reset})"

    @property
    def otherwise(self) -> str:
        return f"else if ({self.enable})" if self.enable else "else"

    def always(self, on_reset: str, on_edge: str) -> str:
        """A clocked block of two statements."""
        return f"always @({self.events})\n  {self.if_reset} {on_reset}\n  {self.otherwise} {on_edge}"

    def one_register(self, name: str, inputs: list[Port], q: Port, start: int, action: str, value: str) -> Module:
        """A module whose one output is its whole state. `action` says in words what `value` says in Verilog."""
        return Module(
            name,
            [*self.ports, *inputs, q],
            f"{self.on_reset(f'sets {q.name} to {start}')} {self.each_edge(action)}",
            self.always(f"{q.name} <= {start};", f"{q.name} <= {value};"),
        )
