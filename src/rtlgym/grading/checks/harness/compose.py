"""`--sandbox docker`: the harness's own compose file in its own images, by CVDP's rule that every service exits 0.

Nothing is seeded or shimmed, and a check is a whole service. The design is still admitted and compiled by rtlgym.
"""

import os
import posixpath
import re
import secrets
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import yaml

from rtlgym.errors import SetupError
from rtlgym.formats.cvdp_harness import COMPOSE_FILE, read_harness
from rtlgym.grading.admission.design import Design
from rtlgym.grading.admission.mute import ENDED_TEXT
from rtlgym.grading.checks.harness.faults import MESSAGE_CHARS, shortened
from rtlgym.grading.context import BrokenProblem, GradingContext
from rtlgym.grading.simulators.compilation import compile_alone
from rtlgym.problem import Problem
from rtlgym.tools import docker
from rtlgym.tools.janitor import job_folder
from rtlgym.verdict import Stage, Status, Verdict

SERVICE_SECONDS = 600
DEFAULT_IMAGE = "nvidia/cvdp-sim:v1.0.0"
"""The tag that CVDP v1.1.0 has its users build. CVDP's own settings, OSS_SIM_IMAGE and OSS_PNR_IMAGE, override it."""

_BUILD_SECONDS = 1800
_PLAIN_KEYS = {"image", "build", "command", "entrypoint", "env_file", "environment", "working_dir", "volumes"}
_DOCKER_FAILED = 125
_ENDED = "The design ended the simulation early."


def judge(problem: Problem, design: Design, context: GradingContext) -> Verdict:
    return compile_alone(problem, design, context) or run_services(problem, design.files)


def run_services(problem: Problem, files: Mapping[str, str]) -> Verdict:
    services = [service.name for service in read_harness(problem.hidden).services]
    with project(problem, files) as folder:
        try:
            failures = [failure for name in services if (failure := _serve(folder, name))]
        finally:
            docker.compose(folder, ["down", "--remove-orphans", "--timeout", "0", "--rmi", "local"], 120)
    total = len(services)
    verdict = failures[0] if failures else Verdict(Status.PASSED, Stage.TEST, f"All {total} services passed.")
    ended = any(failure.feedback == _ENDED for failure in failures)
    return replace(verdict, checks_passed=0 if ended else total - len(failures), checks_total=total)


@contextmanager
def project(problem: Problem, files: Mapping[str, str]) -> Iterator[Path]:
    """A folder with the harness at its root and the design under `code`."""
    contents = {name: _with_images(text) for name, text in problem.hidden.items()}
    compose = _confined(yaml.safe_load(contents[COMPOSE_FILE]))
    contents |= {f"code/{name}": text for name, text in {**problem.context, **files}.items()}
    with job_folder() as root:
        folder = root / f"rtlgym-{secrets.token_hex(6)}"
        for name in ("code/rundir", "rundir", *(posixpath.dirname(name) for name in contents)):
            (folder / name).mkdir(parents=True, exist_ok=True)
        for name, text in contents.items():
            (folder / name).write_bytes(text.encode(errors="replace"))
        # Last, since a data set could give this file a second spelling.
        (folder / docker.PROJECT_FILE).write_text(yaml.safe_dump(compose, sort_keys=False))
        yield folder


def _with_images(text: str) -> str:
    for setting in ("OSS_SIM_IMAGE", "OSS_PNR_IMAGE"):
        text = text.replace(f"__{setting}__", os.environ.get(setting) or DEFAULT_IMAGE)
    return text


def _confined(compose: dict[str, Any]) -> dict[str, Any]:
    """The file's services alone. A data set must not be able to ask the engine for privileges or the host's files."""
    services = {}
    for name, service in compose["services"].items():
        service = {key: value for key, value in service.items() if key != "networks"}
        build = service.get("build", ".")
        build = build if isinstance(build, dict) else {"context": build}
        sources = [str(volume).partition(":")[0] for volume in service.get("volumes", [])]
        extra = (service.keys() - _PLAIN_KEYS) | (build.keys() - {"context", "dockerfile"})
        outside = [path for path in map(str, (*sources, *build.values())) if not _is_inside(path)]
        if extra or outside:
            raise BrokenProblem(f"its service {name!r} asks Docker for {', '.join(sorted({*extra, *outside}))}")
        services[name] = service | {
            "volumes": [*service.get("volumes", []), "./code:/code", "./rundir:/rundir"],
            "working_dir": "/code/rundir",
            "user": f"{os.getuid()}:{os.getgid()}",
            "mem_limit": "4g",
            "pids_limit": 256,
        }
        # Only a harness that installs a package as it starts needs a network.
        if "pip install" not in str(service.get("command")):
            services[name]["network_mode"] = "none"
    return {"services": services}


def _is_inside(path: str) -> bool:
    return re.fullmatch(r"[\w.][\w./-]*", path) is not None and ".." not in path


def _serve(folder: Path, service: str) -> Verdict | None:
    """Run one service. None means that it passed."""
    for step in (["pull", "--ignore-buildable", "--policy", "missing"], ["build"]):
        if not (ready := docker.compose(folder, [*step, "--", service], _BUILD_SECONDS)).ok:
            raise SetupError(f"Docker cannot get the image for {service!r}: {shortened(ready.output[-600:], 6)}")
    outcome = docker.compose(folder, ["run", "--rm", "-T", "-e", "HOME=/rundir", "--", service], SERVICE_SECONDS)
    messages = outcome.output[-MESSAGE_CHARS:]
    if outcome.exceeded:
        feedback = f"The service {service} passed its cap of {outcome.exceeded}."
        return Verdict(Status.RESOURCE_LIMIT, Stage.TEST, feedback, messages=messages)
    if outcome.code == _DOCKER_FAILED:
        raise SetupError(f"Docker cannot start {service!r}: {shortened(outcome.output)}")
    if ENDED_TEXT in outcome.output:
        return Verdict(Status.MISMATCH, Stage.TEST, _ENDED, messages=messages)
    if outcome.code:
        return Verdict(Status.MISMATCH, Stage.TEST, f"The service {service} failed.", messages=messages)
    return None
