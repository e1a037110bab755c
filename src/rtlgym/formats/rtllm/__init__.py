"""RTLLM v2: a folder for each design, with its description, its testbench, a reference and any data files.

The testbench judges, after the repairs in `repairs.toml`. A design must then meet `requirements.toml` too. The
description is never changed.
"""

from collections.abc import Iterator
from pathlib import Path

from pyslang.syntax import SyntaxKind

from rtlgym.errors import InputError
from rtlgym.formats.files import read_text
from rtlgym.formats.rtllm.repairs import repaired
from rtlgym.formats.rtllm.requirements import with_requirements
from rtlgym.problem import DESIGN, TESTBENCH, CheckKind, OfficialTest, Problem
from rtlgym.verilog.names import rename, top_modules
from rtlgym.verilog.syntax import Source, find_all

_DESCRIPTION, _TESTBENCH, _REFERENCE = "design_description.txt", "testbench.v", "verified_*.v"
_CATEGORIES = ("Arithmetic", "Control", "Memory", "Miscellaneous")
_PASSED = "Your Design Passed"
# The inputs for which the descriptions define a result.
_INPUT_LIMITS = {
    "adder_bcd": ("A <= 9", "B <= 9"),
    "div_16bit": ("B != 0",),
    "radix2_div": ("divisor != 0",),
    "fixed_point_substractor": ("a[30:0] > b[30:0]", "!a[30]"),
}


def design_folders(folder: Path) -> list[Path]:
    """The designs in the whole tree, in a part of it, or in one design's own folder."""
    files = (
        file for depth in range(4) for name in (_DESCRIPTION, _REFERENCE) for file in folder.glob("*/" * depth + name)
    )
    return sorted({file.parent for file in files if not any(part[0] == "." for part in file.relative_to(folder).parts)})


def read(folder: Path) -> Iterator[Problem]:
    return (with_requirements(_problem(design)) for design in design_folders(folder))


def _problem(folder: Path) -> Problem:
    place = folder.resolve()
    name = place.name
    description, original = read_text(folder / _DESCRIPTION), read_text(folder / _TESTBENCH)
    testbench, repairs = repaired(name, description, original)
    top, alias = _tested_module(testbench, folder), _tested_module(original, folder)
    published, compile_repairs = repaired(name, description, original, official=True)
    data = {file.name: read_text(file) for file in sorted(folder.iterdir()) if f'"{file.name}"' in testbench}
    is_sorted = place.parent.parent.name in _CATEGORIES
    return Problem(
        id=name,
        prompt=description,
        check=CheckKind.TESTBENCH,
        top=top,
        top_alias=alias if alias != top else None,
        hidden={TESTBENCH: testbench, **data},
        official=OfficialTest("rtllm", {_TESTBENCH: published, **data}, compile_repairs),
        reference=_reference(folder, top),
        pass_pattern=_PASSED,
        repairs=repairs,
        input_limits=_INPUT_LIMITS.get(name, ()),
        category=place.parent.parent.name if is_sorted else None,
        family=place.parent.name if is_sorted else None,
    )


def _tested_module(testbench: str, folder: Path) -> str:
    source = Source(testbench)
    used = {str(instance.type.valueText) for instance in find_all(source.root, SyntaxKind.HierarchyInstantiation)}
    names = sorted(used - set(source.units()))
    if len(names) != 1:
        raise InputError(f"{folder / _TESTBENCH}: must test one module, and tests {', '.join(names) or 'none'}")
    return names[0]


def _reference(folder: Path, top: str) -> dict[str, str]:
    """The reference with its top renamed: the benchmark's own names follow no one rule."""
    files = sorted(folder.glob(_REFERENCE))
    if not files:
        return {}
    text = "\n".join(map(read_text, files))
    tops = top_modules(text)
    if len(tops) != 1:
        raise InputError(f"{folder / _REFERENCE}: must have one top module, and has {', '.join(tops) or 'none'}")
    return {DESIGN: rename(text, {tops[0]: top})}
