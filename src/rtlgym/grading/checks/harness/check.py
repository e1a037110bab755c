"""From a run of the harness to a verdict, with the guard on signals that the test drives."""

import hashlib
import re
from dataclasses import replace
from functools import cache
from pathlib import PurePosixPath

from pydantic import TypeAdapter

from rtlgym.formats.cvdp_harness import read_harness
from rtlgym.grading.admission.design import Design
from rtlgym.grading.admission.scope import AdmissionScope, admission_scope
from rtlgym.grading.checks.design_check import DesignCheck, admit_design, reference_design
from rtlgym.grading.checks.harness import compose
from rtlgym.grading.checks.harness.cocotb_names import names_used_by
from rtlgym.grading.checks.harness.defaults import parameters_without_value
from rtlgym.grading.checks.harness.record import Record
from rtlgym.grading.checks.harness.run import Runner
from rtlgym.grading.checks.harness.synthesis import yosys_for
from rtlgym.grading.checks.harness.toolchain import inside_files, toolchain
from rtlgym.grading.checks.harness.verdict import verdict_of
from rtlgym.grading.context import GradingContext
from rtlgym.grading.settings import SimulatorName
from rtlgym.problem import Problem
from rtlgym.tools import docker, harness_python, verilator, yosys
from rtlgym.verdict import Stage, Status, Verdict
from rtlgym.verilog.names import unit_names

_RECORD = TypeAdapter(Record)


@cache
def versions() -> dict[str, str]:
    """The pinned versions of what harnesses run on. This installs nothing."""
    return {
        "harness-python": harness_python.PYTHON,
        "harness-shims": hashlib.sha256(repr(inside_files()).encode()).hexdigest()[:8],
        "cocotb": ", ".join(harness_python.COCOTB.values()),
        "pytest": harness_python.PYTEST,
        "verilator": verilator.version(),
        "harness-yosys": ", ".join(yosys.RELEASES),
    }


class HarnessCheck(DesignCheck):
    def scope(self, problem: Problem, context: GradingContext) -> AdmissionScope:
        """A harness lists the files that it compiles, names modules anywhere, and may count on their time unit."""
        text = "\n".join(problem.hidden.values())
        uncompiled = [name for name in {**problem.context, **problem.hidden} if PurePosixPath(name).name not in text]
        scope = context.parse(admission_scope, problem, uncompiled)
        given = {name for source in problem.unchanged.values() for name in unit_names(source)}
        named = given | set(re.findall(r"\w+", text)) | {PurePosixPath(target).stem for target in problem.targets}
        return replace(scope, wanted=scope.wanted | (named - scope.outside), keeps_timescale=True)

    def prepare(self, problem: Problem, context: GradingContext) -> None:
        """Install what this problem's harness needs, and nothing else."""
        if context.docker:
            docker.require_engine()
        else:
            runner_for(problem, context)

    def versions(self) -> dict[str, str]:
        return versions()

    def judge(self, problem: Problem, submission: Design, context: GradingContext, seed: int = 0) -> Verdict:
        """`seed` seeds every source of chance in the harness."""
        return replace(self._verdict(problem, submission, context, seed), simulator=SimulatorName.ICARUS)

    def _verdict(self, problem: Problem, submission: Design, context: GradingContext, seed: int) -> Verdict:
        if context.docker:
            return compose.judge(problem, submission, context)
        verdict = judge_record(problem, runner_for(problem, context).run(submission.files, seed), context, seed)
        if verdict.status is Status.MISMATCH and verdict.checks_passed:
            baseline = context.cached(problem, f"harness baseline {seed}", lambda: _baseline(problem, context, seed))
            return replace(verdict, baseline=baseline)
        return verdict

    def required_names(self, problem: Problem, context: GradingContext) -> set[str]:
        return super().required_names(problem, context) | names_used_by(problem.hidden)

    def unstated_defaults(self, problem: Problem, context: GradingContext) -> list[str]:
        """The parameters that the specification gives no value, and that the harness neither sets nor reads."""
        unstated = parameters_without_value("\n".join([problem.prompt, *problem.context.values()]))
        harness = re.sub(r"#.*", "", "\n".join(problem.hidden.values()))
        return sorted(name for name in unstated if not re.search(rf"""(["'.]){name}\b""", harness))


def runner_for(problem: Problem, context: GradingContext) -> Runner:
    def make() -> Runner:
        harness = read_harness(problem.hidden)
        return Runner(
            problem, harness, toolchain(harness, yosys_for(problem, harness, context.sandbox)), context.sandbox
        )

    return context.cached(problem, "harness runner", make)


def judge_record(problem: Problem, record: Record, context: GradingContext, seed: int) -> Verdict:
    verdict = verdict_of(record, lambda: _control_run(problem, context, seed))
    if verdict.status in (Status.PASSED, Status.MISMATCH):
        for event in record.all("overwritten"):
            if not _may_change(event.name, event.message, problem, context):
                feedback = f"The test drives {event.name}, and the design changes it. Declare it as an input."
                return Verdict(Status.COMPILE_ERROR, Stage.PORTS, feedback)
    return verdict


def _control_run(problem: Problem, context: GradingContext, seed: int) -> Record:
    """One that met a cap, or counted no test, may be the fault of the machine or the moment, so it is not stored."""

    def is_lasting(record: Record) -> bool:
        return bool(record.checks[1]) and not any(outcome.exceeded for outcome in record.outcomes.values())

    name = f"control run {seed} {versions()} {context.simulator.versions()}"
    return context.stored(problem, name, lambda: runner_for(problem, context).control_run(seed), _RECORD, is_lasting)


def _may_change(signal: str, kind: str, problem: Problem, context: GradingContext) -> bool:
    """Whether the problem itself has `signal` as this kind of thing: an `output`, an `inout` or a `variable`."""
    if kind == "inout" and re.search("(?i)inout|bi-?directional", "".join([problem.prompt, *problem.context.values()])):
        return True
    known = reference_design(problem, context) if problem.reference else _unchanged(problem, context)
    if known is None or known.ports is None:
        return False
    declared = next((port.direction for port in known.ports if port.name == signal), "variable")
    return kind == declared and signal in re.findall(r"\w+", "\n".join(known.files.values()))


def _unchanged(problem: Problem, context: GradingContext) -> Design | None:
    if not problem.unchanged:
        return None
    design = context.cached(problem, "unchanged input", lambda: admit_design(problem, problem.unchanged, context))
    return None if design.refusal else design


def _baseline(problem: Problem, context: GradingContext, seed: int) -> int:
    """The checks that the unchanged input passes."""
    if (design := _unchanged(problem, context)) is None:
        return 0
    return judge_record(problem, runner_for(problem, context).run(design.files, seed), context, seed).checks_passed


CHECK = HarnessCheck()
