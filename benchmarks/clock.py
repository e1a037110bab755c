"""Timing work that starts other processes, on a machine that does nothing else."""

import time
from collections.abc import Callable

import psutil


def busy_seconds() -> float:
    """Of the whole machine. A process's own count misses a sandbox that is killed, and the kernel's work to end one."""
    times = psutil.cpu_times()
    return times.user + times.nice + times.system + times.irq + times.softirq


def timed(work: Callable[[], object], times: int = 1) -> tuple[float, float]:
    """CPU and wall seconds for one call."""
    cpu, wall = busy_seconds(), time.perf_counter()
    for _ in range(times):
        work()
    wall = time.perf_counter() - wall
    return (busy_seconds() - cpu) / times, wall / times
