"""Running a module of this Python in its own process, for work of ours that cannot share one. It is not confined."""

import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress

import psutil

from rtlgym.tools import janitor
from rtlgym.tools.limits import kill


def run_module(arguments: Sequence[str], seconds: float) -> tuple[int | None, str]:
    """The exit status of `python -m ARGUMENTS`, or None if its time ran out, and all that it printed."""
    command = [sys.executable, "-m", *arguments]
    process = subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, errors="replace", start_new_session=True
    )
    janitor.remember(process.pid)
    try:
        output = process.communicate(timeout=seconds)[0]
    except subprocess.TimeoutExpired:
        _kill_tree(process)
        return None, process.communicate()[0]
    finally:
        _kill_tree(process)
        kill(process)
    return process.returncode, output


def _kill_tree(process: subprocess.Popen[str]) -> None:
    """A launcher gives each worker a session of its own, so one signal to a group would miss them."""
    if process.poll() is None:
        root = psutil.Process(process.pid)
        for member in [*root.children(recursive=True), root]:
            with suppress(psutil.NoSuchProcess):
                member.kill()
