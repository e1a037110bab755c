"""Timing work that starts other processes."""

import contextlib
import ctypes
import os
import time
from collections.abc import Callable

from rtlgym.tools.clock import cpu_seconds

_SET_CHILD_SUBREAPER = 36


def settled_cpu_seconds() -> float:
    """Asked one by one, each adopted process would round its time down to a tick of 10 ms."""
    with contextlib.suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass
    return cpu_seconds()


def timed(work: Callable[[], object], times: int = 1) -> tuple[float, float]:
    """CPU and wall seconds for one call."""
    cpu, wall = settled_cpu_seconds(), time.perf_counter()
    for _ in range(times):
        work()
    wall = time.perf_counter() - wall
    return (settled_cpu_seconds() - cpu) / times, wall / times


def adopt_orphans() -> None:
    """Bubblewrap's processes would otherwise be orphans, and take their CPU time with them."""
    ctypes.CDLL(None).prctl(_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
