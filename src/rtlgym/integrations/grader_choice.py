"""A grader on this machine, or on a Ray cluster."""

from importlib.util import find_spec

from rtlgym.errors import SetupError
from rtlgym.grading.grader import Grader
from rtlgym.grading.settings import GraderSettings


def open_grader(
    jobs: int | None, sandbox: str, ray: str | None, settings: GraderSettings, cache: bool = True
) -> Grader:
    if ray is None:
        return Grader(jobs, cache, sandbox, settings=settings)
    if not find_spec("ray"):
        raise SetupError("--ray needs Ray. In a clone of rtlgym, run: pip install '.[ray]'")
    from rtlgym.integrations.ray_cluster import ClusterGrader

    return ClusterGrader(ray, jobs, cache, sandbox, settings)
