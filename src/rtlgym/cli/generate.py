"""`rtlgym generate`: write generated problems to a file in the native format."""

import math
from collections.abc import Iterable
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from rtlgym.cli import options
from rtlgym.evaluation.settings import Split
from rtlgym.problem import Problem


class SourceName(StrEnum):
    GENERATED = "generated"
    COMPOSED = "composed"
    WRITTEN = "written"


def generate(
    output: Annotated[Path, typer.Option("--output", "-o", dir_okay=False, help="The JSON Lines file to write.")],
    count: Annotated[int, typer.Option(min=1, help="How many problems.")],
    source: Annotated[SourceName, typer.Option(help="Families, composed designs, or written problems.")] = (
        SourceName.GENERATED
    ),
    seed: Annotated[int, typer.Option(help="The same seed gives the same problems.")] = 0,
    split: Annotated[
        Split, typer.Option(help="test shares no design with train, and unseen shares no family.")
    ] = "train",
    family: Annotated[list[str] | None, typer.Option(help="Only this family. May repeat, or be a list: a,b.")] = None,
    difficulties: options.Difficulties = None,
    task: Annotated[
        list[str] | None,
        typer.Option(
            metavar="KIND", help="write (default), complete, fix, modify, optimise, restate, testbench. May repeat."
        ),
    ] = None,
    jobs: options.Jobs = None,
    sandbox: options.Sandbox = options.SandboxName.AUTO,
) -> None:
    """Write generated problems, each with a reference design."""
    from rtlgym.formats.native import write_problems
    from rtlgym.grading.grader import Grader
    from rtlgym.problems.sources import generate_from
    from rtlgym.problems.tasks.derive import WRITE, derive, task_kinds
    from rtlgym.progress import notice, progress

    spec = f"{source}:{','.join(family or ())}"
    kinds = task_kinds(task or ())
    designs = math.ceil(count / len(kinds))
    problems: Iterable[Problem] = progress(
        generate_from(spec, designs, seed, split, difficulties or ()), designs, "Generating"
    )
    if kinds != [WRITE]:
        with Grader(jobs, sandbox=sandbox) as grader:
            problems = derive(list(problems), kinds, grader, seed)[:count]
        count = len(problems)
    write_problems(problems, output)
    notice(f"Wrote {count:,} {split} problem{'s' * (count > 1)} to {output}")
