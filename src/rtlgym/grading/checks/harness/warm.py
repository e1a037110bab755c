"""Warm workers: sandboxes that stay up with pytest, cocotb and the simulator loaded, and fork for each job.

Each thread keeps its own, one for each toolchain. `inside/server.py` is the other half.
"""

import os
import threading
import weakref
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from rtlgym.grading.checks.harness.toolchain import Toolchain
from rtlgym.progress import notice
from rtlgym.tools.fork_server import REQUEST, ForkServer, ServerLost
from rtlgym.tools.sandbox import Sandbox, sandbox_fault

_MOST_PER_THREAD = 4
_SPARE_ARGUMENTS = 32

_thread = threading.local()
_inherited: list[ExitStack] = []
_failed: set[tuple[Sandbox, tuple[Path, ...]]] = set()


class _Worker:
    """A server and its job, which are removed once nothing refers to this, as when its thread ends."""

    def __init__(self, sandbox: Sandbox, toolchain: Toolchain, folders: tuple[str, ...]) -> None:
        with ExitStack() as cleanup:
            job = cleanup.enter_context(sandbox.job(toolchain.folders, folders))
            vvp = Path(toolchain.env["RTLGYM_IVERILOG"]).with_name("vvp")
            cocotb = ["-M", str(toolchain.python_path[1] / "cocotb" / "libs"), "-m", "libcocotbvpi_icarus"]
            # A fork writes its own design's path and arguments over these.
            room = ["x" * 4096, *["-none"] * _SPARE_ARGUMENTS]
            env = toolchain.env | {
                "PYGPI_PYTHON_BIN": toolchain.env["RTLGYM_PYTHON"],
                "PYTHONHOME": str(Path(toolchain.env["RTLGYM_PYTHON"]).parent.parent),
                "PYTHONPATH": os.pathsep.join(map(str, toolchain.python_path)),
                "PYTHONHASHSEED": "0",
                "RTLGYM_REQUEST": job.inside(REQUEST),
                "RTLGYM_FOLDERS": os.pathsep.join(map(job.inside, job.folders)),
                "RTLGYM_COCOTB": "\n".join(cocotb),
            }
            self.server = ForkServer(job, [str(vvp), "-n", *cocotb, *room], env)
            cleanup.callback(self.server.stop)
            self.close = weakref.finalize(self, _close, cleanup.pop_all(), os.getpid())


def _close(cleanup: ExitStack, owner: int) -> None:
    # A fork of this process, such as a data loader, drops every other thread. Their workers are not its to remove.
    if os.getpid() == owner:
        cleanup.close()
    else:
        _inherited.append(cleanup)


@contextmanager
def warm_worker(sandbox: Sandbox, toolchain: Toolchain, folders: tuple[str, ...]) -> Iterator[ForkServer | None]:
    """A worker with empty folders, or None where there can be none. Landlock keeps its jobs apart."""
    key = (sandbox, toolchain.folders)
    if os.environ.get("RTLGYM_WARM") == "0" or sandbox.name == "none" or sandbox_fault("landlock") or key in _failed:
        yield None
        return
    idle: dict[object, _Worker] = vars(_thread).setdefault("idle", {})
    try:
        worker = idle.pop(key, None) or _Worker(sandbox, toolchain, folders)
    except ServerLost as error:
        notice(f"Harnesses start afresh each time, which is slower, since a warm worker does not start: {error}")
        _failed.add(key)
        yield None
        return
    try:
        yield worker.server
    finally:
        if worker.server.serving:
            worker.server.clear()
        if worker.server.serving:
            idle[key] = worker
        else:
            worker.close()
        if len(idle) > _MOST_PER_THREAD:
            idle.pop(next(iter(idle))).close()
