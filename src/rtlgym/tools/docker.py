"""Docker Compose, for running a harness in its official setting."""

import os
import shutil
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from rtlgym.errors import SetupError
from rtlgym.tools import janitor
from rtlgym.tools.limits import MIB, Limits, Outcome, watch

PROJECT_FILE = "compose.yaml"


@dataclass(frozen=True)
class _WallLimits(Limits):
    """The engine's processes are not our children, so only wall time can be capped."""

    seconds: float = 0

    @property
    def wall_seconds(self) -> float:
        return self.seconds


@cache
def compose_command() -> tuple[str, ...]:
    for command in (("docker", "compose"), ("docker-compose",)):
        if _works([*command, "version"]):
            return command
    raise SetupError("--sandbox docker needs Docker Compose. Install Docker's compose plug-in, or leave the flag out.")


def require_engine() -> None:
    compose_command()
    if not _works(["docker", "info"]):
        raise SetupError("--sandbox docker needs a running Docker engine that this user may use; `docker info` fails.")


def compose(folder: Path, arguments: Sequence[str], seconds: float) -> Outcome:
    """Run a Compose command on the project in `folder`, which gives the project its name.

    Only `PROJECT_FILE` is read: left to itself, Compose also obeys an override file and a `.env` beside it.
    """
    options = ["--project-name", folder.name, "--file", PROJECT_FILE, "--env-file", os.devnull]
    return _run([*compose_command(), *options, *arguments], folder, seconds)


def _works(command: Sequence[str]) -> bool:
    with janitor.job_folder() as folder:
        return shutil.which(command[0]) is not None and _run(command, folder, 60).ok


def _run(command: Sequence[str], folder: Path, seconds: float) -> Outcome:
    # Compose fills ${NAME} in a data set's file from the environment, so it gets only what the client needs.
    env = {name: value for name, value in os.environ.items() if name.startswith(("DOCKER_", "XDG_", "PATH", "HOME"))}
    process = subprocess.Popen(
        command,
        cwd=folder,
        env=env,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        start_new_session=True,
    )
    janitor.remember(process.pid)
    return watch(process, [_WallLimits(cpu_seconds=seconds, output_bytes=128 * MIB, seconds=seconds)], folder)[0]
