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
from rtlgym.grading.checks.design_check import admit_design, reference_design
from rtlgym.grading.checks.mutation.bug_kinds import bug_kind
from rtlgym.grading.checks.mutation.candidates import candidates
from rtlgym.grading.checks.mutation.hiding import hidden
from rtlgym.grading.checks.mutation.rewrites import INNER, wrapped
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
    reference = reference_design(problem, context)
    if reference.refusal:
        raise BrokenProblem(f"its reference is refused. {reference.refusal.feedback}")
    if reference.ports is None:
        raise BrokenProblem(f"its reference has no module {problem.top}")
    if not (verdict := _judge(problem, reference, context)).passed:
        raise BrokenProblem(f"its reference fails its own test. {verdict.feedback}")
    roles = context.parse(find_roles, reference.text, str(problem.top))
    problem = _with_open_start(problem, context)
    mutants = list(_given(problem, task, context) if task.mutants else _made(problem, roles, context))
    if not mutants:
        raise BrokenProblem("no mutant is known to differ from its reference")
    return HiddenDesigns(
        _hide(problem, reference, context),
        tuple(_hide(problem, rewrite, context) for rewrite in _rewrites(problem, roles, context)),
        tuple(Mutant(_hide(problem, design, context), kind) for kind, design in mutants),
    )


def _judge(problem: Problem, design: Design, context: GradingContext) -> Verdict:
    return design.refusal or check_of(problem.check).judge(problem, design, context)


def _with_open_start(problem: Problem, context: GradingContext) -> Problem:
    """With its reference flattened, and without the starting values that the prompt omits and that it can do without."""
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


def _given(problem: Problem, task: Problem, context: GradingContext) -> Iterator[tuple[str, Design]]:
    """A bug that someone wrote may be too rare for the test, so a proof has the last word."""
    reference = "".join(reference_design(design_problem(task), context).files.values())
    for text in task.mutants:
        design = admit_design(problem, {DESIGN: text}, context)
        verdict = _judge(problem, design, context)
        if (prove(problem, design, verdict, context) if verdict.passed else verdict).status is Status.MISMATCH:
            yield context.parse(bug_kind, reference, "".join(design.files.values())), design


def _made(problem: Problem, roles: InputRoles, context: GradingContext) -> Iterator[tuple[str, Design]]:
    ports = reference_design(problem, context).ports or ()
    texts = context.parse(candidates, problem.reference[DESIGN], str(problem.top), ports, roles, _TRIED)
    designs = ((kind, admit_design(problem, {DESIGN: text}, context)) for kind, text in texts)
    wrong = (pair for pair in designs if _judge(problem, pair[1], context).status is Status.MISMATCH)
    return islice(wrong, _MADE_MUTANTS)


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
