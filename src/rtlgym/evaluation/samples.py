"""Playing the samples of an evaluation. Each has a number, so that a resumed run plays only those that are missing."""

import queue
import threading
from collections.abc import Collection, Iterator, Sequence

from rtlgym.episode import Episode, StopReason, Turn
from rtlgym.episodes.dialogue import Task
from rtlgym.episodes.rollout import roll_out
from rtlgym.episodes.settings import EpisodeSettings
from rtlgym.grading.grader import Grader
from rtlgym.policies.policy import NoReply, Policy, RemotePolicy, Sampling
from rtlgym.problem import Problem
from rtlgym.progress import notice
from rtlgym.verdict import Verdict

_BATCH = 64
_FAILURES_IN_A_ROW = 16


def sample_episodes(
    problems: Sequence[Problem],
    policy: Policy,
    grader: Grader,
    sampling: Sampling,
    episode_settings: EpisodeSettings,
    done: Collection[int] = (),
) -> Iterator[tuple[int, Episode]]:
    """An episode for each entry of `problems` whose index is not in `done`, with that index."""
    if isinstance(policy, RemotePolicy):
        return _one_by_one(problems, policy, grader, sampling, episode_settings, done)
    return _in_batches(problems, policy, grader, sampling, episode_settings, done)


def episode_of_answer(problem: Problem, reply: str, verdict: Verdict) -> Episode:
    """The episode of a reply that was written elsewhere."""
    return Episode(problem.id, (Turn("assistant", reply),), (verdict,), StopReason.FINISHED)


def _roll_out(
    batch: Sequence[Problem], policy: Policy, grader: Grader, sampling: Sampling, episode_settings: EpisodeSettings
) -> list[Episode]:
    played = iter(roll_out([Task(p) for p in batch if not p.unsupported], policy, grader, sampling, episode_settings))
    return [episode_of_answer(p, "", grader.grade(p, "")) if p.unsupported else next(played) for p in batch]


def _in_batches(
    problems: Sequence[Problem],
    policy: Policy,
    grader: Grader,
    sampling: Sampling,
    episode_settings: EpisodeSettings,
    done: Collection[int],
) -> Iterator[tuple[int, Episode]]:
    """A batch that is partly done is played whole, so that it draws what an unbroken run would."""
    for start in range(0, len(problems), _BATCH):
        batch = problems[start : start + _BATCH]
        if any(index not in done for index in range(start, start + len(batch))):
            episodes = enumerate(_roll_out(batch, policy, grader, sampling.for_part(start), episode_settings), start)
            yield from (pair for pair in episodes if pair[0] not in done)


def _one_by_one(
    problems: Sequence[Problem],
    policy: RemotePolicy,
    grader: Grader,
    sampling: Sampling,
    episode_settings: EpisodeSettings,
    done: Collection[int],
) -> Iterator[tuple[int, Episode]]:
    """In the order that they finish, so that a slow request holds back no other. One that fails is left out."""
    waiting = (index for index in range(len(problems)) if index not in done)
    results: queue.SimpleQueue[tuple[int, Episode | Exception]] = queue.SimpleQueue()

    def work(index: int) -> None:
        try:
            results.put(
                (index, _roll_out([problems[index]], policy, grader, sampling.for_part(index), episode_settings)[0])
            )
        except Exception as error:
            results.put((index, error))

    running = failures = 0
    fatal: Exception | None = None
    causes: set[str] = set()
    while True:
        while running < policy.concurrency and failures < _FAILURES_IN_A_ROW and not fatal:
            if (index := next(waiting, None)) is None:
                break
            # Not a pool: Ctrl-C would have to wait for its stalled requests.
            threading.Thread(target=work, args=(index,), daemon=True).start()
            running += 1
        if not running:
            break
        index, result = results.get()
        running -= 1
        if isinstance(result, Episode):
            failures = 0
            yield index, result
        elif isinstance(result, NoReply):
            failures += not result.refused
            if str(result) not in causes and len(causes) < 5:
                causes.add(str(result))
                notice(f"No reply to {problems[index].id}: {result}")
        else:
            fatal = result
    if fatal:
        raise fatal
