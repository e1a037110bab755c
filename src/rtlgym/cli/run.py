"""`rtlgym run`: a whole pipeline from a recipe."""

from pathlib import Path
from typing import Annotated

import typer

from rtlgym.cli import options
from rtlgym.cli.grader import Ray, open_grader
from rtlgym.grading.settings import GraderSettings


def run(
    recipe: Annotated[str, typer.Argument(metavar="RECIPE", help="A TOML file, or a shipped recipe such as demo.")],
    log_path: Annotated[Path, typer.Option(help="The run folder.")],
    seed: Annotated[int | None, typer.Option(help="Run only this one of the recipe's seeds.")] = None,
    jobs: options.Jobs = None,
    sandbox: options.Sandbox = options.SandboxName.AUTO,
    ray: Ray = None,
) -> None:
    """Train in stages, and score the model before and after each. Run the same command again to resume."""
    from rtlgym.cli.output import print_text
    from rtlgym.pipeline.outcome import describe_outcome
    from rtlgym.pipeline.recipe import read_recipe
    from rtlgym.pipeline.run import run_recipe
    from rtlgym.pipeline.study import run_seed, run_study

    steps = read_recipe(recipe)
    with open_grader(jobs, sandbox, ray, GraderSettings()) as grader:
        if seed is not None:
            finished = run_seed(steps, seed, log_path, grader)
        else:
            finished = (run_study if steps.seeds else run_recipe)(steps, log_path, grader)
    print_text("\n" + describe_outcome(steps, finished))
