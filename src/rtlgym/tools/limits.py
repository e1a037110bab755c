"""Caps on a running program, and the watch that enforces them over all of its processes.

Caps are in CPU time, so a busy machine changes no outcome. Wall time is only a backstop for a program that sleeps.
"""

import contextlib
import os
import re
import selectors
import shlex
import signal
import subprocess
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import psutil

from rtlgym.tools import janitor

MIB = 2**20
TICK_SECONDS = 0.2
_OUT_OF_MEMORY = ("std::bad_alloc", "out of memory")
# Icarus exits with the number of errors that it found, so a design could choose the status of a signal.
_COMPILE_ERRORS = re.compile(r": (error|sorry)|syntax error|error\(s\)")


class Killed(OSError):
    """A program was ended from outside, as by the out-of-memory killer, so its run says nothing."""

    def __init__(self, program: str) -> None:
        super().__init__(f"{program} was killed from outside, perhaps because the machine ran out of memory")


@dataclass(frozen=True)
class Limits:
    cpu_seconds: float = 10
    memory_bytes: int = 1024 * MIB
    output_bytes: int = 16 * MIB
    disk_bytes: int = 256 * MIB
    processes: int = 64

    @property
    def wall_seconds(self) -> float:
        return 60 + 30 * self.cpu_seconds

    def shell(self, command: Sequence[str]) -> str:
        """A script that becomes `command`, under the kernel's caps on each process. They hold even if we are killed."""
        # The soft cap on CPU time sends SIGXCPU. The hard one sends SIGKILL, which would look like another's doing.
        caps = {"-c": 0, "-t": int(self.cpu_seconds) + 4, "-S -t": int(self.cpu_seconds) + 2}
        caps |= {"-d": self.memory_bytes // 1024, "-f": self.disk_bytes // 512}
        return "".join(f"ulimit {k} {v} 2>&-;" for k, v in caps.items()) + f"exec {shlex.join(command)}"

    def describe(self, cap: str) -> str:
        return {
            "cpu": f"{self.cpu_seconds:.0f} s of CPU time",
            "wall": f"{self.wall_seconds:.0f} s of wall time",
            "memory": f"{self.memory_bytes // MIB} MB of memory",
            "output": f"{self.output_bytes // MIB} MB of output",
            "disk": f"{self.disk_bytes // MIB} MB of files",
            "processes": f"{self.processes} processes",
        }[cap]


@dataclass(frozen=True)
class Outcome:
    """How a program ended. `output` is its standard output and error together."""

    code: int
    output: str
    exceeded: str | None = None
    """The cap that ended it, in words."""
    cpu_seconds: float = 0
    """As last seen by the watch: 0 for a program that ended before the first look."""

    @property
    def ok(self) -> bool:
        return self.code == 0 and self.exceeded is None


class CapMonitor:
    """Holds one run to its caps. `spent` is CPU time that its processes already have on their books."""

    def __init__(self, pid: int, limits: Limits, folder: Path, spent: float = 0) -> None:
        self._pid, self._limits, self._folder = pid, limits, folder
        self._allowed = replace(limits, cpu_seconds=limits.cpu_seconds + spent)
        self._start = self._last_look = time.monotonic()
        self.cpu_seconds = 0.0

    def passed_cap(self, output_bytes: int) -> str | None:
        """Cheap to call often: the processes are looked at once a tick."""
        now = time.monotonic()
        if output_bytes > self._limits.output_bytes:
            return "output"
        if now - self._start > self._limits.wall_seconds:
            return "wall"
        if now - self._last_look < TICK_SECONDS:
            return None
        self._last_look = now
        cap, seen = _look(self._pid, self._allowed, self._folder)
        self.cpu_seconds = max(self.cpu_seconds, seen)
        return cap


def watch(process: subprocess.Popen[bytes], steps: Sequence[Limits], folder: Path, mark: bytes = b"") -> list[Outcome]:
    """Collect the output of a process that leads its own group, then kill whatever is left of the group.

    It prints `mark` when a step has succeeded and the next begins. Each step that began has an outcome.
    """
    assert process.stdout is not None
    output, outcomes, (limits, *later), spent = bytearray(), [], steps, 0.0
    cap, monitor = None, CapMonitor(process.pid, limits, folder)
    try:
        with selectors.PollSelector() as selector:
            selector.register(process.stdout, selectors.EVENT_READ)
            while cap is None:
                ended = process.poll() is not None  # Asked first, or its last words could come after the last look.
                if not selector.get_map():
                    with contextlib.suppress(subprocess.TimeoutExpired):
                        process.wait(TICK_SECONDS)
                        break
                elif selector.select(TICK_SECONDS):
                    chunk = os.read(process.stdout.fileno(), MIB)
                    output += chunk
                    while later and (end := output.find(mark)) >= 0:
                        outcomes.append(Outcome(0, output[:end].decode(errors="replace")))
                        del output[: end + len(mark)]
                        limits, spent = later.pop(0), max(spent, monitor.cpu_seconds)
                        monitor = CapMonitor(process.pid, limits, folder, spent)
                    if not chunk:
                        selector.unregister(process.stdout)
                elif ended:
                    break
                cap = monitor.passed_cap(len(output))
    finally:
        kill(process)
    text = output.decode(errors="replace")
    if cap is None and process.returncode:
        cap = kernel_cap(process.returncode, text)
    return [
        *outcomes,
        Outcome(process.returncode, text, cap and limits.describe(cap), max(0, monitor.cpu_seconds - spent)),
    ]


def kill(process: subprocess.Popen[bytes] | subprocess.Popen[str]) -> None:
    """End a process that leads its own group, and the group."""
    with contextlib.suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, signal.SIGKILL)
    janitor.forget(process.pid)
    with contextlib.suppress(BrokenPipeError), process:
        pass


def _look(pid: int, limits: Limits, folder: Path) -> tuple[str | None, float]:
    """The cap that the process tree has passed, if any, and its CPU time."""
    cpu, memory, members = 0.0, 0, []
    with contextlib.suppress(psutil.Error):
        leader = psutil.Process(pid)
        members = [leader, *leader.children(recursive=True)]
    for member in members:
        with contextlib.suppress(psutil.Error):
            cpu += sum(member.cpu_times()[:4])
            memory += member.memory_info().rss
    passed = {
        "cpu": cpu > limits.cpu_seconds,
        "processes": len(members) > limits.processes,
        "memory": memory > 2 * limits.memory_bytes,
        "disk": _disk_bytes(folder) >= limits.disk_bytes,
    }
    return next((cap for cap in passed if passed[cap]), None), cpu


def _disk_bytes(folder: Path) -> int:
    total = 0
    for parent, folders, files in os.walk(folder):
        for name in folders + files:
            with contextlib.suppress(OSError):
                total += max(4096, Path(parent, name).lstat().st_size)
    return total


def kernel_cap(code: int, output: str) -> str | None:
    """The cap behind a failure that came before the watch saw it."""
    if code in (-signal.SIGXFSZ, 128 + signal.SIGXFSZ):
        return "disk"
    if code in (-signal.SIGXCPU, 128 + signal.SIGXCPU) and not _COMPILE_ERRORS.search(output):
        return "cpu"
    if any(words in output[-2000:] for words in _OUT_OF_MEMORY):
        return "memory"
    return None


def was_killed(code: int, output: str) -> bool:
    """Whether a program that met none of our caps ended on SIGKILL or SIGTERM."""
    signalled = any(code in (-number, 128 + number) for number in (signal.SIGKILL, signal.SIGTERM))
    return signalled and not _COMPILE_ERRORS.search(output)
