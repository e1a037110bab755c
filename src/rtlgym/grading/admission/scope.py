"""What admission needs to know of a problem, worked out once. It holds no reference and no test."""

from collections.abc import Collection
from dataclasses import dataclass

from pyslang.syntax import SyntaxKind

from rtlgym.grading.admission.flat_reference import flat_reference
from rtlgym.grading.admission.mute import without_concurrent_assertions
from rtlgym.grading.admission.timing import Timing, timing_of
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
    library: dict[str, str]
    """The context's files that are compiled with the design, flattened."""
    modules: dict[str, dict[str, str]]
    """Their ports' directions."""
    outside: frozenset[str]
    """The test's scopes."""
    wanted: frozenset[str]
    """Every word that the test or the context may use to name one of the design's modules."""
    timing: Timing
    """The most that the design may have to do with simulated time: as much as the reference, if there is one."""
    keeps_timescale: bool = False


def admission_scope(problem: Problem, uncompiled: Collection[str] = ()) -> AdmissionScope:
    """`uncompiled` names the context files that the test leaves out. A reply may bring its own copy of those."""
    outside, wanted, library = set(_OUR_SCOPES), set(), {}
    hidden = {**problem.hidden, "rtlgym_second.sv": problem.second_testbench or ""}
    for name, text in {**problem.context, **hidden}.items():
        is_copy = name in hidden and text in problem.context.values()
        if not name.endswith((".v", ".sv")) or is_copy or name in problem.targets:
            continue
        items = flatten(text, {**problem.context, **problem.hidden}, problem.defines).items
        wanted |= {word for item in items for word in item.words}
        tests = [item for item in items if name in hidden or item.is_testbench]
        source = Source(join(tests))
        outside |= {scope for unit in source.units().values() for scope in scope_names(unit)}
        outside |= {
            word for member in source.root.members if member.kind not in UNITS for word, _ in declarations(member)
        }
        if name not in uncompiled and (used := [item for item in items if item not in tests]):
            library[name] = without_concurrent_assertions(Source(join(used)))
    source = Source("".join(library.values()))
    return AdmissionScope(
        top=problem.top,
        top_alias=problem.top_alias,
        header=problem.header,
        targets=problem.targets,
        defines=problem.defines,
        context=dict(problem.context),
        library=library,
        modules=module_directions(source),
        outside=frozenset(outside),
        wanted=frozenset(wanted - outside),
        timing=_timing(problem),
    )


def _timing(problem: Problem) -> Timing:
    return timing_of(Source("".join(flat_reference(problem).values()))) if problem.reference else Timing.FREE


def module_directions(source: Source) -> dict[str, dict[str, str]]:
    return {name: declared_directions(unit) for name, unit in source.units().items()}


def shared_names(source: Source) -> set[str]:
    """Names declared in packages and outside any module."""
    members = (m for m in source.root.members if m.kind == SyntaxKind.PackageDeclaration or m.kind not in UNITS)
    return {name for member in members for name, _ in declarations(member)}
