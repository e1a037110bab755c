"""Tasks, derived from any problem that has a reference.

A derived task keeps its origin's test and reference. Most add a starting file, which is tried on that test first. The
id is `ORIGIN+KIND-NUMBER`. The number says which file or layout, so the id rebuilds the task with no simulator.
"""

import operator
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from rtlgym.errors import InputError
from rtlgym.formats.testbench_task import TESTBENCH_TASK
from rtlgym.grading.context import BrokenProblem
from rtlgym.grading.grader import Grader
from rtlgym.problem import CheckKind, Problem
from rtlgym.problems.built_in import from_id
from rtlgym.problems.families._choices import stable_hash
from rtlgym.problems.tasks import testbench
from rtlgym.problems.tasks.kinds import KINDS, Start, TaskSources
from rtlgym.problems.tasks.relatives import Relatives
from rtlgym.problems.tasks.restate import LAYOUTS, RESTATE, restate
from rtlgym.progress import notice, progress
from rtlgym.verdict import Status

WRITE = "write"
"""The kind that leaves a problem as it is, id included."""

_NAMES = (WRITE, *KINDS, RESTATE, TESTBENCH_TASK)
_TRIES = 12
_LARGEST_GUESS = 0.2
_SYMPTOM = "\n\nThere is no written specification. The test reports this of the design as it stands: "
_ID = re.compile(r"(.+)\+(\w+)-(0|[1-9][0-9]{0,8})")


def task_kinds(kinds: Sequence[str]) -> list[str]:
    """The kinds that are named, once each. An item may be a list, such as `fix,modify`. With none, `write`."""
    names = list(dict.fromkeys(name.strip() for given in kinds for name in given.split(",")))
    for name in names:
        if name not in _NAMES:
            raise InputError(f"unknown task kind {name!r}; the kinds are {', '.join(_NAMES)}")
    return names or [WRITE]


def derive(problems: Sequence[Problem], kinds: Sequence[str], grader: Grader, seed: int = 0) -> list[Problem]:
    """For each problem, one task of each kind. A notice counts those that cannot be made."""
    kinds = task_kinds(kinds)
    if kinds == [WRITE]:
        return list(problems)
    grader.prepare([problem for problem in problems if problem.reference])
    sources = TaskSources(grader.context.parse, Relatives(problems))
    wanted = [(problem, kind) for problem in problems for kind in kinds]
    made = list(
        progress(grader.map(lambda pair: _attempt(*pair, sources, grader, seed), wanted), len(wanted), "Deriving")
    )
    tasks = [task for task in made if isinstance(task, Problem)]
    causes = Counter(cause for cause in made if isinstance(cause, str))
    why = ", ".join(f"{count} with {cause}" for cause, count in causes.most_common())
    if causes and not tasks:
        raise InputError(f"no {' or '.join(kinds)} task can be derived from these problems: {why}")
    if causes:
        notice(f"Derived {len(tasks)} of {len(wanted)} tasks. Left out: {why}.")
    return tasks


def rebuild(id: str) -> Problem | None:
    """The generated problem that has this id, or the task derived from one. None for any other id."""
    match = _ID.fullmatch(id)
    if match is None:
        return from_id(id)
    origin, kind, number = from_id(match[1]), match[2], int(match[3])
    if origin and kind == RESTATE:
        return restate(origin, number)
    if origin and kind == TESTBENCH_TASK and not number:
        return testbench.of_generated(origin)
    if origin is None or kind not in KINDS:
        return None
    starts = KINDS[kind].starts(origin, TaskSources(operator.call, Relatives([])))
    return _task(origin, kind, number, _files(origin, starts[number])) if number < len(starts) else None


def _attempt(problem: Problem, kind: str, sources: TaskSources, grader: Grader, seed: int) -> Problem | str:
    """The task, or why there is none."""
    if kind == WRITE:
        return problem
    if problem.check is CheckKind.MUTATION:
        return problem if kind == TESTBENCH_TASK else "a testbench for an answer"
    if kind == RESTATE:
        return restate(problem, stable_hash(f"{seed}/{problem.id}") % len(LAYOUTS)) or "a prompt that is not generated"
    if not problem.reference:
        return "no reference"
    if not problem.specified and kind in ("modify", TESTBENCH_TASK):
        return "no written specification"
    if kind == TESTBENCH_TASK:
        return testbench.attempt(problem, grader)
    if problem.unsupported or problem.check is CheckKind.COMPILE_ONLY:
        return "no test that can run"
    try:
        starts = KINDS[kind].starts(problem, sources)
    except BrokenProblem:
        return "a reference that cannot be read"
    # A trace is recorded from the reference, so there a bad reference shows as an error on the first try.
    if starts and problem.check is not CheckKind.TRACE and not grader.judge_files(problem, problem.reference).passed:
        return "a reference that fails"
    # With no specification, the rest of the design must show what a gap held.
    is_guessed = kind == "complete" and not problem.specified
    numbers = [n for n, start in enumerate(starts) if not is_guessed or _share_cut(problem, start) <= _LARGEST_GUESS]
    for number in sorted(numbers, key=lambda number: stable_hash(f"{seed}/{problem.id}/{number}"))[:_TRIES]:
        files = _files(problem, starts[number])
        verdict = grader.judge_files(problem, files)
        if verdict.status is Status.ERROR:
            return "no test that can run"
        if KINDS[kind].accepts(verdict):
            task = _task(problem, kind, number, files)
            return (
                task
                if problem.specified or verdict.passed
                else replace(task, prompt=task.prompt + _SYMPTOM + verdict.feedback)
            )
    return KINDS[kind].lacking


def _share_cut(problem: Problem, start: Start) -> float:
    name, (first, end, _) = start
    return (end - first) / len(problem.reference[name])


def _files(problem: Problem, start: Start) -> dict[str, str]:
    name, (first, end, new) = start
    text = problem.reference[name].encode(errors="replace")
    return {**problem.reference, name: text[:first].decode() + new + text[end:].decode()}


def _task(problem: Problem, kind: str, number: int, files: dict[str, str]) -> Problem:
    # The origin's prompt may lean on an input file that the starting file now replaces.
    replaced = [
        f"The specification speaks of this earlier version of {name}:\n```\n{problem.context[name].strip()}\n```"
        for name in files
        if name in problem.context
    ]
    request = KINDS[kind].request.format(files=", ".join(files))
    return replace(
        problem,
        id=f"{problem.id}+{kind}-{number}",
        prompt="\n\n".join([request, problem.prompt.strip(), *replaced]),
        context={**problem.context, **files},
        header=None,
        reply=None,
        official=None,
    )
