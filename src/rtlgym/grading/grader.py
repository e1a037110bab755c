"""The grader: one reply in, one verdict out, on a pool of threads that each drive sandboxed programs."""

import asyncio
import copy
import importlib.metadata
import os
import threading
import weakref
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import astuple, replace
from functools import partial
from typing import Any, Self, TypeVar

from rtlgym.errors import InputError, SetupError
from rtlgym.grading.admission.design import Code, Design, Submission
from rtlgym.grading.analysis import analyse as analysis
from rtlgym.grading.cache import VerdictCache
from rtlgym.grading.checks import Check, check_of
from rtlgym.grading.checks.design_check import design_check
from rtlgym.grading.checks.official.check import CHECK as OFFICIAL
from rtlgym.grading.checks.own_tests import tests_of
from rtlgym.grading.checks.trace.reference_run import reference_run
from rtlgym.grading.checks.trace.samples import Trace
from rtlgym.grading.checks.trace.vcd import vcd_of
from rtlgym.grading.context import BrokenProblem, GradingContext
from rtlgym.grading.settings import GraderSettings, Protocol
from rtlgym.problem import CheckKind, Problem
from rtlgym.tools.cores import usable_cores
from rtlgym.tools.install import cache_folder
from rtlgym.tools.programs import ICARUS, find
from rtlgym.tools.sandbox import choose_sandbox
from rtlgym.verdict import Stage, Status, Verdict

A = TypeVar("A")
T = TypeVar("T")
Answer = tuple[Problem, str]

MAX_REPLY_CHARS = 1_000_000
_QUEUED_PER_JOB = 64


