"""From a reply to a testbench that may be simulated. This reads untrusted text, so it runs in a sandboxed worker."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain

from pyslang.parsing import TokenKind
from pyslang.syntax import SyntaxKind as K

from rtlgym.formats.replies import only_code
from rtlgym.grading.admission.admit import blocks_of, flattening_fault
from rtlgym.grading.admission.design import Code, Submission
from rtlgym.grading.admission.mute import ENDERS, PRINTS
from rtlgym.grading.admission.rules import BANNED, PURE, Fault
from rtlgym.grading.admission.scope import AdmissionScope
from rtlgym.grading.checks.mutation.hiding import PREFIX
from rtlgym.grading.checks.testbench.channel import with_own_channel
from rtlgym.problem import TESTBENCH
from rtlgym.verdict import Stage, Status, Verdict
from rtlgym.verilog.flatten import Flattened, Item, flatten, join
from rtlgym.verilog.names import ends_unit, rename, unit_spans
from rtlgym.verilog.scopes import path
from rtlgym.verilog.syntax import Source, children, find_all

_DEFAULT_TIMESCALE = "`timescale 1ns/1ps"
_ALLOWED_CALLS = (PURE | PRINTS | ENDERS) | {
    *("$random", "$urandom", "$urandom_range", "$dist_uniform", "$dist_normal", "$dist_exponential", "$dist_poisson"),
    *("$sformat", "$swrite", "$sscanf", "$fflush", "$test$plusargs", "$value$plusargs", "$asserton", "$assertoff"),
}


@dataclass(frozen=True)
class WrittenTestbench(Submission):
    """`files` holds it flattened, after its time scale."""

    timescale: str = ""
    text: str = ""
    """As it is simulated, with a channel of its own."""
    tops: tuple[str, ...] = ()


def refused(status: Status, stage: Stage, feedback: str) -> WrittenTestbench:
    return WrittenTestbench(refusal=Verdict(status, stage, feedback))


def admit_testbench(code: Code, scope: AdmissionScope) -> WrittenTestbench:
    blocks = [only_code(block) for block in blocks_of(code)]
    blocks = [block for block in blocks if unit_spans(block.text)]
    # A block that was cut off does not undo a whole one before it.
    blocks = [block for block in blocks if ends_unit(block.text)] or blocks[-1:]
    if not blocks:
        return refused(Status.NO_CODE, Stage.EXTRACT, "The reply holds no testbench. Put one in a ```verilog fence.")
    alias = {scope.top_alias: scope.top} if scope.top and scope.top_alias else {}
    parts = [flatten(rename(block.text, alias), scope.context, scope.defines) for block in blocks]
    last = max(range(len(parts)), key=lambda index: (bool(_roots(parts[index], scope)), index))
    return replace(_admit(parts[last], parts, scope), well_formed=blocks[last].closed)


def _roots(part: Flattened, scope: AdmissionScope) -> list[Item]:
    """The modules that start the test. A reply's own version of the design is never one."""
    used = {word for item in part.items for word in item.words - {item.name}}
    return [item for item in part.items if item.is_testbench and item.name not in (*used, scope.top)]


def _admit(main: Flattened, parts: Sequence[Flattened], scope: AdmissionScope) -> WrittenTestbench:
    roots = _roots(main, scope)
    items = _needed(roots, main, parts, scope)
    if error := next(filter(None, [*(item.error for item in items or main.items), main.error]), None):
        return refused(Status.COMPILE_ERROR, Stage.SYNTAX, f"Syntax error, {error}")
    source = Source(text := join(items))
    if fault := flattening_fault(source):
        return refused(Status.COMPILE_ERROR, Stage.SYNTAX, f"Syntax error, {fault}")
    for node, message in chain(_banned(source), _names_inside(source, scope)):
        return refused(Status.REJECTED, Stage.SYNTAX, f"Rejected, {source.locate(source.span(node)[0], message)}")
    if not any(group.type.valueText == scope.top for group in find_all(source.root, K.HierarchyInstantiation)):
        feedback = f"The testbench must be a module with no ports that instantiates {scope.top}."
        return refused(Status.COMPILE_ERROR, Stage.PORTS, feedback)
    timescale = main.timescale or _DEFAULT_TIMESCALE
    return WrittenTestbench(
        files={TESTBENCH: f"{timescale} {text}"},
        timescale=timescale,
        text=with_own_channel(text),
        tops=tuple(dict.fromkeys(str(root.name) for root in roots)),
    )


def _needed(roots: Sequence[Item], main: Flattened, parts: Sequence[Flattened], scope: AdmissionScope) -> list[Item]:
    """What `roots` use: the last version of each module and package, and the declarations beside them."""
    given = {None, scope.top, *scope.modules}
    items = [item for part in parts if part is not main for item in part.items if item.name] + list(main.items)
    latest = {item.name: item for item in items if item.name not in given}
    pending = [root.name for root in roots] + [word for item in items if not item.name for word in item.words]
    kept: dict[str | None, Item] = {}
    while pending:
        if (name := pending.pop()) in latest and name not in kept:
            kept[name] = latest[name]
            pending += latest[name].words
    return [item for item in items if item.name is None or kept.get(item.name) is item]


def _banned(source: Source) -> Iterator[Fault]:
    for node in find_all(source.root, *BANNED):
        yield node, f"{BANNED[node.kind]} is not allowed in a testbench"
    for name in find_all(source.root, TokenKind.SystemIdentifier):
        if name.valueText not in _ALLOWED_CALLS:
            yield name, f"{name.valueText} is not allowed: a testbench may use no file, and reports by $display"


def _names_inside(source: Source, scope: AdmissionScope) -> Iterator[Fault]:
    """All that is inside a design has a name with our prefix, so the first rule is enough. The second says why."""
    for name in find_all(source.root, TokenKind.Identifier):
        if name.valueText.startswith(PREFIX):
            yield name, f"names that start with {PREFIX} are the grader's"
    own = source.units()
    closed = {scope.top} | {
        instance.decl.name.valueText
        for group in find_all(source.root, K.HierarchyInstantiation)
        for instance in children(group.instances)
        if group.type.valueText not in own and instance.decl
    }
    for dotted in find_all(source.root, K.ScopedName):
        if closed & {part.valueText for part in path(dotted)[:-1]}:
            yield dotted, f"`{source.text(dotted)}` is inside the design, and a testbench may use only its ports"
