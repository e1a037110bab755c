"""Writing the tasks. The agent's container is built from `environment/`, and the verifier's own from `tests/`."""

import hashlib
import json
import os
import re
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from rtlgym.errors import InputError
from rtlgym.integrations.harbor.own_wheel import write_own_wheel
from rtlgym.integrations.packed_problem import pack
from rtlgym.policies.context_window import encodable
from rtlgym.problem import CheckKind, Problem
from rtlgym.progress import notice, progress
from rtlgym.tools.atomic_folder import atomic_folder

_WORKDIR = "/app"
_TEMPLATES = Environment(
    loader=PackageLoader(__package__), undefined=StrictUndefined, keep_trailing_newline=True, trim_blocks=True
)
_TEMPLATES.filters["toml"] = lambda text: json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")
_RENDERED = ("instruction.md", "task.toml", "environment/Dockerfile", "tests/Dockerfile", "tests/test.sh")


def write_tasks(problems: Sequence[Problem], folder: Path, reward: str) -> int:
    """Returns the number of tasks. `folder` appears only once it is whole."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} exists already; name a new or empty folder for the tasks")
    kept = [problem for problem in problems if not problem.unsupported and problem.check is not CheckKind.COMPILE_ONLY]
    if not kept:
        raise InputError(f"none of the {len(problems)} problems has a test that rtlgym can run")
    if len(kept) < len(problems):
        notice(f"Leaving out {len(problems) - len(kept)} of {len(problems)} problems, which have no test that can run.")
    with atomic_folder(folder) as draft:
        wheel = write_own_wheel(draft.parent)
        for problem in progress(kept, len(kept), "Writing tasks"):
            _write_task(problem, draft / _task_name(problem.id), wheel, reward)
    return len(kept)


def _task_name(id: str) -> str:
    """Harbor allows few characters. A hash keeps apart the ids that differ only in others."""
    name = re.sub(r"[^A-Za-z0-9]+", "-", id).strip("-")[:80] or "task"
    plain = re.fullmatch(r"[A-Za-z0-9][\w-]{0,99}", id, re.ASCII)
    return id if plain else f"{name}-{hashlib.sha256(ascii(id).encode()).hexdigest()[:8]}"


def _write_task(problem: Problem, folder: Path, wheel: Path, reward: str) -> None:
    values = {"problem": problem, "name": folder.name, "wheel": wheel.name, "reward": reward, "workdir": _WORKDIR}
    solution = {name: problem.reference[name] for name in problem.targets if name in problem.reference}
    rendered = (*_RENDERED, "solution/solve.sh") if solution else _RENDERED
    _write(folder, {name: _TEMPLATES.get_template(f"{name}.jinja").render(values) for name in rendered})
    _write(folder / "environment" / "files", problem.context)
    _write(folder / "solution" / "files", solution)
    _write(folder / "tests", {"problem.json": pack(problem)})
    for script in folder.glob("*/*.sh"):
        script.chmod(0o755)
    try:
        os.link(wheel, folder / "tests" / wheel.name)
    except OSError:  # Some file systems have no hard links.
        shutil.copy(wheel, folder / "tests")


def _write(folder: Path, files: Mapping[str, str]) -> None:
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(encodable(text).encode())
