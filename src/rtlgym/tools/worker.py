"""A long-lived Python process in the sandbox, for library calls on untrusted text.

A hostile input can make a parser crash, spin or read files. Here that costs one call: the process is started again.
Calls go in as pickles. Results come back as JSON, since nothing from inside the sandbox is ever unpickled.
"""

import importlib.util
import json
import pickle
import subprocess
import sys
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from functools import cache
from pathlib import Path
from typing import Any, ParamSpec, TypeVar, get_type_hints

from pydantic import TypeAdapter

from rtlgym.errors import SetupError
from rtlgym.tools.limits import Killed, Limits, kill, was_killed
from rtlgym.tools.sandbox import Sandbox

P = ParamSpec("P")
R = TypeVar("R")

_SERVE = """
import dataclasses, json, pickle, resource, signal, sys
seconds, memory, packages, *folders = sys.argv[1:]
sys.path += folders
for package in packages.split():
    __import__(package)
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
resource.setrlimit(resource.RLIMIT_DATA, (int(memory), int(memory)))
print("ready", flush=True)
while sys.stdin.buffer.peek(1):
    function, args, kwargs = pickle.load(sys.stdin.buffer)
    signal.setitimer(signal.ITIMER_PROF, float(seconds))
    try:
        reply = {"result": function(*args, **kwargs)}
    except Exception as error:
        reply = {"failure": repr(error)}
    print(json.dumps(reply, default=lambda x: vars(x) if dataclasses.is_dataclass(x) else sorted(x)), flush=True)
"""


class WorkerFailed(Exception):
    """The call raised, crashed the worker, or took it past a cap."""


class Worker:
    """Runs functions that import only the standard library and `packages`. For one thread's use."""

    def __init__(self, sandbox: Sandbox, packages: Sequence[str], limits: Limits) -> None:
        specs = (importlib.util.find_spec(package) for package in packages)
        homes = {Path(spec.origin).resolve().parent.parent for spec in specs if spec and spec.origin}
        python = Path(sys.executable).resolve()
        libraries = {Path(sys.base_prefix, name).resolve() for name in ("lib", "lib64")}
        self._sandbox = sandbox
        self._limits = limits
        self._shown = [python, *(folder for folder in libraries if folder.is_dir()), *homes]
        self._command = [str(python), "-I", "-S", "-B", "-c", _SERVE, str(limits.cpu_seconds)]
        self._command += [str(limits.memory_bytes), " ".join(packages), *map(str, homes)]
        self._cleanup = ExitStack()
        self._process: subprocess.Popen[bytes] | None = None

    def call(self, function: Callable[P, R], *args: P.args, **kwargs: P.kwargs) -> R:
        process = self._process if self._process and self._process.poll() is None else self._start()
        assert process.stdin is not None and process.stdout is not None
        try:
            process.stdin.write(pickle.dumps((function, args, kwargs)))
            process.stdin.flush()
            reply = json.loads(process.stdout.readline())
        except (BrokenPipeError, ValueError):
            with suppress(subprocess.TimeoutExpired):
                if was_killed(process.wait(1), ""):
                    self.close()
                    raise Killed("the Verilog parser") from None
            caps = f"{self._limits.describe('cpu')} or {self._limits.describe('memory')}"
            reply = {"failure": f"it crashed, or needed more than {caps}"}
        if "failure" in reply:
            self.close()
            raise WorkerFailed(reply["failure"])
        result: R = _result_type(function).validate_python(reply["result"])
        return result

    def close(self) -> None:
        self._process = None
        self._cleanup.close()

    def _start(self) -> subprocess.Popen[bytes]:
        self.close()
        job = self._cleanup.enter_context(self._sandbox.job(self._shown))
        process = job.start(self._command, None, None, subprocess.PIPE)
        self._cleanup.callback(kill, process)
        assert process.stdout is not None
        said = []
        for line in process.stdout:
            if line == b"ready\n":
                self._process = process
                return process
            said.append(line.decode(errors="replace"))
        self.close()
        raise SetupError(f"Python does not start in the {self._sandbox.name} sandbox: {''.join(said[-3:]).strip()}")


@cache
def _result_type(function: Callable[..., Any]) -> TypeAdapter[Any]:
    return TypeAdapter(get_type_hints(function)["return"])
