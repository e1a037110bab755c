"""Answers that wait for a thread. Those to one problem that wait at the same time are taken together.

Nothing is held back for company: a thread that is free takes whatever is there.
"""

import threading
from collections import deque
from collections.abc import Callable, Hashable, Sequence
from concurrent.futures import Executor, Future
from math import ceil

from rtlgym.grading.admission.design import Code
from rtlgym.verdict import Verdict

JudgeAll = Callable[[Sequence[Code]], Sequence[Verdict]]


class AnswerQueue:
    def __init__(self, pool: Executor) -> None:
        self._pool = pool
        self._lock = threading.Lock()
        self._waiting: dict[Hashable, deque[tuple[Code, Future[Verdict]]]] = {}

    def add(self, key: Hashable, answers: Sequence[Code], judge: JudgeAll, most: int) -> list[Future[Verdict]]:
        """Queue `answers`. `judge` gets up to `most` at once, and must suit all that have this `key`."""
        futures = [Future[Verdict]() for _ in answers]
        with self._lock:
            waiting = self._waiting.setdefault(key, deque())
            turns_before = ceil(len(waiting) / most)
            waiting.extend(zip(answers, futures, strict=True))
            # A spare turn would stay in the pool's queue, and later split a group that is still gathering.
            new_turns = ceil(len(waiting) / most) - turns_before
        for _ in range(new_turns):
            self._pool.submit(self._take, key, judge, most)
        return futures

    def cancel(self) -> None:
        with self._lock:
            waiting, self._waiting = self._waiting, {}
        for answers in waiting.values():
            for _, future in answers:
                future.cancel()

    def _take(self, key: Hashable, judge: JudgeAll, most: int) -> None:
        with self._lock:
            waiting = self._waiting.get(key, deque())
            taken = [waiting.popleft() for _ in range(min(most, len(waiting)))]
            if not waiting:
                self._waiting.pop(key, None)
        taken = [(answer, future) for answer, future in taken if future.set_running_or_notify_cancel()]
        try:
            verdicts = judge([answer for answer, _ in taken]) if taken else ()
        except BaseException as error:
            for _, future in taken:
                future.set_exception(error)
            return
        for (_, future), verdict in zip(taken, verdicts, strict=True):
            future.set_result(verdict)
