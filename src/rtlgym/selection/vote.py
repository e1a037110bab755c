"""The choice: an answer from the largest group of those that behave alike. Agreement is evidence, and no proof."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from rtlgym.grading.checks.trace.samples import agree
from rtlgym.grading.context import GradingContext
from rtlgym.grading.simulators.compilation import compile_alone
from rtlgym.problem import Problem
from rtlgym.selection.answers import Answer, admit_answers
from rtlgym.selection.behaviour import Behaviour, behaviours, can_run

_FULL_OF_X = 0.5
"""An answer has no vote if it knows no more than this share of what the best-known answer does."""


@dataclass(frozen=True)
class Group:
    """An answer, and those that behave as it does wherever their own outputs are not x."""

    answer: Answer
    samples: frozenset[int]
    behaviour: Behaviour | None = None
    """None where the ports allow no made inputs. The group is then of answers with the same text."""
    rank: tuple[float, ...] = ()


@dataclass(frozen=True)
class Selection:
    groups: tuple[Group, ...]
    """The best first. None of them holds the answer of another."""

    @property
    def sample(self) -> int:
        """The chosen answer's index. If none is usable, it is the first."""
        return self.groups[0].answer.sample if self.groups else 0

    @property
    def agreeing(self) -> int:
        """The size of its group, or 0 if no answer is usable."""
        return len(self.groups[0].samples) if self.groups else 0


def select(problem: Problem, replies: Sequence[str], context: GradingContext) -> Selection:
    """Only what a model is shown of `problem` is read. This runs on one of the grader's threads."""
    answers = admit_answers(problem, replies, context)
    # A prompt can be misread, or quote a header that is the bug to fix. So if none fits, all take part.
    groups = _groups([answer for answer in answers if not answer.faults], context)
    groups = groups or _groups([answer for answer in answers if answer.faults], context)
    apart: list[Group] = []
    for group in sorted(groups, key=lambda group: (group.rank, -group.answer.sample), reverse=True):
        if not any(group.answer.sample in better.samples for better in apart):
            apart.append(group)
    return Selection(tuple(apart))


def _groups(answers: Sequence[Answer], context: GradingContext) -> list[Group]:
    groups, ran = list[Group](), list[list[Behaviour]]()
    for ports in dict.fromkeys(answer.ports for answer in answers):
        fitting = [answer for answer in answers if answer.ports == ports]
        if can_run(ports):
            ran.append(behaviours(fitting, context))
        else:
            groups += _by_text(fitting, context)
    best_known = max((one.known_share for alike in ran for one in alike), default=0)
    for alike in ran:
        voters = [one for one in alike if one.known_share > _FULL_OF_X * best_known]
        groups += [_by_behaviour(one, voters) for one in alike]
    return groups


def _by_behaviour(chosen: Behaviour, voters: Sequence[Behaviour]) -> Group:
    """Of groups of one size, the one wins that is nearest to all the other answers."""
    voters = [voter for voter in voters if voter.trace.size == chosen.trace.size]
    samples = {answer.sample for voter in voters if agree(voter.text, chosen.text) for answer in voter.answers}
    bits = int.from_bytes(chosen.text)
    distance = sum(len(voter.answers) * (bits ^ int.from_bytes(voter.text)).bit_count() for voter in voters)
    rank = (chosen.answers[0].sample in samples, len(samples), len(voters), -distance)
    return Group(chosen.answers[0], frozenset(samples or {chosen.answers[0].sample}), chosen, rank)


def _by_text(answers: Sequence[Answer], context: GradingContext) -> Iterator[Group]:
    alike: dict[str, list[Answer]] = {}
    for answer in answers:
        alike.setdefault("".join(answer.design.text.split()), []).append(answer)
    for same in alike.values():
        if not compile_alone(same[0].problem, same[0].design, context):
            yield Group(same[0], frozenset(answer.sample for answer in same), rank=(True, len(same)))
