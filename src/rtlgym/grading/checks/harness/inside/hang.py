"""Ending a simulation that can never finish, long before its cap. Every clock here counts CPU time.

Two kinds are caught. A zero-delay loop keeps the simulator from ever calling the test. And a test may wait for
something that never comes: the design, and all that steers the test's loops, only repeat states that were seen before.
A design that keeps reaching new states, as a free-running counter does, runs on to the cap.
"""

import ast
import atexit
import contextlib
import gc
import linecache
import os
import signal
from collections.abc import Iterator
from functools import cache
from types import CoroutineType, FrameType
from typing import Any

import cocotb
from cocotb import simulator
from cocotb.triggers import Timer

from .record import note

_FIRST_LOOK_SECONDS = 0.5
_SECONDS_BETWEEN_LOOKS = 0.1
_REPEATS = 15
_SILENT_SECONDS = 5
_MOST_SIGNALS = 5000


def watch() -> None:
    seen: set[int] = set()
    repeats, then = 0, 0

    def look(number: int, frame: FrameType | None) -> None:
        nonlocal repeats, then
        high, low = simulator.get_sim_time()
        now = high << 32 | low
        state = _state(now - then)
        repeats, then = repeats + 1 if state in seen else 0, now
        if repeats == _REPEATS:
            note("hang")
            os._exit(1)
        if state is not None:
            seen.add(state)
        _wind(_SECONDS_BETWEEN_LOOKS * (1 if repeats or len(seen) < 100 else 5))

    signal.signal(signal.SIGVTALRM, look)
    atexit.register(signal.setitimer, signal.ITIMER_VIRTUAL, 0)
    _wind(_FIRST_LOOK_SECONDS)


def _wind(seconds: float) -> None:
    # `look` runs only when Python does. Until then, nothing puts off SIGPROF, which kills.
    signal.setitimer(signal.ITIMER_PROF, _SILENT_SECONDS)
    signal.setitimer(signal.ITIMER_VIRTUAL, seconds)


def _state(steps_since_last_look: int) -> int | None:
    """A digest of the design and the test, or None if there is no telling that they repeat."""
    signals, steering = _signals(), []
    for thing in gc.get_objects():
        if (
            type(thing) is Timer
            and getattr(thing, "_sim_steps", getattr(thing, "sim_steps", 0)) > steps_since_last_look
        ):
            return None
        if type(thing) is CoroutineType and thing.cr_frame and not thing.cr_code.co_filename.endswith("/clock.py"):
            steering += [f"{thing.cr_code.co_name} {value}" for value in _steering(thing.cr_frame)]
    if len(signals) > _MOST_SIGNALS:
        return None
    return hash((*(handle.get_signal_val_binstr() for handle in signals), *sorted(steering)))


@cache
def _signals() -> list[Any]:
    """The simulator's own handles, since cocotb's may be half made when a look interrupts it."""
    found: list[Any] = []
    pending = [cocotb.top._handle]
    while pending and len(found) <= _MOST_SIGNALS:
        handle = pending.pop()
        kind = handle.get_type_string()
        if kind in ("GPI_MODULE", "GPI_GENARRAY", "GPI_STRUCTURE", "GPI_ARRAY"):
            pending += handle.iterate(simulator.OBJECTS) or ()
        elif kind not in ("GPI_REAL", "GPI_STRING", "GPI_UNKNOWN") and not handle.get_const():
            found.append(handle)
    return found


def _steering(frame: FrameType) -> Iterator[object]:
    """The values that can end the loops around a waiting coroutine. A count that is only reported is not one."""
    for name in _steering_names(frame.f_code.co_filename, frame.f_lineno or 0):
        with contextlib.suppress(Exception):
            value = eval(name, frame.f_globals, frame.f_locals)
            if isinstance(value, int | float | str):
                yield value
            elif callable(value) and "time" in name:
                yield simulator.get_sim_time()
            elif type(value).__module__ in ("builtins", "collections"):
                yield len(value), list(value)[:8]


@cache
def _steering_names(file: str, line: int) -> list[str]:
    loops = [loop for loop in _loops(file) if loop.lineno <= line <= (loop.end_lineno or 0)]
    parts = [loop.target if isinstance(loop, ast.For) else loop.test for loop in loops]
    for loop in loops:
        innermost = loop is loops[-1]
        for node in ast.walk(loop):
            leaves = isinstance(node, ast.If) and any(isinstance(n, ast.Break | ast.Return) for n in ast.walk(node))
            if isinstance(node, ast.If | ast.Assert) and (innermost or leaves):
                parts.append(node.test)
    names = {
        ast.unparse(node) for part in parts for node in ast.walk(part) if isinstance(node, ast.Name | ast.Attribute)
    }
    return sorted(name for name in names if "(" not in name and "dut" not in name and ".value" not in name)


@cache
def _loops(file: str) -> list[ast.For | ast.While]:
    """Outer loops come before the loops inside them."""
    tree = ast.parse("".join(linecache.getlines(file)))
    return [node for node in ast.walk(tree) if isinstance(node, ast.For | ast.While)]
