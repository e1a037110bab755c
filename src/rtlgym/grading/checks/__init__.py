"""The checks, behind one protocol. To add one, add a folder whose `check.py` defines `CHECK`, and a `CheckKind`.

The sandboxed parser imports modules from these folders, so this file imports nothing heavy.
"""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

if TYPE_CHECKING:
    from rtlgym.grading.admission.design import Code, Submission
    from rtlgym.grading.context import GradingContext
    from rtlgym.problem import CheckKind, Problem
    from rtlgym.verdict import Verdict

S = TypeVar("S", bound="Submission")


class Check(Protocol[S]):
    """One way to judge a reply, which need not be a design. Any method may raise `BrokenProblem`."""

    judges_groups: bool = False
    """Several submissions cost less if one thread judges them in turn, in a context `with_group`."""

    def admit(self, problem: Problem, code: Code, context: GradingContext) -> S:
        """The files in a reply that may be run, or a refusal. Equal files must get equal verdicts."""

    def judge(self, problem: Problem, submission: S, context: GradingContext, seed: int = 0) -> Verdict:
        """The verdict on a submission that was not refused. `seed` varies whatever in the test is random."""

    def required_names(self, problem: Problem, context: GradingContext) -> set[str]:
        """The modules, ports and parameters that the test needs by name, and that the prompt must therefore give."""

    def prepare(self, problem: Problem, context: GradingContext) -> None:
        """Install the tools that this problem needs."""
        return

    def versions(self) -> dict[str, str]:
        """Of the tools that only this check runs."""
        return {}

    def waveform(self, problem: Problem, submission: S, verdict: Verdict, context: GradingContext) -> bytes | None:
        """The run behind `verdict` as VCD, or None if there is none."""
        return None


def check_of(kind: CheckKind) -> Check[Any]:
    check: Check[Any] = import_module(f"{__name__}.{kind.name.lower()}.check").CHECK
    return check
