"""A generated problem with its ports laid out as people write them, so that a model cannot just copy a header."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from rtlgym.problem import Problem
from rtlgym.problems.families._choices import Style
from rtlgym.problems.families._module import Port
from rtlgym.problems.generate import module_of

RESTATE = "restate"


def _direction(port: Port) -> str:
    return port.kind.removesuffix(" reg")


def _sized(port: Port) -> str:
    return f"{port.name} ({port.width} bits)" if port.width > 1 else port.name


def _bullets(ports: Sequence[Port]) -> list[str]:
    return [f"- {_direction(port)} {_sized(port)}" for port in ports]


def _by_direction(ports: Sequence[Port]) -> list[str]:
    sides = {side: [_sized(port) for port in ports if _direction(port) == side] for side in ("input", "output")}
    return [f"{side.title()}s: {', '.join(names)}" for side, names in sides.items()]


def _table(ports: Sequence[Port]) -> list[str]:
    return ["Port | Direction | Bits", *(f"{port.name} | {_direction(port)} | {port.width}" for port in ports)]


def _phrases(ports: Sequence[Port]) -> list[str]:
    return [f"{port.name}: {port.width}-bit {_direction(port)}" for port in ports]


LAYOUTS: tuple[Callable[[Sequence[Port]], list[str]], ...] = (_bullets, _by_direction, _table, _phrases)
"""A task's id holds an index into these, so their order is fixed."""


def restate(problem: Problem, layout: int) -> Problem | None:
    """None unless the problem is a generated one, and there is such a layout."""
    module = module_of(problem.id)
    if module is None or module.behaviour not in problem.prompt or layout >= len(LAYOUTS):
        return None
    id = f"{problem.id}+{RESTATE}-{layout}"
    request = Style(id).pick(
        "Write a Verilog module named {} with these ports.",
        "Please build the module {}. Its ports are below.",
        "We need a module called {}, with this interface:",
        "Module name: {}",
    )
    ports = "\n".join(LAYOUTS[layout](module.ports))
    return replace(problem, id=id, prompt=f"{request.format(module.name)}\n\n{ports}\n\n{module.behaviour}")
