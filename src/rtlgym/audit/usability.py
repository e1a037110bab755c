"""Auditing a set of problems, and keeping those that can be trained on."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from pydantic import TypeAdapter

from rtlgym.audit import SEEDS
from rtlgym.audit.findings import FIRST_RELEASE_CAUSES, Audit
from rtlgym.audit.required_names import shown_words
from rtlgym.audit.trials import Auditor
from rtlgym.errors import InputError
from rtlgym.grading.grader import Grader
from rtlgym.problem import CheckKind, Problem
from rtlgym.progress import notice, progress

_AUDIT = TypeAdapter(Audit)


def audit_problems(
    problems: Sequence[Problem], grader: Grader, mutants: int, seeds: int = SEEDS, coverage: bool = False
) -> Iterator[Audit]:
    grader.prepare(problems)

    def audit(problem: Problem) -> Audit:
        run = partial(Auditor(problem, grader).run, mutants, seeds, coverage)
        if grader.cache is None:
            return run()
        facts = ["audit", problem.digest, problem.is_optimisation, mutants, seeds, coverage]
        facts += [grader.context.docker, grader.settings.simulator, grader.settings.protocol, grader.versions()]
        return replace(grader.cache.get_record(facts, run, _AUDIT, _is_lasting), id=problem.id)

    return progress(grader.map(audit, problems), len(problems), "Auditing")


def _is_lasting(audit: Audit) -> bool:
    """An error may be the machine's or the moment's, and a reference that does not run may have met a cap."""
    return not audit.causes.keys() & {"error", "needs-testbench"}


def reasons(audits: Iterable[Audit]) -> str:
    """The problems that are not usable, counted by reason."""
    counts = Counter(audit.reason for audit in audits if not audit.usable)
    return ", ".join(f"{count} {reason}" for reason, count in counts.most_common())


def usable_for_training(
    problems: Sequence[Problem], grader: Grader, allow_untested: bool = False, first_release: bool = False
) -> list[Problem]:
    """The problems that pass the audit, with a notice about the rest. Mutants never decide that, so none are run.

    With `allow_untested`, the rest stay where they can, without their tests: their answers are only compiled.
    With `first_release`, only the causes of release 0.1 count.
    """
    kept, untested, left_out, could_stay = [], [], [], False
    for problem, audit in zip(problems, audit_problems(problems, grader, mutants=0), strict=True):
        if first_release:
            audit.causes = {cause: detail for cause, detail in audit.causes.items() if cause in FIRST_RELEASE_CAUSES}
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
        finding = f"{first.main_cause}: {first.causes[str(first.main_cause)].rstrip('.')}"
        example = f"For example, {first.id}: {finding}. `rtlgym audit` lists them all."
        example += " --allow-untested keeps problems without a sound test, and rewards compiling." * could_stay
        if not kept:
            raise InputError(f"none of the {len(problems)} problems is usable for training ({why}). {example}")
        notice(f"Leaving out {len(left_out)} of {len(problems)} problems that are not usable: {why}. {example}")
    return kept


def _without_test(problem: Problem) -> Problem | None:
    """None where nothing is asked, or where the answer is not a design that compiles by itself."""
    if (
        problem.check not in (CheckKind.TRACE, CheckKind.TESTBENCH, CheckKind.COMPILE_ONLY)
        or not problem.prompt.strip()
    ):
        return None
    top = problem.top if problem.top in shown_words(problem) else None
    return replace(
        problem, check=CheckKind.COMPILE_ONLY, top=top, hidden={}, pass_pattern=None, unsupported=None, module_test=None
    )
