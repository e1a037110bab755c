"""The `official` protocol: a benchmark's own verdict, faults included. It takes the place of a problem's check."""

from rtlgym.grading.settings import Protocol
from rtlgym.problem import Problem


def repairs_under(protocol: str, problem: Problem) -> tuple[str, ...]:
    """The repairs to the benchmark's files that a verdict under `protocol` rests on."""
    return problem.official.repairs if protocol == Protocol.OFFICIAL and problem.official else problem.repairs
