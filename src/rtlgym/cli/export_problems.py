"""`rtlgym export-problems`: problems for another trainer, or prompts for another program to answer."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from rtlgym.cli import options
from rtlgym.cli.generate import Split


def export_problems(
    problems: options.Problems,
    layout: Annotated[
        Literal["verl", "cvdp"], typer.Option("--format", help="verl's Parquet, or CVDP's JSON Lines of prompts.")
    ],
    output: Annotated[Path, typer.Option("--output", "-o", dir_okay=False, help="The file to write.")],
    count: Annotated[int | None, typer.Option(min=1, help="How many generated problems.")] = None,
    seed: Annotated[int, typer.Option(help="Fixes the generated problems.")] = 0,
    split: Annotated[Split | None, typer.Option(help="Default: train for verl, and test for cvdp.")] = None,
    ids: options.Ids = None,
    categories: options.Categories = None,
    difficulties: options.Difficulties = None,
    jobs: options.Jobs = None,
    sandbox: options.Sandbox = options.SandboxName.AUTO,
) -> None:
    """Write problems for verl to train on, or their prompts in CVDP's layout."""
    from rtlgym.grading.grader import Grader
    from rtlgym.integrations.problem_export import write_cvdp, write_verl
    from rtlgym.problems.sources import is_generated, load_problems
    from rtlgym.progress import notice

    filters = {"ids": ids or (), "categories": categories or (), "difficulties": difficulties or ()}
    split = split or (Split.TEST if layout == "cvdp" else Split.TRAIN)
    chosen = load_problems(problems, **filters, split=split, count=count, seed=seed)
    if layout == "cvdp":
        written = write_cvdp(chosen, output)
    elif is_generated(problems):
        written = write_verl(chosen, output, None)
    else:
        with Grader(jobs, sandbox=sandbox) as grader:
            written = write_verl(chosen, output, grader)
    notice(f"Wrote {written:,} problem{'s' * (written != 1)} to {output}")
