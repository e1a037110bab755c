"""`rtlgym export-problems`: problems for another trainer, or for another program to answer."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from rtlgym.cli import options, sampling
from rtlgym.errors import InputError
from rtlgym.evaluation.settings import Split
from rtlgym.rewards import RewardName

Layout = Literal["rtlgym", "trl", "verl", "openrlhf", "slime", "nemo-gym", "harbor", "cvdp"]

_FOR_SCORING = ("harbor", "cvdp")
_BY_ID = ("openrlhf", "slime", "nemo-gym", "cvdp")
_LAYOUT_HELP = "rtlgym's own file, a trainer's data, a folder of Harbor tasks, or prompts in CVDP's layout."


def export_problems(
    problems: options.Problems,
    output: Annotated[Path, typer.Option("--output", "-o", help="The file to write, or for harbor the folder.")],
    layout: Annotated[Layout, typer.Option("--format", help=_LAYOUT_HELP)] = "rtlgym",
    tasks: sampling.Tasks = None,
    count: Annotated[int | None, typer.Option(min=1, help="How many generated problems.")] = None,
    seed: Annotated[int, typer.Option(help="Fixes the generated problems.")] = 0,
    split: Annotated[Split | None, typer.Option(help="Default: test for harbor and cvdp, else train.")] = None,
    reward: Annotated[RewardName | None, typer.Option(help="What a Harbor task pays. Default: binary.")] = None,
    ids: options.Ids = None,
    categories: options.Categories = None,
    difficulties: options.Difficulties = None,
    jobs: options.Jobs = None,
    sandbox: options.Sandbox = options.SandboxName.AUTO,
) -> None:
    """Write problems as one file, for another trainer, or for a coding agent or any program to answer."""
    from rtlgym.audit.usability import usable_for_training
    from rtlgym.grading.grader import Grader
    from rtlgym.integrations.harbor.export import write_tasks
    from rtlgym.integrations.problem_export import check_packages, write_rows
    from rtlgym.problems.export import export
    from rtlgym.problems.sources import is_generated, load_problems
    from rtlgym.problems.tasks.derive import derive
    from rtlgym.progress import notice

    if layout != "harbor" and reward:
        raise InputError(
            f"--reward is for --format harbor; with {layout}, the reward is chosen where answers are graded"
        )
    if layout != "harbor" and output.is_dir():
        raise InputError(f"{output} is a folder; name a file")
    if tasks and layout in _BY_ID and not is_generated(problems):
        raise InputError(
            f"a row for {layout} holds only an id, and {problems} has no derived task under it. "
            "Write the tasks with --format rtlgym, and then export that file and grade against it"
        )
    check_packages(layout)
    filters = {"ids": ids or (), "categories": categories or (), "difficulties": difficulties or ()}
    split = split or ("test" if layout in _FOR_SCORING else "train")
    chosen = load_problems(problems, **filters, split=split, count=count, seed=seed)
    audited = layout not in _FOR_SCORING and not is_generated(problems)
    if layout == "rtlgym":
        with Grader(jobs, sandbox=sandbox) as grader:
            written = export(chosen, tasks or (), output, grader, seed)
    else:
        if tasks or audited:
            with Grader(jobs, sandbox=sandbox) as grader:
                chosen = derive(chosen, tasks or (), grader, seed)
                chosen = usable_for_training(chosen, grader) if audited else chosen
        if layout == "harbor":
            written = write_tasks(chosen, output, reward or RewardName.BINARY)
        else:
            written = write_rows(layout, chosen, output)
    notice(f"Wrote {written:,} problem{'s' * (written != 1)} to {output}")
