"""The grader that a command's flags ask for."""

from importlib.util import find_spec
from typing import TYPE_CHECKING, Annotated

import typer

from rtlgym.errors import SetupError
from rtlgym.grading.settings import GraderSettings

if TYPE_CHECKING:
    from rtlgym.grading.grader import Grader

Ray = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Grade on this Ray cluster, such as HOST:6379.")]


def open_grader(
    jobs: int | None, sandbox: str, ray: str | None, settings: GraderSettings, cache: bool = True
) -> "Grader":
    if ray is None:
        from rtlgym.grading.grader import Grader

        return Grader(jobs, cache, sandbox, settings=settings)
    if not find_spec("ray"):
        raise SetupError("--ray needs Ray. In a clone of rtlgym, run: pip install '.[ray]'")
    from rtlgym.cli.output import reserve_stdout
    from rtlgym.integrations.ray_cluster import ClusterGrader

    reserve_stdout()  # Ray tells of a lost worker there.
    return ClusterGrader(ray, jobs, cache, sandbox, settings)
