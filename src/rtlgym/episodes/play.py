"""Playing a batch of episodes in step: the policy answers all that are open, and the grader reacts as replies come."""

from collections.abc import Sequence
from concurrent.futures import Future

from rtlgym.episode import Episode
from rtlgym.episodes.dialogue import Dialogue, Task
from rtlgym.episodes.rules import Rules
from rtlgym.grading.grader import Grader
from rtlgym.policies.policy import Eager, Policy, Reply, Sampling
from rtlgym.problem import Problem

ONE_TURN = Rules()


def check_prompts(problems: Sequence[Problem], policy: Policy, max_tokens: int, rules: Rules = ONE_TURN) -> None:
    """Refuse, before any work, the problems whose prompts the policy cannot take whole."""
    openings = {p.id: Dialogue(Task(p), rules).conversation for p in problems if not p.unsupported}
    policy.check_room(openings, max_tokens)


def play(
    tasks: Sequence[Task], policy: Policy, grader: Grader, sampling: Sampling, rules: Rules = ONE_TURN
) -> list[Episode]:
    """One episode for each entry of `tasks`. Repeat a task to get a group."""
    dialogues = [Dialogue(task, rules) for task in tasks]
    while waiting := [dialogue for dialogue in dialogues if not dialogue.done]:
        _take_turn(waiting, policy, grader, sampling)
        sampling = sampling.for_part(-1)
    return [dialogue.episode() for dialogue in dialogues]


def _take_turn(dialogues: Sequence[Dialogue], policy: Policy, grader: Grader, sampling: Sampling) -> None:
    reactions: list[Future[None]] = []

    def take(index: int, reply: Reply) -> None:
        reactions.append(grader.submit(lambda: dialogues[index].react(reply, grader)))

    conversations = [dialogue.conversation for dialogue in dialogues]
    if isinstance(policy, Eager):
        policy.reply_each(conversations, sampling, take)
    else:
        for index, reply in enumerate(policy.reply(conversations, sampling)):
            take(index, reply)
    for reaction in reactions:
        reaction.result()
