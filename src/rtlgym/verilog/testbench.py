"""Reading a testbench: its flattened text, and the modules that start it."""

from collections.abc import Mapping
from dataclasses import dataclass

from pyslang.syntax import SyntaxKind as K

from rtlgym.verilog.flatten import flatten, join
from rtlgym.verilog.syntax import Source, find_all


@dataclass(frozen=True)
class Testbench:
    text: str
    timescale: str
    tops: tuple[str, ...]
    error: str | None = None


def read_testbench(text: str, includes: Mapping[str, str]) -> Testbench:
    """The testbench, flattened, and the modules that start it."""
    flat = flatten(text, includes)
    source = Source(join(flat.items))
    used = {instance.type.valueText for instance in find_all(source.root, K.HierarchyInstantiation)}
    kinds = (K.ModuleDeclaration, K.ProgramDeclaration)
    tops = tuple(name for name, unit in source.units().items() if unit.kind in kinds and name not in used)
    errors = [*(item.error for item in flat.items), flat.error, None if tops else "it has no module"]
    return Testbench(source.bytes.decode(), flat.timescale, tops, next(filter(None, errors), None))
