"""The answers that the server has taken on, and its counts for Prometheus."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from fastapi import HTTPException
from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

from rtlgym.grading.grader import Grader
from rtlgym.integrations.problem_finder import ProblemFinder
from rtlgym.problem import Problem
from rtlgym.rewards import Reward
from rtlgym.verdict import Status, Verdict

RETRY_SOON = {"Retry-After": "1"}
_SECONDS = (0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30, 100, 300)


@dataclass(frozen=True)
class Graded:
    id: str
    verdict: Verdict
    reward: float | None

    def to_dict(self) -> dict[str, Any]:
        """A line of `grade --json`."""
        return {"id": self.id, "reward": self.reward, **self.verdict.to_dict()}


class GradingQueue:
    """For use from one event loop."""

    def __init__(self, find: ProblemFinder, grader: Grader, reward: Reward, capacity: int) -> None:
        self._find, self._grader, self._reward, self.capacity = find, grader, reward, capacity
        self.length = 0
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        Gauge("rtlgym_queued_answers", "Answers waiting or being graded.", registry=registry).set_function(
            lambda: self.length
        )
        self._verdicts = Counter("rtlgym_verdicts", "Answers graded.", ["status"], registry=registry)
        self._seconds = Histogram("rtlgym_verdict_seconds", "Time to a verdict.", buckets=_SECONDS, registry=registry)
        for status in Status:
            self._verdicts.labels(status)

    def problem(self, id: str) -> Problem:
        if (problem := self._find(id)) is None:
            raise HTTPException(422, f"no problem has the id {id[:200]!r}")
        return problem

    async def grade(self, answers: Sequence[tuple[str, str]]) -> list[Graded]:
        """Pairs of an id and a reply. All are taken on, or none."""
        if len(answers) > self.capacity:
            raise HTTPException(413, f"the request has {len(answers):,} answers; the limit is {self.capacity:,}")
        if self.length + len(answers) > self.capacity:
            raise HTTPException(503, f"the queue of {self.capacity:,} answers is full", RETRY_SOON)
        problems = [self.problem(id) for id, _ in answers]
        self.length += len(answers)
        return await asyncio.gather(*map(self._grade, problems, (reply for _, reply in answers)))

    async def _grade(self, problem: Problem, reply: str) -> Graded:
        try:
            with self._seconds.time():
                verdict = await self._grader.grade_async(problem, reply)
        finally:
            self.length -= 1
        self._verdicts.labels(verdict.status).inc()
        return Graded(problem.id, verdict, self._reward(verdict))
