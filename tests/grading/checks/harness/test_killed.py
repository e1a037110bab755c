"""A simulator that is ended from outside, as by the out-of-memory killer, says nothing about the design."""

import signal
import threading
from contextlib import contextmanager, suppress
from pathlib import Path
from uuid import uuid4

import psutil
import pytest

from rtlgym import Grader

# It says when it is under way, and then waits in wall time for long enough to be found.
SLOW_TEST = """
import time
await check(dut, 0)
open("under-way", "w").close()
time.sleep(0.5)
await check(dut, 1)
"""


@contextmanager
def killing_simulators(number):
    """Signals each simulator of ours whose test is under way."""
    done, killed = threading.Event(), set()

    def kill():
        while not done.wait(0.02):
            for child in psutil.Process().children(recursive=True):
                with suppress(psutil.Error, OSError):
                    if child.name() == "vvp" and Path(f"/proc/{child.pid}/cwd/under-way").exists():
                        child.send_signal(number)
                        killed.add(child.pid)

    thread = threading.Thread(target=kill)
    thread.start()
    try:
        yield killed
    finally:
        done.set()
        thread.join()


@pytest.mark.parametrize(("number", "warm"), [(signal.SIGKILL, "1"), (signal.SIGKILL, "0"), (signal.SIGTERM, "1")])
def test_a_killed_simulation_gives_an_error_or_the_true_verdict(inc, monkeypatch, number, warm):
    monkeypatch.setenv("RTLGYM_WARM", warm)
    # The cache is under test too, so the problem must be new to it.
    problem = inc.problem(f"{SLOW_TEST}# {uuid4()}")
    with Grader(jobs=1) as grader:
        with killing_simulators(number) as killed:
            assert grader.grade(problem, inc.reply(inc.right)).status in ("error", "passed")
        assert killed
        assert grader.grade(problem, inc.reply(inc.right)).passed
