"""The grader: one reply in, one verdict out, on a pool of threads that each drive sandboxed programs."""

import asyncio
import copy
import importlib.metadata
import os
import threading
import weakref
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from itertools import groupby, islice
from typing import Self, TypeVar

from rtlgym.errors import InputError
from rtlgym.grading.admission.design import Code
from rtlgym.grading.analysis import analyse as analysis
from rtlgym.grading.answer_queue import AnswerQueue
from rtlgym.grading.cache import VerdictCache
from rtlgym.grading.checks import check_of
from rtlgym.grading.checks.own_tests import tests_of
from rtlgym.grading.checks.trace.reference_run import reference_run
from rtlgym.grading.checks.trace.samples import Trace
from rtlgym.grading.checks.trace.vcd import vcd_of
from rtlgym.grading.context import GradingContext
from rtlgym.grading.judge import Judge, check_under
from rtlgym.grading.settings import GraderSettings
from rtlgym.problem import CheckKind, Problem
from rtlgym.tools.cores import usable_cores
from rtlgym.tools.install import cache_folder
from rtlgym.tools.programs import ICARUS, find
from rtlgym.tools.sandbox import choose_sandbox
from rtlgym.verdict import Verdict

A = TypeVar("A")
T = TypeVar("T")

_GROUP_SIZE = 16
_QUEUED_PER_JOB = 64
_QUEUED_ANSWERS = 2048
"""Enough to hold several answers to each problem of a file that is ordered by sample."""


