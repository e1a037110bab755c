"""Making a design fit to share a simulation with others: nothing of it can be seen by them, nor theirs by it."""

from pyslang.syntax import SyntaxKind

from rtlgym.verilog.lowering import lower, may_need_lowering
from rtlgym.verilog.renaming import rename_units
from rtlgym.verilog.syntax import UNITS, Source


def separated(files: dict[str, str], prefix: str) -> str | None:
    """Admitted `files` as one text for Icarus, with `prefix` before the name of each module and package.

    None if they declare anything outside those, which every design in the simulation would see.
    """
    text = "".join(files.values())
    source = Source(text := "".join(lower(files).values()) if may_need_lowering(text) else text)
    if source.errors() or any(member.kind not in (*UNITS, SyntaxKind.EmptyMember) for member in source.root.members):
        return None
    names = {name: prefix + name for name in source.units()}
    return rename_units(text, names) if all(map(str.isidentifier, names)) else None
