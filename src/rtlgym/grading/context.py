"""What every check works with: the sandbox, a sandboxed Verilog parser, and the work already done for a problem."""

import copy
import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, ParamSpec, Self, TypeVar

from pydantic import TypeAdapter

from rtlgym.grading.admission.design import Design
from rtlgym.grading.cache import VerdictCache
from rtlgym.grading.settings import SimulatorName
from rtlgym.grading.simulators import Simulator, simulator_named
from rtlgym.problem import Problem
from rtlgym.tools.limits import Limits
from rtlgym.tools.sandbox import Sandbox
from rtlgym.tools.worker import Worker, WorkerFailed

P = ParamSpec("P")
T = TypeVar("T")

_PARSER_LIMITS = Limits(cpu_seconds=5)
_CACHED_RESULTS = 4096


class BrokenProblem(Exception):
    """The problem's own files fail, whatever the answer."""


@dataclass
class Group:
    """Designs that one thread is about to judge, and what has been simulated for them. See `trace/side_by_side.py`."""

    designs: Sequence[Design]
    members: dict[Hashable, Any] = field(default_factory=dict)


class GradingContext:
    def __init__(self, sandbox: Sandbox, docker: bool = False, cache: VerdictCache | None = None) -> None:
        self.sandbox = sandbox
        self.docker = docker
        self.cache = cache
        self.simulator: Simulator = simulator_named(SimulatorName.ICARUS)
        self.group: Group | None = None
        self._lock = threading.Lock()
        self._workers: dict[int, Worker] = {}
        self._results: OrderedDict[tuple[str, ...], tuple[threading.Lock, list[Any]]] = OrderedDict()
        self._failures: dict[tuple[str, ...], str] = {}

    def with_simulator(self, name: str) -> Self:
        """This context with another simulator. The parsers and the cached results are shared."""
        view = copy.copy(self)
        view.simulator = simulator_named(name)
        return view

    def with_group(self, designs: Sequence[Design]) -> Self:
        """This context for one thread, which will judge `designs` in turn. They may then share their simulations."""
        view = copy.copy(self)
        view.group = Group(designs) if len(designs) > 1 else None
        return view

    def cached(self, problem: Problem, name: str, compute: Callable[[], T]) -> T:
        """The result of `compute`, which runs again for this problem only after many others have pushed it out.

        If it finds the problem broken, it never runs again.
        """
        key = (problem.digest, self.simulator.name, name)
        with self._lock:
            lock, result = self._results.setdefault(key, (threading.Lock(), []))
            self._results.move_to_end(key)
            if len(self._results) > _CACHED_RESULTS:
                self._results.popitem(last=False)
        with lock:
            if key in self._failures:
                raise BrokenProblem(self._failures[key])
            if not result:
                try:
                    result.append(compute())
                except BrokenProblem as error:
                    self._failures[key] = str(error)
                    raise
        value: T = result[0]
        return value

    def stored(
        self, problem: Problem, name: str, compute: Callable[[], T], kind: TypeAdapter[T], keep: Callable[[T], bool]
    ) -> T:
        """As `cached`, and kept for later processes if `keep` agrees. `name` holds the versions of the tools used."""
        on_disk = partial(self.cache.get_record, [problem.digest, name], compute, kind, keep) if self.cache else compute
        return self.cached(problem, name, on_disk)

    def parse(self, function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        """Run a function that parses a problem's own Verilog, in the sandbox."""
        try:
            return self.worker().call(function, *args, **kwargs)
        except WorkerFailed as error:
            raise BrokenProblem(f"its Verilog cannot be read: {error}") from error

    def worker(self) -> Worker:
        """This thread's sandboxed parser."""
        thread = threading.get_ident()
        if thread not in self._workers:
            self._workers[thread] = Worker(self.sandbox, ("rtlgym", "pyslang"), _PARSER_LIMITS)
        return self._workers[thread]

    def close(self) -> None:
        while self._workers:
            self._workers.popitem()[1].close()
