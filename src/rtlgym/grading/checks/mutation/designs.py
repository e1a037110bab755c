"""The designs that a written testbench is run on: the reference, correct rewrites of it, and mutants.

A mutant counts only if it would fail as an answer to the design problem, so never for what the prompt leaves open.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice

from rtlgym.grading.admission.design import Design
from rtlgym.grading.admission.flat_reference import flat_reference
from rtlgym.grading.analysis.proof import prove
from rtlgym.grading.checks import check_of
from rtlgym.grading.checks.design_check import admit_design, admitted_reference, reference_design
from rtlgym.grading.checks.mutation.bug_kinds import bug_kind
from rtlgym.grading.checks.mutation.candidates import candidates
from rtlgym.grading.checks.mutation.hiding import hidden
from rtlgym.grading.checks.mutation.rewrites import INNER, wrapped
from rtlgym.grading.checks.testbench.reference_run import reference_run as testbench_run
from rtlgym.grading.checks.testbench.verdict import testbench_verdict
from rtlgym.grading.checks.trace.reference_run import reference_run
from rtlgym.grading.context import BrokenProblem, GradingContext
from rtlgym.grading.render import render
from rtlgym.grading.simulators.compilation import compile_alone
from rtlgym.problem import DESIGN, TESTBENCH, CheckKind, Problem
from rtlgym.verdict import Status, Verdict
from rtlgym.verilog.clocks import InputRoles, find_roles
from rtlgym.verilog.mutants import without_initial_state

_MADE_MUTANTS, _TRIED = 10, 40
_SPEAKS_OF_A_START = re.compile(r"initial|power|start|begin|time (0|zero)|before (any|the first)", re.IGNORECASE)


@dataclass(frozen=True)
class Mutant:
    design: Design
    kind: str
    """Its bug, in words for feedback."""


@dataclass(frozen=True)
class HiddenDesigns:
    reference: Design
    rewrites: tuple[Design, ...]
    mutants: tuple[Mutant, ...]


def design_problem(problem: Problem) -> Problem:
    """The problem of writing the design. A testbench tries the parameters' defaults, so it does too."""
    check = CheckKind.TESTBENCH if TESTBENCH in problem.hidden else CheckKind.TRACE
    return replace(problem, check=check, mutants=(), parameter_values=())


def hidden_designs(problem: Problem, context: GradingContext) -> HiddenDesigns:
    return context.cached(problem, "hidden designs", lambda: _make(problem, context))


def _make(task: Problem, context: GradingContext) -> HiddenDesigns:
    problem = design_problem(task)
    reference = admitted_reference(problem, context)
    if reference.ports is None:
        raise BrokenProblem(f"its reference has no module {problem.top}")
    if not (verdict := _judge(problem, reference, context)).passed:
        raise BrokenProblem(f"its reference fails its own test. {verdict.feedback}")
    roles = context.parse(find_roles, reference.text, str(problem.top))
    problem = _with_open_start(problem, context)
    tried = _given(problem, task, context) if task.mutants else _made(problem, roles, context)
    wrong = ((kind, design) for kind, design, own in tried if _is_wrong(own, verdict.simulator))
    mutants = list(islice(wrong, len(task.mutants) or _MADE_MUTANTS))
    if not mutants:
        raise BrokenProblem("no mutant is known to differ from its reference")
    return HiddenDesigns(
        _hide(problem, reference, context),
        tuple(_hide(problem, rewrite, context) for rewrite in _rewrites(problem, roles, context)),
        tuple(Mutant(_hide(problem, design, context), kind) for kind, design in mutants),
    )


def _judge(problem: Problem, design: Design, context: GradingContext) -> Verdict:
    """A problem's own testbench judges alone, without our further tests, so that it would itself earn full marks."""
    if design.refusal:
        return design.refusal
    if problem.check is CheckKind.TESTBENCH:
        return testbench_verdict(problem, design, context, testbench_run(problem, context))
    return check_of(problem.check).judge(problem, design, context)


def _is_wrong(verdict: Verdict, simulator: str | None) -> bool:
    """One that needs another simulator than the reference could be told from it by that."""
    return verdict.status is Status.MISMATCH and verdict.simulator == simulator


def _with_open_start(problem: Problem, context: GradingContext) -> Problem:
    """With its reference flattened, less the starting values that the prompt omits and that it can do without."""
    text = context.parse(flat_reference, problem)[DESIGN]
    flat, bare = (replace(problem, reference={DESIGN: t}) for t in (text, context.parse(without_initial_state, text)))
    if bare == flat or _SPEAKS_OF_A_START.search(problem.prompt):
        return flat
    if problem.check is CheckKind.TESTBENCH:
        return bare if _judge(problem, reference_design(bare, context), context).passed else flat
    try:
        traces = [reference_run(version, context).trace.text for version in (problem, bare)]
    except BrokenProblem:
        return flat
    return bare if len({trace[len(trace) // 2 :] for trace in traces}) == 1 else flat


def _given(problem: Problem, task: Problem, context: GradingContext) -> Iterator[tuple[str, Design, Verdict]]:
    """A bug that someone wrote may be too rare for the test, so a proof has the last word."""
    reference = reference_design(design_problem(task), context)
    for text in task.mutants:
        design = admit_design(problem, {DESIGN: text}, context)
        verdict = _judge(problem, design, context)
        kind = context.parse(bug_kind, reference.text, design.text)
        yield kind, design, prove(problem, design, verdict, context) if verdict.passed else verdict


def _made(problem: Problem, roles: InputRoles, context: GradingContext) -> Iterator[tuple[str, Design, Verdict]]:
    ports = reference_design(problem, context).ports or ()
    made = iter(context.parse(candidates, problem.reference[DESIGN], str(problem.top), ports, roles, _TRIED))
    while some := [
        (kind, admit_design(problem, {DESIGN: text}, context)) for kind, text in islice(made, _MADE_MUTANTS)
    ]:
        together = context.with_group([design for _, design in some if not design.refusal])
        yield from ((kind, design, _judge(problem, design, together)) for kind, design in some)


def _rewrites(problem: Problem, roles: InputRoles, context: GradingContext) -> Iterator[Design]:
    ports = reference_design(problem, context).ports or ()
    outputs = [port for port in ports if port.direction == "output" and port.width]
    facts = {"inner": INNER, "ports": ports, "outputs": outputs, "limits": problem.input_limits}
    for bit in (0, 1):
        items = render("checks/mutation/open_outputs.sv", **facts, clock=next(iter(roles.clocks), None), bit=bit)
        text = context.parse(wrapped, problem.reference[DESIGN], str(problem.top), items)
        design = admit_design(problem, {DESIGN: text}, context)
        # A port of an enum's type, for one, cannot be driven in this way.
        if not (design.refusal or compile_alone(problem, design, context)):
            yield design


def _hide(problem: Problem, design: Design, context: GradingContext) -> Design:
    text = context.parse(hidden, design.files[DESIGN], str(problem.top), "".join(design.library.values()))
    return replace(design, files={DESIGN: text})