def _judged(check: Check[Any], problem: Problem, submission: Submission, context: GradingContext, seed: int) -> Verdict:
    verdict = check.judge(problem, submission, context, seed)
    return replace(verdict, simulator=verdict.simulator or context.simulator.name)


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
        self.context = GradingContext(choose_sandbox(sandbox), docker=sandbox == "docker").with_simulator(
            self.settings.simulator
        )
        self._versions = {"iverilog": find(ICARUS).version, "pyslang": importlib.metadata.version("pyslang")}
        self._versions |= {name: version for kind in CheckKind for name, version in check_of(kind).versions().items()}
        self.cache = VerdictCache(cache_folder() / "verdicts.sqlite") if cache else None
        self._thread = threading.local()
        self._pool = ThreadPoolExecutor(self.jobs, "rtlgym-grader", setattr, (self._thread, "in_pool", True))
        self._close_context = weakref.finalize(self, self.context.close)
        self._owner: Grader | None = None

    def with_settings(self, settings: GraderSettings) -> Self:
        """This grader with other settings. The pool and the cache are shared, and closing either grader closes both."""
        view = copy.copy(self)
        view.settings, view.context, view._owner = settings, self.context.with_simulator(settings.simulator), self
        return view

    def grade(self, problem: Problem, reply: str) -> Verdict:
        """Grade one reply, and wait for it."""
        if getattr(self._thread, "in_pool", False):
            return self._grade(problem, reply)
        return self._pool.submit(self._grade, problem, reply).result()

    async def grade_async(self, problem: Problem, reply: str) -> Verdict:
        """Grade one reply without blocking the event loop."""
        return await asyncio.wrap_future(self._pool.submit(self._grade, problem, reply))

    def grade_many(self, answers: Iterable[tuple[Problem, str]]) -> Iterator[Verdict]:
        """Grade pairs of a problem and a reply in parallel, and yield their verdicts in order."""
        early: dict[int, Verdict] = {}
        due = 0
        for index, verdict in self.map(lambda item: (item[0], self._grade(*item[1])), self._firsts_first(answers)):
            early[index] = verdict
            while due in early:
                yield early.pop(due)
                due += 1

    def grade_files(self, problem: Problem, files: Mapping[str, str]) -> Verdict:
        """Grade a design that comes as files, by name, and wait for it."""
        return self._pool.submit(self._grade, problem, files).result()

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
            check = self._check(test)
            return check.waveform(test, check.admit(test, files, self.context), verdict, self.context)

        return self.submit(draw).result()

    def prepare(self, problems: Iterable[Problem]) -> None:
        """Install the tools that `problems` need, so that a missing one stops the work before it starts."""
        analysis.prepare(self.settings, self.context)
        self.context.simulator.folders()
        for problem in problems:
            if not problem.unsupported:
                self._check(problem).prepare(problem, self.context)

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
        pending: deque[Future[T]] = deque()
        try:
            for item in items:
                pending.append(self._pool.submit(work, item))
                while pending and (pending[0].done() or len(pending) > _QUEUED_PER_JOB * self.jobs):
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        finally:
            for future in pending:
                future.cancel()

    def judge_files(self, problem: Problem, files: Mapping[str, str], seed: int = 0) -> Verdict:
        """Grade whole target files on this thread, which must be one of the pool's, by the problem's test alone."""
        return self._verdict(problem, files, seed, analysed=False)

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)
        self._close_context()
        if self.cache:
            self.cache.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _check(self, problem: Problem) -> Check[Any]:
        return OFFICIAL if self.settings.protocol == Protocol.OFFICIAL else check_of(problem.check)

    def _firsts_first(self, answers: Iterable[Answer]) -> Iterator[tuple[int, Answer]]:
        """A problem's first answer runs its reference, and the next ones would only wait. They are held back."""
        held: deque[tuple[int, Answer]] = deque()
        previous = None
        for index, answer in enumerate(answers):
            if answer[0].digest == previous:
                held.append((index, answer))
            else:
                yield index, answer
            previous = answer[0].digest
            if held and index - held[0][0] >= _QUEUED_PER_JOB * (self.jobs - 1):
                yield held.popleft()
        yield from held

    def _grade(self, problem: Problem, code: Code) -> Verdict:
        return self._verdict(problem, code, 0, analysed=True)

    def _verdict(self, problem: Problem, code: Code, seed: int, analysed: bool) -> Verdict:
        if problem.unsupported:
            return Verdict(Status.UNSUPPORTED, Stage.EXTRACT, problem.unsupported)
        if isinstance(code, str) and len(code) > MAX_REPLY_CHARS:
            feedback = f"The reply has {len(code):,} characters; the limit is {MAX_REPLY_CHARS:,}."
            return Verdict(Status.RESOURCE_LIMIT, Stage.EXTRACT, feedback)
        first = None
        for test in tests_of(problem, self.context):
            attempt = partial(self._attempt, test, code, seed, analysed and first is None)
            if (verdict := attempt()).status is Status.ERROR:
                verdict = attempt()
            if not verdict.passed:
                return verdict
            first = first or verdict
        assert first
        return first

    def _attempt(self, problem: Problem, code: Code, seed: int, analysed: bool) -> Verdict:
        check, context = self._check(problem), self.context
        try:
            submission = check.admit(problem, code, context)
            facts = [problem.digest, submission.files, seed, context.docker, context.simulator.name]
            facts += [self.settings.protocol]
            verdict = submission.refusal or self._cached(
                facts, partial(_judged, check, problem, submission, context, seed)
            )
            if analysed and isinstance(submission, Design) and analysis.applies(self.settings, verdict):
                view = submission
                if self.settings.quality:
                    view = design_check(problem).admit_for_synthesis(problem, code, context)
                facts += [astuple(self.settings), view.files]
                analyse = partial(analysis.analyse, problem, submission, view, verdict, self.settings, context)
                verdict = self._cached(facts, analyse)
        except BrokenProblem as error:
            return Verdict(Status.ERROR, Stage.EXTRACT, f"The problem cannot be graded: {error}")
        except (SetupError, OSError) as error:
            return Verdict(Status.ERROR, Stage.EXTRACT, f"The grader could not run: {error}")
        return replace(verdict, well_formed=submission.well_formed)

    def _cached(self, facts: list[object], judge: Callable[[], Verdict]) -> Verdict:
        return self.cache.get([facts, self.versions()], judge) if self.cache else judge()
