"""Grading on a Ray cluster. Each worker process keeps a grader of its own, so a node installs its own tools."""

import logging
import time
from collections.abc import Sequence
from functools import cache, lru_cache

import ray
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from rtlgym.errors import SetupError
from rtlgym.grading.admission.design import Code
from rtlgym.grading.grader import Grader
from rtlgym.grading.settings import GraderSettings
from rtlgym.integrations.node_affinity import NodeAffinity
from rtlgym.problem import Problem
from rtlgym.verdict import Stage, Status, Verdict

_TRIES_AFTER_A_CRASH = 5
_JOBS_A_CORE = 16
"""A problem's answers queue on one node, so the answers that are out must span enough problems for every node."""
_MOST_JOBS = 4096
_SECONDS_BETWEEN_LOOKS = 5


class ClusterGrader(Grader):
    """Its threads wait for the cluster's verdicts. `jobs` is how many answers or groups are out at once."""

    def __init__(self, address: str, jobs: int | None, cache: bool, sandbox: str, settings: GraderSettings) -> None:
        try:
            ray.init(address, ignore_reinit_error=True, logging_level=logging.ERROR, log_to_driver=False)
        except (ConnectionError, ValueError, ray.exceptions.RayError) as error:
            raise SetupError(f"cannot reach a Ray cluster at {address}: {error}") from error
        cores = max(1, int(ray.cluster_resources().get("CPU", 0)))
        super().__init__(jobs or min(_JOBS_A_CORE * cores, _MOST_JOBS), cache, sandbox, settings=settings)
        self._remote = ray.remote(num_cpus=1, max_retries=_TRIES_AFTER_A_CRASH)(_on_node)
        self._choices = (cache, sandbox)
        self._affinity = NodeAffinity()

    def _verdicts(self, problem: Problem, answers: Sequence[Code], seed: int, analysed: bool) -> list[Verdict]:
        try:
            cores = _cores_by_node(time.monotonic() // _SECONDS_BETWEEN_LOOKS)
            with self._affinity.node_for(problem.digest, cores) as node:
                # Being soft, this lets Ray choose another node if that one is gone.
                remote = self._remote.options(scheduling_strategy=NodeAffinitySchedulingStrategy(node, soft=True))
                sent = remote.remote(*self._choices, self.settings, problem, answers, seed, analysed)
                verdicts: list[Verdict] = ray.get(sent)
        except ray.exceptions.RayError as error:
            feedback = f"The cluster failed: {getattr(error, 'cause', error)}"
            return [Verdict(Status.ERROR, Stage.EXTRACT, feedback)] * len(answers)
        return verdicts


@lru_cache(1)
def _cores_by_node(moment: float) -> dict[str, float]:
    """Where no node has a core yet, a task that is meant for ours waits until the cluster grows."""
    nodes = (node for node in ray.nodes() if node["Alive"] and node["Resources"].get("CPU", 0) >= 1)
    return {node["NodeID"]: node["Resources"]["CPU"] for node in nodes} or {ray.get_runtime_context().get_node_id(): 1}


@cache
def _node_grader(cached: bool, sandbox: str, settings: GraderSettings) -> Grader:
    return Grader(1, cached, sandbox, settings=settings)


def _on_node(
    cached: bool,
    sandbox: str,
    settings: GraderSettings,
    problem: Problem,
    answers: Sequence[Code],
    seed: int,
    analysed: bool,
) -> list[Verdict]:
    grader = _node_grader(cached, sandbox, settings)
    return grader.submit(lambda: grader._verdicts(problem, answers, seed, analysed)).result()
