"""The sandbox, and the jobs that run in it.

A program sees the system's programs, the tools that its job names and the job's own folders, and nothing else. It
has no network and a scrubbed environment. It shares the kernel with us: this is no virtual machine.
"""

import errno
import os
import platform
import secrets
import shlex
import shutil
import stat
import subprocess
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

from rtlgym.errors import InputError, SetupError
from rtlgym.progress import notice
from rtlgym.tools import janitor, shared_libraries
from rtlgym.tools.limits import MIB, Killed, Limits, Outcome, was_killed, watch
from rtlgym.tools.programs import BUBBLEWRAP, find

_SYSTEM = [
    path
    for path in map(Path, ("/usr", "/bin", "/sbin", "/lib", "/lib64", "/etc/alternatives", "/etc/ld.so.cache"))
    if path.exists()
]
_ISOLATING = ("bubblewrap", "landlock")
_NOT_LAUNCHED = ("bwrap: ", "landlock: ", "sh: 1: exec: ", "sh: line 1: exec: ")


class Step(NamedTuple):
    """A command, its caps, and the subfolder that it runs in, if any."""

    command: Sequence[str]
    limits: Limits
    subfolder: str = ""

    def shell(self) -> str:
        return f"cd {shlex.quote(self.subfolder)} || exit;" * bool(self.subfolder) + self.limits.shell(self.command)


@dataclass(frozen=True)
class Sandbox:
    """One way to confine programs: `bubblewrap`, `landlock`, or `none`, which only applies the caps."""

    name: str

    @contextmanager
    def job(self, tools: Iterable[Path] = (), folders: Sequence[str] = ("job",)) -> Iterator["Job"]:
        """A job with empty `folders` and `tmp`, removed afterwards. Programs can also read and run `tools`."""
        with janitor.job_folder() as root:
            job = Job(self, root, tuple(tools), (*folders, "tmp"))
            for folder in job.folders:
                (job.root / folder).mkdir()
            yield job


@dataclass(frozen=True)
class Job:
    """Folders that programs share for a while. A file's name starts with its folder: `job/design.sv`."""

    sandbox: Sandbox
    root: Path
    tools: tuple[Path, ...]
    folders: tuple[str, ...]

    def inside(self, name: str) -> str:
        """The absolute path of `name` as programs see it. Only bubblewrap can put the folders at the root."""
        return f"/{name}" if self.sandbox.name == "bubblewrap" else str(self.root / name)

    def write(self, folder: str, files: Mapping[str, str]) -> None:
        for name, text in files.items():
            path = self._contained(f"{folder}/{name}")
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(text.encode(errors="replace"))

    def read(self, name: str) -> bytes | None:
        """A file that a program left, or None. Links out of the job, pipes and devices count as missing."""
        try:
            path = self._contained(name)
            return path.read_bytes() if stat.S_ISREG(path.stat().st_mode) else None
        except (OSError, InputError):
            return None

    def run(
        self, command: Sequence[str], limits: Limits, cwd: str | None = None, env: Mapping[str, str] | None = None
    ) -> Outcome:
        """Run a program to its end, or to a cap. SetupError means that it could not be launched."""
        return self.run_in_turn([Step(command, limits)], cwd, env)[0]

    def run_in_turn(
        self, steps: Sequence[Step], cwd: str | None = None, env: Mapping[str, str] | None = None
    ) -> list[Outcome]:
        """As `run` for each program until one fails, with one start of the sandbox."""
        *firsts, last = (step.shell() for step in steps)
        mark = secrets.token_hex(16)  # A compiler quotes the design, which must not be able to print this.
        script = "".join(f"({first}) || exit; printf {mark};" for first in firsts) + last
        process = self.start(["/bin/sh", "-c", script, "sh"], cwd, env, subprocess.DEVNULL)
        outcomes = watch(process, [step.limits for step in steps], self.root, mark.encode())
        program = steps[len(outcomes) - 1].command[0]
        if outcomes[-1].code and outcomes[-1].output.startswith(_NOT_LAUNCHED):
            raise SetupError(f"cannot launch {program}: {outcomes[-1].output.strip()}")
        if not outcomes[-1].exceeded and was_killed(outcomes[-1].code, outcomes[-1].output):
            raise Killed(Path(program).name)
        self.check_disk(outcomes[-1])
        return outcomes

    def check_disk(self, outcome: Outcome) -> None:
        """A program that cannot write may say nothing of it, and then the design would get the blame."""
        disk = shutil.disk_usage(self.root)
        if outcome.exceeded is None and disk.total and disk.free < MIB:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), str(self.root.parent))

    def start(
        self, command: Sequence[str], cwd: str | None, env: Mapping[str, str] | None, stdin: int
    ) -> subprocess.Popen[bytes]:
        """Start a confined program in a process group of its own, with no caps."""
        cwd = cwd or self.folders[0]
        tmp = self.inside("tmp")
        path = [str(folder) for folder in self.tools if folder.name == "bin"] + ["/usr/local/bin", "/usr/bin", "/bin"]
        env = {"PATH": ":".join(path), "HOME": tmp, "TMPDIR": tmp, "LANG": "C.UTF-8", **(env or {})}
        variable, libraries = shared_libraries.VARIABLE, shared_libraries.library_path(self.tools)
        if users := os.environ.get(variable):
            # The launcher needs all of the user's folders, and the program gets only those that it is shown.
            inner = ":".join(filter(None, [env.get(variable), *map(str, libraries)]))
            command = ["/bin/sh", "-c", f'export {variable}="$1"; shift; exec "$@"', "sh", inner, *command]
            env[variable] = ":".join(filter(os.path.isabs, users.split(":")))
        process = subprocess.Popen(
            [*self._launcher(cwd, libraries), *command],
            cwd=self.root / cwd,
            env=env,
            stdin=stdin,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )
        janitor.remember(process.pid)
        return process

    def _contained(self, name: str) -> Path:
        path = Path(os.path.realpath(self.root / name))
        if not path.is_relative_to(self.root):
            raise InputError(f"the file name {name!r} does not stay inside its folder")
        return path

    def _launcher(self, cwd: str, libraries: Sequence[Path]) -> list[str]:
        others = (path for path in libraries if not any(map(path.is_relative_to, (*_SYSTEM, *self.tools))))
        shown = [str(path) for path in (*_SYSTEM, *others, *self.tools)]
        if self.sandbox.name == "bubblewrap":
            words = [str(find(BUBBLEWRAP).path), "--unshare-all", "--die-with-parent", "--cap-drop", "ALL"]
            for folder in self.folders:
                words += ["--bind", str(self.root / folder), f"/{folder}"]
            for path in shown:
                words += ["--ro-bind", path, path]
            words += ["--proc", "/proc", "--dev", "/dev", "--remount-ro", "/", "--remount-ro", "/dev"]
            return [*words, "--chdir", f"/{cwd}", "--"]
        if self.sandbox.name == "landlock":
            rules = [f"r:{path}" for path in (*shown, "/dev/urandom", "/dev/zero")] + ["w:/dev/null"]
            rules += [f"w:{self.root / folder}" for folder in self.folders]
            return [sys.executable, "-I", "-S", str(Path(__file__).with_name("landlock.py")), *rules, "--"]
        return []


