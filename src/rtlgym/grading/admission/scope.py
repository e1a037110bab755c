"""What admission needs to know of a problem, worked out once. It holds no reference and no test."""

from collections.abc import Collection
from dataclasses import dataclass

from pyslang.syntax import SyntaxKind

from rtlgym.problem import PROBE, Problem
from rtlgym.verilog.flatten import flatten, join
from rtlgym.verilog.ports import declared_directions
from rtlgym.verilog.scopes import declarations, scope_names
from rtlgym.verilog.syntax import UNITS, Source

_OUR_SCOPES = {PROBE, "rtlgym_design", "rtlgym_stimulus", "rtlgym_log", "cocotb_iverilog_dump"}


@dataclass(frozen=True)
class AdmissionScope:
    top: str | None
    top_alias: str | None
    header: str | None
    targets: tuple[str, ...]
    defines: tuple[str, ...]
    context: dict[str, str]
    library: str
    """The flattened context modules that are compiled with the design."""
    modules: dict[str, dict[str, str]]
    """Their ports' directions."""
    outside: frozenset[str]
    """The test's scopes."""
    wanted: frozenset[str]
    """Every word that the test or the context may use to name one of the design's modules."""
    keeps_timescale: bool = False


def admission_scope(problem: Problem, uncompiled: Collection[str] = ()) -> AdmissionScope:
    """`uncompiled` names the context files that the test leaves out. A reply may bring its own copy of those."""
    outside, wanted, library = set(_OUR_SCOPES), set(), []
    for name, text in {**problem.context, **problem.hidden}.items():
        is_copy = name in problem.hidden and text in problem.context.values()
        if not name.endswith((".v", ".sv")) or is_copy or name in problem.targets:
            continue
        items = flatten(text, {**problem.context, **problem.hidden}, problem.defines).items
        wanted |= {word for item in items for word in item.words}
        tests = [item for item in items if name in problem.hidden or item.is_testbench]
        source = Source(join(tests))
        outside |= {scope for unit in source.units().values() for scope in scope_names(unit)}
        outside |= {
            word for member in source.root.members if member.kind not in UNITS for word, _ in declarations(member)
        }
        if name not in uncompiled:
            library += [item for item in items if item not in tests]
    source = Source(join(library))
    return AdmissionScope(
        top=problem.top,
        top_alias=problem.top_alias,
        header=problem.header,
        targets=problem.targets,
        defines=problem.defines,
        context=dict(problem.context),
        library=join(library),
        modules=module_directions(source),
        outside=frozenset(outside),
        wanted=frozenset(wanted - outside),
    )


def module_directions(source: Source) -> dict[str, dict[str, str]]:
    return {name: declared_directions(unit) for name, unit in source.units().items()}


def shared_names(source: Source) -> set[str]:
    """Names declared in packages and outside any module."""
    members = (m for m in source.root.members if m.kind == SyntaxKind.PackageDeclaration or m.kind not in UNITS)
    return {name for member in members for name, _ in declarations(member)}