class Grader:
    """Grades replies, `jobs` at a time. Safe to share between threads."""

    def __init__(
        self,
        jobs: int | None = None,
        cache: bool = True,
        sandbox: str = "auto",
        *,
        settings: GraderSettings | None = None,
    ) -> None:
        if jobs is not None and jobs < 1:
            raise InputError(f"jobs must be at least 1, not {jobs}")
        if sandbox == "auto":
            sandbox = os.environ.get("RTLGYM_SANDBOX") or sandbox
        self.jobs = jobs or usable_cores()
        self.settings = settings or GraderSettings()
        self.cache = VerdictCache(cache_folder() / "verdicts.sqlite") if cache else None
        context = GradingContext(choose_sandbox(sandbox), sandbox == "docker", self.cache)
        self.context = context.with_simulator(self.settings.simulator)
        self._versions = {"iverilog": find(ICARUS).version, "pyslang": importlib.metadata.version("pyslang")}
        self._versions |= {name: version for kind in CheckKind for name, version in check_of(kind).versions().items()}
        self._thread = threading.local()
        self._pool = ThreadPoolExecutor(self.jobs, "rtlgym-grader", setattr, (self._thread, "in_pool", True))
        self._queue = AnswerQueue(self._pool)
        self._close_context = weakref.finalize(self, self.context.close)
        self._owner: Grader | None = None
        """Keeps alive the grader that `with_settings` copied, whose end would close the context."""

    def with_settings(self, settings: GraderSettings) -> Self:
        """This grader with other settings. The pool and the cache are shared, and closing either grader closes both."""
        view = copy.copy(self)
        view.settings, view.context, view._owner = settings, self.context.with_simulator(settings.simulator), self
        return view

    def grade(self, problem: Problem, reply: str) -> Verdict:
        """Grade one reply, and wait for it."""
        if getattr(self._thread, "in_pool", False):
            return self._verdicts(problem, [reply], 0, True)[0]
        return self.enqueue(problem, [reply])[0].result()

    async def grade_async(self, problem: Problem, reply: str) -> Verdict:
        """Grade one reply without blocking the event loop."""
        return await asyncio.wrap_future(self.enqueue(problem, [reply])[0])

    def grade_many(self, answers: Iterable[tuple[Problem, str]]) -> Iterator[Verdict]:
        """Grade pairs of a problem and a reply in parallel, and yield their verdicts in order."""

        def futures() -> Iterator[Future[Verdict]]:
            for _, alike in groupby(answers, lambda answer: answer[0].digest):
                while group := list(islice(alike, _GROUP_SIZE)):
                    yield from self.enqueue(group[0][0], [reply for _, reply in group])

        return _in_order(futures(), max(_QUEUED_ANSWERS, _QUEUED_PER_JOB * self.jobs))

    def grade_files(self, problem: Problem, files: Mapping[str, str]) -> Verdict:
        """Grade a design that comes as files, by name, and wait for it."""
        return self.enqueue(problem, [files])[0].result()

    def enqueue(self, problem: Problem, answers: Sequence[Code]) -> list[Future[Verdict]]:
        """Start grading. Answers to one problem that wait at the same time share a simulation where they can."""
        is_grouped = check_under(self.settings, problem).judges_groups and self.context.simulator.four_state
        judge = partial(self._verdicts, problem, seed=0, analysed=True)
        return self._queue.add((problem.digest, self.settings), answers, judge, _GROUP_SIZE if is_grouped else 1)

    def waveform(self, problem: Problem, files: Mapping[str, str], verdict: Verdict) -> bytes | None:
        """The run behind the verdict of `grade_files` as VCD, where there is one."""
        if not verdict.compiled:
            return None
        if verdict.proof and verdict.mismatch:
            return vcd_of(verdict.mismatch.window, verdict.mismatch.start)

        def draw() -> bytes | None:
            first, *others = tests_of(problem, self.context)
            failed = (test for test in (first, *others) if not self.judge_files(test, files).passed)
            test = next(failed, first) if others else first
            check = check_under(self.settings, test)
            return check.waveform(test, check.admit(test, files, self.context), verdict, self.context)

        return self.submit(draw).result()

    def prepare(self, problems: Iterable[Problem]) -> None:
        """Install the tools that `problems` need, so that a missing one stops the work before it starts."""
        analysis.prepare(self.settings, self.context)
        self.context.simulator.folders()
        for problem in problems:
            if not problem.unsupported:
                check_under(self.settings, problem).prepare(problem, self.context)

    def versions(self) -> dict[str, str]:
        """The versions of the tools that decide verdicts."""
        return self._versions | self.context.simulator.versions() | analysis.versions(self.settings)

    def reference_trace(self, problem: Problem) -> Trace:
        return self._pool.submit(reference_run, problem, self.context).result().trace

    def submit(self, work: Callable[[], T]) -> Future[T]:
        """Run `work` on the pool. It may use `context`, `grade` and `judge_files`."""
        return self._pool.submit(work)

    def map(self, work: Callable[[A], T], items: Iterable[A]) -> Iterator[T]:
        """As `submit` for each item, with the results in order and in bounded memory."""
        return _in_order((self._pool.submit(work, item) for item in items), _QUEUED_PER_JOB * self.jobs)

    def judge_files(self, problem: Problem, files: Mapping[str, str], seed: int = 0) -> Verdict:
        """Grade whole target files on this thread, which must be one of the pool's, by the problem's test alone."""
        return self._verdicts(problem, [files], seed, False)[0]

    def judge_each(self, problem: Problem, designs: Sequence[Mapping[str, str]]) -> list[Verdict]:
        """As `judge_files` for each of `designs`, which may share a simulation."""
        groups = (designs[start : start + _GROUP_SIZE] for start in range(0, len(designs), _GROUP_SIZE))
        return [verdict for group in groups for verdict in self._verdicts(problem, group, 0, False)]

    def close(self) -> None:
        self._queue.cancel()
        self._pool.shutdown(cancel_futures=True)
        self._close_context()
        if self.cache:
            self.cache.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _verdicts(self, problem: Problem, answers: Sequence[Code], seed: int, analysed: bool) -> list[Verdict]:
        versions = self.versions() if self.cache else {}
        return Judge(self.settings, self.context, versions, seed, analysed).verdicts(problem, answers)


def _in_order(futures: Iterator[Future[T]], most_ahead: int) -> Iterator[T]:
    """The results of `futures`, which are made as they are needed, so that memory is bounded."""
    pending: deque[Future[T]] = deque()
    try:
        for future in futures:
            pending.append(future)
            while pending and (pending[0].done() or len(pending) > most_ahead):
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        for future in pending:
            future.cancel()
