"""A user's request for a design: sample, repair from the tools' messages, and select."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from rtlgym.episode import StopReason, Turn
from rtlgym.episodes.prompts import prompt_turns, repair_request
from rtlgym.episodes.settings import EpisodeSettings
from rtlgym.errors import InputError, SetupError
from rtlgym.grading.admission.scope import admission_scope
from rtlgym.grading.checks import check_of
from rtlgym.grading.context import BrokenProblem
from rtlgym.grading.grader import Grader
from rtlgym.policies.asking import ask_each
from rtlgym.policies.policy import Conversation, NoReply, Policy, Reply, Sampling
from rtlgym.problem import Problem
from rtlgym.progress import notice
from rtlgym.selection.answers import admit_answers
from rtlgym.selection.design_file import design_file
from rtlgym.selection.disagreement import Step, disagreement
from rtlgym.selection.vote import Selection, select
from rtlgym.verdict import Status, Verdict


@dataclass(frozen=True)
class Attempt:
    reply: str
    verdict: Verdict
    port_faults: tuple[str, ...]
    lint_errors: tuple[str, ...]
    repairs: int

    @property
    def works(self) -> bool:
        """It compiles, and passes the user's testbench if there is one."""
        return self.verdict.status in (Status.PASSED, Status.UNTESTED)

    @property
    def merit(self) -> tuple[bool, ...]:
        return self.verdict.compiled, self.works, not self.port_faults, not self.lint_errors


@dataclass(frozen=True)
class Outcome:
    attempts: tuple[Attempt, ...]
    """The best of each sample."""
    chosen: Attempt
    selection: Selection
    design: str | None = None
    """None if no sample compiles."""
    difference: Sequence[Step] = ()
    """An input on which the two largest groups disagree."""


def check_request(problem: Problem, grader: Grader) -> None:
    """Refuse an unreadable testbench before a model is loaded."""
    grader.prepare([problem])
    try:
        grader.submit(lambda: check_of(problem.check).required_names(problem, grader.context)).result()
    except BrokenProblem as error:
        raise InputError(f"--testbench: {error}") from error


def request_design(
    problem: Problem, policy: Policy, grader: Grader, samples: int, sampling: Sampling, settings: EpisodeSettings
) -> Outcome:
    opening = prompt_turns(problem, settings)
    policy.check_fit({"the specification": opening}, sampling.max_tokens)
    conversations, best = dict.fromkeys(range(samples), opening), dict[int, Attempt]()
    for repairs in range(settings.max_turns):
        notice(f"{'Repairing' if repairs else 'Sampling'} {len(conversations)} of {samples}.")
        replies = _replies(policy, conversations, sampling.for_part(repairs), required=not repairs)
        work = [(problem, reply.text, repairs, grader) for reply in replies.values()]
        asked, conversations = conversations, {}
        for (sample, reply), attempt in zip(replies.items(), grader.map(lambda a: _examine(*a), work), strict=True):
            if sample not in best or attempt.merit >= best[sample].merit:
                best[sample] = attempt
            if not all(attempt.merit):
                complaint = _complaint(problem, attempt, reply.stop_reason is StopReason.MAX_TOKENS)
                conversations[sample] = (*asked[sample], Turn("assistant", reply.text), Turn("user", complaint))
        if not conversations:
            break
    return grader.submit(lambda: _choose(problem, tuple(best.values()), grader)).result()


def _replies(policy: Policy, asked: dict[int, Conversation], sampling: Sampling, required: bool) -> dict[int, Reply]:
    """By sample. One that a server does not answer, or whose conversation no longer fits, is left out."""
    replies = ask_each(policy, asked, sampling)
    pairs = zip(asked, replies, strict=True)
    given = {s: r for s, r in pairs if isinstance(r, Reply) and r.stop_reason is not StopReason.CONTEXT_FULL}
    cause = next((str(reply) for reply in replies if isinstance(reply, NoReply)), "the model's context is full")
    if required and not given:
        raise SetupError(f"the model gave no reply: {cause}")
    if len(given) < len(asked):
        notice(f"No reply to {len(asked) - len(given)} of {len(asked)}: {cause}")
    return given


def _examine(problem: Problem, reply: str, repairs: int, grader: Grader) -> Attempt:
    verdict = grader.grade(problem, reply)
    if not verdict.judged:
        raise InputError(verdict.feedback)
    # A design that passes the user's testbench has the ports that the user wants.
    answers = admit_answers(problem, [reply], grader.context) if verdict.status is Status.UNTESTED else []
    flaws = verdict.structure.flaws if verdict.structure else ()
    wants_latch = re.search(r"(?<!no )(?<!without )(?<!avoid )\blatch", problem.prompt, re.IGNORECASE)
    errors = [flaw.message for flaw in flaws if not flaw.is_warning and not (flaw.kind == "latch" and wants_latch)]
    return Attempt(reply, verdict, answers[0].faults if answers else (), tuple(errors), repairs)


def _complaint(problem: Problem, attempt: Attempt, cut_off: bool) -> str:
    said = [] if attempt.works else [attempt.verdict.feedback]
    said += [f"The ports are wrong: {'; '.join(attempt.port_faults[:5])}."] * bool(attempt.port_faults)
    said += [f"Lint error: {message}" for message in attempt.lint_errors[:5]]
    return repair_request(problem, replace(attempt.verdict, feedback="\n".join(said)), cut_off)


def _choose(problem: Problem, attempts: tuple[Attempt, ...], grader: Grader) -> Outcome:
    """A lint error takes no vote away. In a group the first answer is chosen, so the cleanest come first."""
    ranked = sorted(attempts, key=lambda attempt: attempt.merit, reverse=True)
    if not ranked[0].verdict.compiled:
        return Outcome(attempts, ranked[0], Selection(()))
    context = grader.context
    ranked = [attempt for attempt in ranked if attempt.merit[:2] == ranked[0].merit[:2]]
    selection = select(problem, [attempt.reply for attempt in ranked], context)
    chosen, groups = ranked[selection.sample], selection.groups
    design = context.parse(design_file, chosen.reply, context.parse(admission_scope, problem))
    difference = disagreement(groups[0], groups[1], context) if len(groups) > 1 else []
    return Outcome(attempts, chosen, selection, design, difference)