def choose_sandbox(name: str = "auto") -> Sandbox:
    """The sandbox called `name`, or for `auto` the one in `RTLGYM_SANDBOX` or else the best that works here."""
    if name == "auto":
        name = os.environ.get("RTLGYM_SANDBOX") or name
    if name == "none":
        _warn_of_no_sandbox()
        return Sandbox(name)
    if name not in ("auto", "docker", *_ISOLATING):
        raise InputError(f"unknown sandbox {name!r}; choose from auto, bubblewrap, landlock, docker, none")
    # Docker runs harnesses only. Everything else still needs a local sandbox.
    candidates = [name] if name in _ISOLATING else _ISOLATING
    for candidate in candidates:
        if sandbox_fault(candidate) is None:
            return Sandbox(candidate)
    faults = "; ".join(f"{candidate}: {sandbox_fault(candidate)}" for candidate in candidates)
    cause = (
        "This container runs under gVisor, which has no Landlock and lacks namespaces that bubblewrap needs."
        if _under_gvisor()
        else "rtlgym needs Linux with user namespaces or Landlock (5.13 or newer); gVisor, for one, has neither."
    )
    raise SetupError(
        f"no sandbox works here ({faults}). {cause} "
        "You can use another container runtime or a virtual machine, or grade on another machine with `rtlgym serve`. "
        "To run a model's code unconfined, on a machine that you can afford to lose, pass --sandbox none "
        "or set RTLGYM_SANDBOX=none."
    )


def _under_gvisor() -> bool:
    """Its kernel gives a made-up version, which is always the same."""
    kernel = platform.uname()
    return "gvisor" in kernel.release.lower() or kernel.version == "#1 SMP Sun Jan 10 15:06:54 PST 2016"


@cache
def _warn_of_no_sandbox() -> None:
    """Once. The choice may come from a variable that was set long ago."""
    notice("Warning: the sandbox is `none`, so a model's code and a data set's harness run unconfined.")


@cache
def sandbox_fault(name: str) -> str | None:
    """Why the sandbox called `name` does not work here, or None if it does."""
    if sys.platform != "linux":
        return "this is not Linux"
    try:
        with Sandbox(name).job() as job:
            outcome = job.run(["true"], Limits())
    except SetupError as error:
        return str(error).removeprefix("cannot launch true: ")
    return None if outcome.ok else outcome.output.strip() or f"exit status {outcome.code}"
