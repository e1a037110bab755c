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
from typing import Self, TypeVar

from rtlgym.errors import InputError, SetupError
from rtlgym.grading import closer_look, harness
from rtlgym.grading.bench import Bench, BrokenProblem
from rtlgym.grading.cache import VerdictCache
from rtlgym.grading.checks import CHECKS
from rtlgym.grading.settings import GraderSettings
from rtlgym.grading.trace import Trace
from rtlgym.grading.trace_check import reference_trace
from rtlgym.problem import Check, Problem
from rtlgym.tools.install import cache_folder
from rtlgym.tools.programs import ICARUS, find
from rtlgym.tools.sandbox import choose_sandbox
from rtlgym.verdict import Stage, Status, Verdict

A = TypeVar("A")
T = TypeVar("T")
Code = str | Mapping[str, str]
"""A reply, or files by name."""
Answer = tuple[Problem, str]

_QUEUED_PER_JOB = 64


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
        self.jobs = jobs or _cores()
        self.settings = settings or GraderSettings()
        self.bench = Bench(choose_sandbox(sandbox), docker=sandbox == "docker").under(self.settings.simulator)
        self._versions = {"iverilog": find(ICARUS).version, "pyslang": importlib.metadata.version("pyslang")}
        self._cache = VerdictCache(cache_folder() / "verdicts.sqlite") if cache else None
        self._thread = threading.local()
        self._pool = ThreadPoolExecutor(self.jobs, "rtlgym-grader", setattr, (self._thread, "in_pool", True))
        self._close_bench = weakref.finalize(self, self.bench.close)
        self._owner: Grader | None = None

    def under(self, settings: GraderSettings) -> Self:
        """This grader with other settings. The pool and the cache are shared, and closing either grader closes both."""
        view = copy.copy(self)
        view.settings, view.bench, view._owner = settings, self.bench.under(settings.simulator), self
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
        from rtlgym.grading.waveform import waveform

        if not verdict.compiled or problem.check not in (Check.TRACE, Check.TESTBENCH):
            return None
        return self.submit(
            lambda: waveform(problem, self.bench.admit_files(problem, files), verdict, self.bench)
        ).result()

    def prepare(self, problems: Iterable[Problem]) -> None:
        """Install the tools that `problems` need, so that a missing one stops the work before it starts."""
        closer_look.prepare(self.settings, self.bench)
        for problem in {p.digest: p for p in problems if p.check is Check.HARNESS and not p.unsupported}.values():
            harness.prepare(problem, self.bench)

    def versions(self) -> dict[str, str]:
        """The versions of the tools that decide verdicts."""
        return self._versions | harness.versions() | closer_look.versions(self.settings)

    def reference_trace(self, problem: Problem) -> Trace:
        return self._pool.submit(reference_trace, problem, self.bench).result()

    def submit(self, work: Callable[[], T]) -> Future[T]:
        """Run `work` on the pool. It may use `bench`, `grade` and `judge_files`."""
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
        return self._verdict(problem, files, seed, closely=False)

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)
        self._close_bench()
        if self._cache:
            self._cache.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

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
        return self._verdict(problem, code, 0, closely=True)

    def _verdict(self, problem: Problem, code: Code, seed: int, closely: bool) -> Verdict:
        if problem.unsupported:
            return Verdict(Status.UNSUPPORTED, Stage.EXTRACT, problem.unsupported)
        verdict = self._attempt(problem, code, seed, closely)
        return self._attempt(problem, code, seed, closely) if verdict.status is Status.ERROR else verdict

    def _attempt(self, problem: Problem, code: Code, seed: int, closely: bool) -> Verdict:
        bench = self.bench
        try:
            design = bench.admit(problem, code) if isinstance(code, str) else bench.admit_files(problem, code)
            facts = [problem.digest, design.files, seed, bench.docker, bench.simulator]
            verdict = design.refusal or self._kept(facts, lambda: CHECKS[problem.check](problem, design, bench, seed))
            if closely and closer_look.applies(self.settings, verdict):
                view = bench.admit_for_synthesis(problem, code) if self.settings.quality else design
                facts += [astuple(self.settings), problem.input_limits, view.files]
                verdict = self._kept(
                    facts, partial(closer_look.look, problem, design, view, verdict, self.settings, bench)
                )
        except BrokenProblem as error:
            return Verdict(Status.ERROR, Stage.EXTRACT, f"The problem cannot be graded: {error}")
        except (SetupError, OSError) as error:
            return Verdict(Status.ERROR, Stage.EXTRACT, f"The grader could not run: {error}")
        return replace(verdict, well_formed=design.well_formed)

    def _kept(self, facts: list[object], judge: Callable[[], Verdict]) -> Verdict:
        return self._cache.get([facts, self.versions()], judge) if self._cache else judge()


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
