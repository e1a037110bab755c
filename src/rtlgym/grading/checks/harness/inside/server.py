"""A warm worker's server: `vvp`, held at the moment when cocotb starts Python and before any design is read.

It loads pytest and cocotb once, and then only forks. It reads nothing of a job, so each fork starts from the same
memory. A fork confines itself again with Landlock and seccomp, which put the server out of its reach, and leads
one service: it forks once for the command, and once for each simulation that the command asks for.
"""

import contextlib
import ctypes
import gc
import importlib
import json
import os
import resource
import socket
import sys
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any, NoReturn

from . import forks, simulation

_SET_CHILD_SUBREAPER = 36
_COCOTB = ("cocotb", "cocotb.regression", "cocotb.clock", "cocotb.queue", "cocotb.result", "pygpi.entry")
_ONE_VERSION_ONLY = ("cocotb._init", "cocotb_tools.runner", "cocotb_tools._coverage", "cocotb.runner")
_OTHERS = ("rtlgym_inside.hang", "rtlgym_inside.signals", "pdb", "readline", "faulthandler", "xml.etree.ElementTree")


def serve() -> None:
    """Returns only in a fork that is to simulate."""
    simulation.keep_pytest_out()
    for name in _COCOTB:
        importlib.import_module(name)
    for name in (*_ONE_VERSION_ONLY, *_OTHERS):
        with contextlib.suppress(ImportError):
            importlib.import_module(name)
    del sys.modules["pytest"]
    run_pytest = forks.loaded_pytest()
    confine = importlib.import_module("rtlgym_inside.landlock").confine
    ctypes.CDLL(None).prctl(_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    control = socket.socket(socket.AF_UNIX, socket.SOCK_STREAM, 0, fileno=0)
    gc.freeze()
    control.send(b"ready")
    while pipes := socket.recv_fds(control, 64, 1)[1]:
        if not (leader := os.fork()):
            control.detach()
            try:
                return _lead(pipes[0], confine, run_pytest)
            except BaseException:
                traceback.print_exc()
                os.abort()
        os.close(pipes[0])
        status = os.waitstatus_to_exitcode(os.waitpid(leader, 0)[1])
        if status < 0:
            break
        left = _any_child()
        control.send(f"{status} {sum(os.times()[:4])} {left:d}".encode())
    os._exit(0)


def _any_child() -> bool:
    """Whatever a run leaves behind becomes our child."""
    try:
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass
    except ChildProcessError:
        return False
    return True


def _lead(output: int, confine: Callable[[list[str]], None], run_pytest: Callable[[list[str]], NoReturn]) -> None:
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(output, 1)
    os.dup2(output, 2)
    confine(["r:/", "w:/dev/null", *(f"w:{folder}" for folder in os.environ["RTLGYM_FOLDERS"].split(os.pathsep))])
    os.closerange(3, 1024)
    request = json.loads(Path(os.environ["RTLGYM_REQUEST"]).read_bytes())
    _cap(request["limits"])
    env = {name: os.environ[name] for name in ("PATH", "HOME", "TMPDIR", "LANG")} | request["env"]
    env["RTLGYM_SIMULATOR"] = f"{env['RTLGYM_RECORD']}/simulator"
    os.mkfifo(env["RTLGYM_SIMULATOR"])
    calls = os.open(env["RTLGYM_SIMULATOR"], os.O_RDWR)
    if not (command := os.fork()):
        os.close(calls)
        forks.become_command(request["command"], request["cwd"], env, run_pytest)
    forks.simulate_for(command, calls, Path(env["RTLGYM_RECORD"]))


def _cap(limits: dict[str, Any]) -> None:
    """The kernel's caps, as a fresh launch sets them."""
    caps = {
        resource.RLIMIT_CORE: 0,
        resource.RLIMIT_CPU: int(limits["cpu_seconds"]) + 2,
        resource.RLIMIT_DATA: limits["memory_bytes"],
        resource.RLIMIT_FSIZE: limits["disk_bytes"],
    }
    for kind, value in caps.items():
        with contextlib.suppress(ValueError):  # the machine's own cap is lower
            resource.setrlimit(kind, (value, value + 2 * (kind == resource.RLIMIT_CPU)))
