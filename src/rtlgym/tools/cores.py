"""How many cores this process may really use, and keeping torch's threads within them."""

import math
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil

_SPINS = "200"
"""GNU OpenMP's default is 300,000. On a busy machine, a thread spins through the turn of the one that it waits for."""


def usable_cores() -> int:
    """The cores that we may run on, or a container's CPU quota, rounded up, if that is less."""
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return max(1, min([allowed, *map(math.ceil, cpu_quotas())]))


def cpu_quotas(root: Path = Path("/")) -> Iterator[float]:
    """The quota, in cores, of each control group that we are in and of each above it."""
    mounts = root / "sys/fs/cgroup"
    with suppress(OSError):
        for line in (root / "proc/self/cgroup").read_text().splitlines():
            _, controllers, name = line.split(":", 2)
            if controllers and "cpu" not in controllers.split(","):
                continue
            # Version 1 names its controllers. A container may have only its own group mounted, at the top.
            files = ("cpu.cfs_quota_us", "cpu.cfs_period_us") if controllers else ("cpu.max",)
            group = Path(name.lstrip("/"))
            for folder in (group, *group.parents):
                with suppress(OSError, ValueError):
                    text = " ".join((mounts / controllers / folder / file).read_text() for file in files)
                    quota, period = map(int, text.split())
                    if quota > 0:
                        yield quota / period


def tame_threads() -> None:
    """Call this before torch is first imported, when OpenMP reads these. The user's own settings stay."""
    if "OMP_WAIT_POLICY" not in os.environ:
        os.environ.setdefault("GOMP_SPINCOUNT", _SPINS)
    # torch's own choice is one thread for each physical core of the whole machine.
    if usable_cores() < (psutil.cpu_count(logical=False) or math.inf):
        os.environ.setdefault("OMP_NUM_THREADS", str(usable_cores()))
