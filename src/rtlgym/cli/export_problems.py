"""`rtlgym export-problems`: problems for another trainer, or for another program to answer."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from rtlgym.cli import options
from rtlgym.cli.generate import Split
from rtlgym.errors import InputError
from rtlgym.rewards import RewardName

Layout = Literal["trl", "verl", "openrlhf", "slime", "nemo-gym", "harbor", "cvdp"]

_FOR_SCORING = ("harbor", "cvdp")
_LAYOUT_HELP = "A trainer's data, a folder of Harbor tasks, or prompts in CVDP's layout."


def export_problems(
    problems: options.Problems,
    layout: Annotated[Layout, typer.Option("--format", help=_LAYOUT_HELP)],
    output: Annotated[Path, typer.Option("--output", "-o", help="The file to write, or for harbor the folder.")],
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
    """Write problems for another trainer to train on, or for a coding agent or any program to answer."""
    from rtlgym.audit.usability import usable_for_training
    from rtlgym.grading.grader import Grader
    from rtlgym.integrations.harbor.export import write_tasks
    from rtlgym.integrations.problem_export import check_packages, write_rows
    from rtlgym.problems.sources import is_generated, load_problems
    from rtlgym.progress import notice

    if layout != "harbor" and reward:
        raise InputError(
            f"--reward is for --format harbor; with {layout}, the reward is chosen where answers are graded"
        )
    if layout != "harbor" and output.is_dir():
        raise InputError(f"{output} is a folder; name a file")
    check_packages(layout)
    filters = {"ids": ids or (), "categories": categories or (), "difficulties": difficulties or ()}
    split = split or (Split.TEST if layout in _FOR_SCORING else Split.TRAIN)
    chosen = load_problems(problems, **filters, split=split, count=count, seed=seed)
    if layout not in _FOR_SCORING and not is_generated(problems):
        with Grader(jobs, sandbox=sandbox) as grader:
            chosen = usable_for_training(chosen, grader)
    if layout == "harbor":
        chosen = write_tasks(chosen, output, reward or RewardName.BINARY)
    else:
        write_rows(layout, chosen, output)
    notice(f"Wrote {len(chosen):,} problem{'s' * (len(chosen) != 1)} to {output}")
