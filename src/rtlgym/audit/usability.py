"""The audit: can a problem's verdict be trusted as a reward?"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from rtlgym.audit.required_names import shown_words
from rtlgym.audit.trials import Audit, Auditor
from rtlgym.errors import InputError
from rtlgym.grading.grader import Grader
from rtlgym.problem import CheckKind, Problem
from rtlgym.progress import notice, progress


def audit_problems(
    problems: Sequence[Problem], grader: Grader, mutants: int, seeds: int, coverage: bool = False
) -> Iterator[Audit]:
    grader.prepare(problems)
    audits = grader.map(lambda problem: Auditor(problem, grader).run(mutants, seeds, coverage), problems)
    return progress(audits, len(problems), "Auditing")


def reasons(audits: Iterable[Audit]) -> str:
    """The problems that are not usable, counted by reason."""
    counts = Counter(audit.reason for audit in audits if not audit.usable)
    return ", ".join(f"{count} {reason}" for reason, count in counts.most_common())


def usable_for_training(problems: Sequence[Problem], grader: Grader, allow_untested: bool = False) -> list[Problem]:
    """The problems that pass the audit, with a notice about the rest. Mutants never decide that, so none are run.

    With `allow_untested`, the rest stay where they can, without their tests: their answers are only compiled.
    """
    kept, untested, left_out, could_stay = [], [], [], False
    for problem, audit in zip(problems, audit_problems(problems, grader, mutants=0, seeds=2), strict=True):
        plain = None if audit.usable else _without_test(problem)
        if audit.usable:
            kept.append(problem)
        elif plain and allow_untested:
            kept.append(plain)
            untested.append(audit)
        else:
            left_out.append(audit)
            could_stay |= plain is not None
    if untested:
        notice(f"{len(untested)} of {len(problems)} problems get the compile-only reward: {reasons(untested)}.")
    if left_out:
        first, why = left_out[0], reasons(left_out)
        example = f"For example, {first.id}: {first.findings[0].rstrip('.')}. `rtlgym audit` lists them all."
        example += " --allow-untested keeps problems without a sound test, and rewards compiling." * could_stay
        if not kept:
            raise InputError(f"none of the {len(problems)} problems is usable for training ({why}). {example}")
        notice(f"Leaving out {len(left_out)} of {len(problems)} problems that are not usable: {why}. {example}")
    return kept


def _without_test(problem: Problem) -> Problem | None:
    """None where nothing is asked, or where the answer is not a design that compiles by itself."""
    if problem.check is CheckKind.HARNESS or not problem.prompt.strip():
        return None
    top = problem.top if problem.top in shown_words(problem) else None
    return replace(problem, check=CheckKind.COMPILE_ONLY, top=top, hidden={}, pass_pattern=None, unsupported=None)
