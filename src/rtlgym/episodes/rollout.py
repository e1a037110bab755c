"""Playing a batch of episodes in step: the policy answers all that are open, and the grader reacts as replies come."""

from collections.abc import Sequence
from concurrent.futures import Future
from typing import Any

from rtlgym.episode import Episode
from rtlgym.episodes.dialogue import Dialogue, Task
from rtlgym.episodes.settings import ONE_TURN, EpisodeSettings
from rtlgym.grading.grader import Grader
from rtlgym.policies.policy import Policy, Reply, Sampling, StreamingPolicy
from rtlgym.problem import Problem


def check_prompts(
    problems: Sequence[Problem], policy: Policy, max_tokens: int, episode_settings: EpisodeSettings = ONE_TURN
) -> None:
    """Refuse, before any work, the problems whose prompts the policy cannot take whole."""
    openings = {p.id: Dialogue(Task(p), episode_settings).conversation for p in problems if not p.unsupported}
    policy.check_fit(openings, max_tokens)


def roll_out(
    tasks: Sequence[Task],
    policy: Policy,
    grader: Grader,
    sampling: Sampling,
    episode_settings: EpisodeSettings = ONE_TURN,
) -> list[Episode]:
    """One episode for each entry of `tasks`. Repeat a task to get a group."""
    dialogues = [Dialogue(task, episode_settings) for task in tasks]
    while waiting := [dialogue for dialogue in dialogues if not dialogue.done]:
        _take_turn(waiting, policy, grader, sampling)
        sampling = sampling.for_part(-1)
    return [dialogue.episode() for dialogue in dialogues]


def _take_turn(dialogues: Sequence[Dialogue], policy: Policy, grader: Grader, sampling: Sampling) -> None:
    reactions: list[tuple[Dialogue, Reply, Future[Any]]] = []

    def take(index: int, reply: Reply) -> None:
        reactions.append((dialogues[index], reply, dialogues[index].start_reacting(reply, grader)))

    conversations = [dialogue.conversation for dialogue in dialogues]
    if isinstance(policy, StreamingPolicy):
        policy.reply_each(conversations, sampling, take)
    else:
        for index, reply in enumerate(policy.reply(conversations, sampling)):
            take(index, reply)
    for dialogue, reply, started in reactions:
        dialogue.finish_reacting(reply, grader, started.result())
