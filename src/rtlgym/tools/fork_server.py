"""A job whose sandbox stays up, with a server in it that forks for each run, so that what it has loaded is loaded once.

The server's standard input is a socket. It says `ready`, and then for each pipe that it is sent it runs the request
in `REQUEST`, with that pipe for output, and answers `STATUS CPU_SECONDS PROCESSES_LEFT`. It must read nothing that
a run wrote, and confine each run so that it cannot touch the server.
"""

import json
import os
import select
import shutil
import socket
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import asdict

from rtlgym.tools.limits import MIB, TICK_SECONDS, CapMonitor, Limits, Outcome, kernel_cap, kill
from rtlgym.tools.sandbox import Job

REQUEST = "tmp/request.json"


class ServerLost(Exception):
    """The server ended by itself, so the run says nothing."""


class ForkServer:
    """For one thread's use. The server ends when that thread does."""

    def __init__(self, job: Job, command: Sequence[str], env: Mapping[str, str]) -> None:
        self.job = job
        self.serving = True
        """Once this is false, it stays so: a server never starts in folders that a run has used."""
        self._spent = 0.0
        self._cleanup = ExitStack()
        self._control, theirs = socket.socketpair()
        self._cleanup.enter_context(self._control)
        with theirs:
            self._process = job.start(command, None, env, theirs.fileno())
        self._cleanup.callback(kill, self._process)
        if self._control.recv(64) != b"ready":
            assert self._process.stdout is not None
            said = self._process.stdout.read().decode(errors="replace").strip().rpartition("\n")[2]
            self.stop()
            raise ServerLost(said)
        # Tools that live under /tmp are mounted inside the job's own tmp. Removing a mount point would unmount one.
        self._kept = {path: path.lstat().st_ino for path in job.root.rglob("*")}

    def run(self, command: Sequence[str], limits: Limits, cwd: str, env: Mapping[str, str]) -> Outcome:
        """As `Job.run`. A run that meets a cap or leaves a process behind is the server's last."""
        request = {"command": command, "cwd": self.job.inside(cwd), "env": env, "limits": asdict(limits)}
        self.job.write(".", {REQUEST: json.dumps(request)})
        reader, writer = os.pipe()
        try:
            with open(reader, "rb", 0) as pipe:  # noqa: PTH123 - a descriptor, not a path
                with open(writer, "wb", 0):  # noqa: PTH123
                    socket.send_fds(self._control, [b"run"], [writer], socket.MSG_NOSIGNAL)
                outcome = self._watch(pipe.fileno(), limits)
            self.job.check_disk(outcome)
            return outcome
        except BaseException as error:
            self.stop()
            raise ServerLost(str(error)) if isinstance(error, ConnectionError) else error from None

    def clear(self) -> None:
        """Empty the job's folders for the next job, or else stop."""
        try:
            if any(path.lstat().st_ino != inode for path, inode in self._kept.items()):
                raise OSError("a run replaced one of the sandbox's own folders")
            present = {path for folder in self._kept if folder.is_dir() for path in folder.iterdir()}
            for path in present - self._kept.keys():
                shutil.rmtree(path) if path.is_dir() and not path.is_symlink() else path.unlink()
        except (OSError, RecursionError):
            self.stop()

    def stop(self) -> None:
        self.serving = False
        self._cleanup.close()

    def _watch(self, pipe: int, limits: Limits) -> Outcome:
        # The server's processes have the CPU time of earlier runs on their books.
        monitor = CapMonitor(self._process.pid, limits, self.job.root, self._spent)
        poll = select.poll()
        poll.register(pipe, select.POLLIN)
        poll.register(self._control, select.POLLIN)
        output, cap, answer = bytearray(), None, None
        while cap is None and answer is None:
            ready = dict(poll.poll(1000 * TICK_SECONDS))
            if pipe in ready:
                output += (chunk := os.read(pipe, MIB))
                if not chunk:
                    poll.unregister(pipe)
            elif ready:
                answer = self._control.recv(64).split()
            cap = monitor.passed_cap(len(output))
        text = output.decode(errors="replace")
        if cap:
            self.stop()
            return Outcome(-9, text, limits.describe(cap))
        if not answer:
            raise ConnectionError("the server ended")
        code, self._spent, left = int(answer[0]), float(answer[1]), int(answer[2])
        if left:
            self.stop()
        cap = kernel_cap(code, text) if code else None
        return Outcome(code, text, cap and limits.describe(cap))
