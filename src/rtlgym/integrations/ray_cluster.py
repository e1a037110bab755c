"""Grading on a Ray cluster. Each worker process keeps a grader of its own, so a node installs its own tools."""

import logging
from functools import cache

import ray

from rtlgym.errors import SetupError
from rtlgym.grading.admission.design import Code
from rtlgym.grading.grader import Grader
from rtlgym.grading.settings import GraderSettings
from rtlgym.problem import Problem
from rtlgym.verdict import Stage, Status, Verdict

_TRIES_AFTER_A_CRASH = 5
_JOBS_A_CORE = 2
"""One answer is on its way while another is graded."""


class ClusterGrader(Grader):
    """Its threads wait for the cluster's verdicts. `jobs` is how many answers are out at once."""

    def __init__(self, address: str, jobs: int | None, cache: bool, sandbox: str, settings: GraderSettings) -> None:
        try:
            ray.init(address, ignore_reinit_error=True, logging_level=logging.ERROR, log_to_driver=False)
        except (ConnectionError, ValueError, ray.exceptions.RayError) as error:
            raise SetupError(f"cannot reach a Ray cluster at {address}: {error}") from error
        cores = max(1, int(ray.cluster_resources().get("CPU", 0)))
        super().__init__(jobs or _JOBS_A_CORE * cores, cache, sandbox, settings=settings)
        self._remote = ray.remote(num_cpus=1, max_retries=_TRIES_AFTER_A_CRASH)(_on_node)
        self._choices = (cache, sandbox)

    def _verdict(self, problem: Problem, code: Code, seed: int, analysed: bool) -> Verdict:
        try:
            sent = self._remote.remote(*self._choices, self.settings, problem, code, seed, analysed)
            verdict: Verdict = ray.get(sent)
        except ray.exceptions.RayError as error:
            return Verdict(Status.ERROR, Stage.EXTRACT, f"The cluster failed: {getattr(error, 'cause', error)}")
        return verdict


@cache
def _node_grader(cached: bool, sandbox: str, settings: GraderSettings) -> Grader:
    return Grader(1, cached, sandbox, settings=settings)


def _on_node(
    cached: bool, sandbox: str, settings: GraderSettings, problem: Problem, code: Code, seed: int, analysed: bool
) -> Verdict:
    grader = _node_grader(cached, sandbox, settings)
    return grader.submit(lambda: grader._verdict(problem, code, seed, analysed)).result()
