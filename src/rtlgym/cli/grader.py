"""The grader that a command's flags ask for."""

from typing import TYPE_CHECKING, Annotated

import typer

from rtlgym.grading.settings import GraderSettings

if TYPE_CHECKING:
    from rtlgym.grading.grader import Grader

Ray = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Grade on this Ray cluster, such as HOST:6379.")]


def open_grader(
    jobs: int | None, sandbox: str, ray: str | None, settings: GraderSettings, cache: bool = True
) -> "Grader":
    from rtlgym.cli.output import reserve_stdout
    from rtlgym.integrations import grader_choice

    if ray is not None:
        reserve_stdout()  # Ray tells of a lost worker there.
    return grader_choice.open_grader(jobs, sandbox, ray, settings, cache)
