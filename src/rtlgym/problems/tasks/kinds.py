"""The kinds of task that start from a file: how each asks, and how its starting files are made and chosen."""

from collections.abc import Callable
from dataclasses import dataclass

from rtlgym.problem import Problem
from rtlgym.problems.tasks import optimise
from rtlgym.problems.tasks.relatives import Relatives
from rtlgym.verdict import Status, Verdict
from rtlgym.verilog.bugs import bugs
from rtlgym.verilog.gaps import MARK, gaps
from rtlgym.verilog.syntax import Edit

Start = tuple[str, Edit]
"""A target file, and the change that turns its reference into the file that the model starts from."""


@dataclass(frozen=True)
class TaskSources:
    """What a kind may use to make starting files."""

    parse: Callable[..., list[Edit]]
    """Calls a function that parses Verilog: in the sandbox, unless the Verilog is our own."""
    relatives: Relatives


@dataclass(frozen=True)
class Kind:
    request: str
    """Comes before the origin's prompt. `{files}` stands for the target files."""
    starts: Callable[[Problem, TaskSources], list[Start]]
    accepts: Callable[[Verdict], bool]
    """Whether a starting file that gets this verdict makes a task."""
    lacking: str
    """Why a problem has no task of this kind."""


def _edited_by(find: Callable[[str], list[Edit]]) -> Callable[[Problem, TaskSources], list[Start]]:
    return lambda problem, sources: [
        (name, edit) for name, text in problem.reference.items() for edit in sources.parse(find, text)
    ]


def _earlier_designs(problem: Problem, sources: TaskSources) -> list[Start]:
    name, text = next(iter(problem.reference.items()))
    return [(name, (0, len(text.encode(errors="replace")), other)) for other in sources.relatives.of(problem)]


def _is_wrong(verdict: Verdict) -> bool:
    """A testbench may wait for ever on a design that lacks a part."""
    return verdict.status in (Status.MISMATCH, Status.COMPILE_ERROR, Status.RESOURCE_LIMIT)


KINDS = {
    "complete": Kind(
        f"The design in {{files}} is unfinished where it says {MARK}. Complete it so that it meets this specification:",
        _edited_by(gaps),
        _is_wrong,
        "no gap that its test notices",
    ),
    "fix": Kind(
        "The design in {files} has one bug. Find it and fix it, so that the design meets this specification:",
        _edited_by(bugs),
        lambda verdict: verdict.status is Status.MISMATCH,
        "no bug that its test catches",
    ),
    "modify": Kind(
        "The design in {files} was written to another specification. Change it so that it meets this one:",
        _earlier_designs,
        _is_wrong,
        "no similar design in its family that its test tells apart",
    ),
    "optimise": Kind(optimise.REQUEST, optimise.unchanged, lambda verdict: verdict.passed, "a reference that fails"),
}
