"""What a task's `tests/test.sh` runs. Where the grader fails there is no reward file, which is an error to Harbor."""

import json
import sys
from pathlib import Path

import typer

from rtlgym.errors import RtlgymError
from rtlgym.grading.grader import Grader
from rtlgym.grading.judge import MAX_REPLY_CHARS
from rtlgym.grading.settings import GraderSettings
from rtlgym.integrations.packed_problem import unpack
from rtlgym.problem import Problem
from rtlgym.progress import notice
from rtlgym.rewards import Reward

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)


@app.command()
def prepare(packed: Path, reward: str) -> None:
    """Install the problem's tools, while the image is built."""
    with Grader(cache=False, settings=GraderSettings().for_reward(Reward(reward))) as grader:
        grader.prepare([unpack(packed.read_text(), str(packed))])


@app.command()
def grade(packed: Path, reward: str, workdir: Path, logs: Path) -> None:
    """Grade the agent's files, and write the verdict and the reward."""
    problem, score = unpack(packed.read_text(), str(packed)), Reward(reward)
    with Grader(cache=False, settings=GraderSettings().for_reward(score)) as grader:
        verdict = grader.grade(problem, _answer(problem, workdir.resolve()))
    value = score(verdict)
    (logs / "verdict.json").write_text(json.dumps({"id": problem.id, "reward": value, **verdict.to_dict()}) + "\n")
    if value is None:
        raise RtlgymError(verdict.feedback)
    (logs / "reward.txt").write_text(f"{value}\n")
    notice(f"{verdict.status}: {verdict.feedback}")


def _answer(problem: Problem, workdir: Path) -> str:
    """The target files, as the answer of an agent episode. A link could lead to the reference, so it counts as none."""
    files = []
    for name in problem.targets:
        if (path := workdir / name).is_file() and path.resolve().is_relative_to(workdir):
            with path.open(encoding="utf-8-sig", errors="replace") as file:
                files.append({name: file.read(MAX_REPLY_CHARS + 1)})
    return json.dumps({"code": files}) if files else ""


if __name__ == "__main__":
    try:
        app()
    except (RtlgymError, OSError) as error:
        notice(f"rtlgym: {error}")
        sys.exit(2)
