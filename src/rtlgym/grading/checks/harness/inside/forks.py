"""Turning a fork of the server into what a fresh `pytest` or `vvp` would have been.

Where a call has settings or modules that matter to what is already loaded, the real program is started instead.
"""

import atexit
import ctypes
import gc
import os
import re
import resource
import select
import signal
import sys
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any, NoReturn

from .processes import start_harness, start_simulation

_PIDFD_OPEN, _SET_PDEATHSIG = 434, 1
_READ_AT_START = re.compile("COCOTB_|COVERAGE$|PYTHON|PYGPI_|GPI_|LD_|LC_|VVP_")
_SET_FOR_EACH_CALL = re.compile(
    "COCOTB_(TOPLEVEL|TEST_MODULES|TESTCASE|TEST_FILTER|RESULTS_FILE|RANDOM_SEED)"
    "|PYTHON(PATH|HOME|HASHSEED)|PYGPI_PYTHON_BIN"
)
_COCOTB = os.environ["RTLGYM_COCOTB"].splitlines()
_LIBRARY = [folder for folder in sys.path if folder not in os.environ["PYTHONPATH"].split(os.pathsep)]
_OURS = set(sys.path)
_process = ctypes.CDLL(None)


class _Arguments(ctypes.Structure):
    """VPI's `s_vpi_vlog_info`."""

    _fields_ = (("count", ctypes.c_int), ("words", ctypes.POINTER(ctypes.c_void_p)), ("names", ctypes.c_char_p * 2))


def loaded_pytest() -> Callable[[list[str]], NoReturn]:
    """pytest's command, with its plug-ins already registered."""
    import _pytest.config
    import pytest

    from . import cases  # noqa: F401

    config = _pytest.config.get_config([])

    def get_config(args: list[str], plugins: None) -> Any:
        _pytest.config.get_config = plain
        config.invocation_params = config.InvocationParams(args=args, plugins=plugins, dir=Path.cwd())
        return plain(args) if any(word.startswith("-p") for word in args) else config

    def run(words: list[str]) -> NoReturn:
        sys.argv, _pytest.config.get_config = words, get_config  # type: ignore[assignment]
        code = 1
        try:
            code = pytest.main()
        except BaseException:
            traceback.print_exc()
        atexit._run_exitfuncs()
        sys.stdout.flush()
        os._exit(code)

    plain = _pytest.config.get_config
    return run


def become_command(
    words: list[str], cwd: str, env: dict[str, str], run_pytest: Callable[[list[str]], NoReturn]
) -> None:
    _process.prctl(_SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0)
    if words[0] == "pytest" and _suits(cwd, env):
        _move(cwd, env)
        sys.path.insert(0, cwd)
        start_harness()
        run_pytest(words)
    os.chdir(cwd)
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    os.execvpe("env", ["env", "--", *words], env)


def simulate_for(command: int, calls: int, record: Path) -> None:
    """Answer `tool.sh` until `command` ends, then end with its status. Returns only in a fork that is to simulate."""
    ended = _process.syscall(_PIDFD_OPEN, command, 0)
    with os.fdopen(calls, "rb", 0) as callers:
        while ended not in select.select([ended, calls], [], [])[0]:
            log = record / callers.readline().decode().strip()
            cwd, count, *rest = os.fsdecode(Path(f"{log}.call").read_bytes()).split("\0")[:-1]
            words, env = rest[: int(count)], dict(pair.split("=", 1) for pair in rest[int(count) :])
            with Path(f"{log}.out").open("wb") as output, log.open("ab") as errors:
                if not (_is_plain(words) and _suits(cwd, env)):
                    status = "fresh"
                elif simulator := os.fork():
                    status = str(_status(simulator))
                else:
                    os.dup2(output.fileno(), 1)
                    os.dup2(errors.fileno(), 2)
                    return _become_simulator(words[len(_COCOTB) :], cwd, env)
                Path(f"{log}.status").write_text(f"{status}\n")
    os._exit(_status(command))


def _become_simulator(words: list[str], cwd: str, env: dict[str, str]) -> None:
    _move(cwd, env)
    hard = resource.getrlimit(resource.RLIMIT_CPU)[1]
    resource.setrlimit(resource.RLIMIT_CPU, (min(int(env["RTLGYM_SECONDS_vvp"]), hard), hard))
    arguments, design = _arguments(), os.fsencode(words[0]) + b"\0"
    ctypes.memmove(arguments.words[0], design, len(design))
    _process.strdup.restype = ctypes.c_void_p
    for index, word in enumerate(words[1:], 1):
        arguments.words[index] = _process.strdup(os.fsencode(word))
    atexit.register(_abandon, list(sys.modules))
    start_simulation()


def _abandon(modules: list[str]) -> None:
    """Spare Python the work of taking apart what the server loaded. The test's own modules end as they always do."""
    kept = [sys.modules.pop(name, None) for name in modules if name not in ("sys", "builtins", "__main__")]
    ctypes.pythonapi.Py_IncRef(ctypes.py_object(kept))
    gc.disable()


def _arguments() -> _Arguments:
    arguments = _Arguments()
    _process.vpi_get_vlog_info(ctypes.byref(arguments))
    return arguments


def _is_plain(words: list[str]) -> bool:
    """cocotb's options, a design, and arguments for which there is room."""
    options, rest = words[: len(_COCOTB)], words[len(_COCOTB) :]
    fits = 0 < len(rest) < _arguments().count and len(os.fsencode(rest[0])) < 4096
    return options == _COCOTB and fits and not rest[0].startswith("-")


def _suits(cwd: str, env: dict[str, str]) -> bool:
    if any(_READ_AT_START.match(name) and not _SET_FOR_EACH_CALL.fullmatch(name) for name in env):
        return False
    folders = {cwd, *env.get("PYTHONPATH", "").split(os.pathsep)} - _OURS
    names = (path.stem for folder in map(Path, folders) if folder.is_dir() for path in folder.glob("*.py"))
    return not any(name in sys.modules for name in names)


def _move(cwd: str, env: dict[str, str]) -> None:
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    folders = [os.path.abspath(folder) for folder in env.get("PYTHONPATH", "").split(os.pathsep)]  # noqa: PTH100
    sys.path[:] = dict.fromkeys([*folders, *_LIBRARY])


def _status(child: int) -> int:
    """How a child ended, as a shell reports it."""
    code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    return 128 - code if code < 0 else code
