"""The grader of code that another trainer calls, which has nobody to hand it one."""

import os
import threading
from functools import cache

from rtlgym.grading.grader import Grader
from rtlgym.grading.settings import GraderSettings
from rtlgym.rewards import Reward

_lock = threading.Lock()


def shared_grader(reward: Reward, settings: GraderSettings | None = None) -> Grader:
    """A grader that finds all that `reward` weighs. Each process has its own: a forked child has no pool."""
    with _lock:
        return _grader_of(os.getpid(), (settings or GraderSettings()).for_reward(reward))


@cache
def _grader_of(process: int, settings: GraderSettings) -> Grader:
    return Grader(settings=settings)
