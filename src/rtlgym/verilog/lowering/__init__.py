"""Rewriting valid SystemVerilog that Icarus refuses, or simulates wrongly, as simpler text that means the same.

Every line keeps its number. No rewrite depends on a parameter's value, since a test may set another.
"""

import re
from itertools import islice

from rtlgym.verilog.lowering.enums import enum_edits
from rtlgym.verilog.lowering.operators import bit_count_edits, inside_edits, signed_assignment_edits
from rtlgym.verilog.lowering.statements import automatic_edits, parameter_array_edits, qualifier_edits, repeat_edits
from rtlgym.verilog.syntax import Source

_MAY_NEED_LOWERING = re.compile(
    r"""\b(enum|inside|unique0?|priority|automatic)\b | \$(countones|onehot|isunknown)
    | =\s*'\{ | (>>>|/|%)= | repeat\s*\((?![\d\s]*\))""",
    re.VERBOSE,
)
_REWRITES = (
    enum_edits,
    qualifier_edits,
    automatic_edits,
    parameter_array_edits,
    repeat_edits,
    signed_assignment_edits,
    bit_count_edits,
)
_DEEPEST_NESTING = 8


def may_need_lowering(text: str) -> bool:
    """A quick look, which parses nothing."""
    return _MAY_NEED_LOWERING.search(text) is not None


def lower(files: dict[str, str]) -> dict[str, str]:
    """Flattened `files`, each of which ends with a newline, rewritten. One may use the types of those before it."""
    source = Source("".join(files.values()))
    if source.errors():
        return files
    for rewrite in _REWRITES:
        if edits := list(rewrite(source)):
            source = Source(source.edited(edits))
    for _ in range(_DEEPEST_NESTING):
        if not (edits := list(inside_edits(source))):
            break
        source = Source(source.edited(edits))
    lines = iter(source.bytes.decode().split("\n"))
    return {name: "".join(f"{line}\n" for line in islice(lines, text.count("\n"))) for name, text in files.items()}
