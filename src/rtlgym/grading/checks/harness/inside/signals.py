"""The top's ports, and the guard on stimulus.

A test often works out what to expect from its own stimulus, read back from the design. A design that declared such a
signal as an output or a variable could overwrite it, and so choose the question.
"""

import contextlib
import re
import sys
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import cocotb

from .record import note

_PORT = re.compile(r'\s*\.port_info \d+ /(\w+) \d+ "(.*)";')


@cache
def _directions() -> dict[str, str]:
    """By path. cocotb does not tell a port's direction, and the compiled simulation does."""
    top, directions, in_top = cocotb.top._name, {}, False
    with Path(cocotb.argv[0]).open(errors="replace") as compiled:
        for line in compiled:
            if line.startswith("S_"):
                if in_top:
                    break
                in_top = re.fullmatch(rf'\S+ \.scope module, "{re.escape(top)}" "[^"]*" \d+ \d+;\n', line) is not None
            elif in_top and (port := _PORT.match(line)):
                directions[f"{top}.{port[2]}"] = port[1].lower()
    return directions


def direction(handle: Any) -> str | None:
    return _directions().get(handle._path)


@dataclass
class _Write:
    value: int
    earlier: int | None
    time: object
    is_stimulus: bool


def guard_stimulus(kind: Any) -> None:
    """Note each signal of the top, other than an input, that the test gives stimulus and then finds changed.

    Tests also clear outputs and preset counters, so one constant is not stimulus. A second or a computed value is.
    """
    plain = kind.value
    writes: dict[str, _Write] = {}
    noted = set()

    def write(handle: Any, value: Any) -> None:
        plain.fset(handle, value)
        path = handle._path
        if direction(handle) == "input" or path != f"{cocotb.top._name}.{handle._name}":
            return
        last, writer = writes.pop(path, None), sys._getframe(1).f_code
        if handle._name in (*writer.co_names, *writer.co_consts):  # not a loop that clears every signal
            with contextlib.suppress(TypeError, ValueError):
                number = int(value) % 2 ** len(handle)
                varied = last is not None and (last.is_stimulus or last.value != number)
                computed = int(value) not in writer.co_consts
                now = cocotb.simulator.get_sim_time()
                earlier = None if last is None else last.earlier if last.time == now else last.value
                writes[path] = _Write(number, earlier, now, varied or computed)

    def read(handle: Any) -> Any:
        last = writes.get(handle._path)
        if last and last.is_stimulus and handle._path not in noted:
            # A write takes effect later in its time step.
            allowed = [last.value, last.earlier] if last.time == cocotb.simulator.get_sim_time() else [last.value]
            bits = handle._handle.get_signal_val_binstr()
            if None not in allowed and bits not in [f"{value:0{len(bits)}b}" for value in allowed]:
                noted.add(handle._path)
                note("overwritten", name=handle._name, message=direction(handle) or "variable")
        return plain.fget(handle)

    kind.value = property(read, write)
