"""Choosing the Yosys that a harness's thresholds assume.

A harness holds the cell and wire counts of the unchanged input, and does not say which Yosys gave them. So the input
is synthesised with each release in turn, until one gives those counts. Otherwise the nearest is taken.
"""

import math
import re
from pathlib import Path

from rtlgym.formats.cvdp_harness import Harness, Service
from rtlgym.grading.checks.harness.record import Record
from rtlgym.grading.checks.harness.run import Runner
from rtlgym.grading.checks.harness.toolchain import toolchain
from rtlgym.problem import Problem
from rtlgym.progress import notice
from rtlgym.tools.install import install_once
from rtlgym.tools.sandbox import Sandbox
from rtlgym.tools.yosys import RELEASES


def yosys_for(problem: Problem, harness: Harness, sandbox: Sandbox) -> str | None:
    """A release, or None for a harness that does not synthesise. The choice is kept in the cache."""
    service = next((service for service in harness.services if "yosys" in service.tools), None)
    if service is None:
        return None

    def choose(folder: Path) -> None:
        notice(f"Finding the Yosys release that the thresholds of {problem.id} were measured with")
        distances = {}
        for release in RELEASES:
            distances[release] = _distance(Runner(problem, harness, toolchain(harness, release), sandbox), service)
            if distances[release] == 0:
                break
        folder.mkdir()
        (folder / "release").write_text(min(distances, key=distances.__getitem__))

    return (install_once("yosys-choices/problem", [problem.digest, *RELEASES], choose) / "release").read_text()


def _distance(runner: Runner, service: Service) -> float:
    """How far the unchanged input's counts are from those that the harness holds, as a share of them."""
    held = {kind: int(count) for kind in ("cells", "wires") if (count := service.env.get(kind.upper(), "")).isdigit()}
    with runner.job({}) as job:
        runner.serve(job, service, {"RTLGYM_SEED": "0"}, Record())
        log = (job.read("code/rundir/synth.log") or b"").decode(errors="replace")
    found = dict(re.findall(r"Number of (cells|wires): +(\d+)", log))
    return sum(
        abs(int(found[kind]) / count - 1) if kind in found else math.inf for kind, count in held.items() if count
    )
