"""The questions that the audit puts to one problem, and their answers."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import asdict, dataclass, field, replace

from rtlgym.audit.harness_stub import harness_stub
from rtlgym.audit.required_names import unnamed
from rtlgym.grading.admission.flat_reference import flat_reference
from rtlgym.grading.analysis.coverage import coverage_of
from rtlgym.grading.checks.design_check import reference_design
from rtlgym.grading.context import BrokenProblem
from rtlgym.grading.grader import Grader
from rtlgym.grading.stubs import stub_files
from rtlgym.problem import TESTBENCH, CheckKind, Problem
from rtlgym.verdict import Coverage, Stage, Status, Verdict
from rtlgym.verilog.mutants import mutants, without_initial_state

_WEAK_SHARE = 0.5
_SPEAKS_OF_A_START = re.compile(r"initial|power[- ]?(up|on)|start", re.IGNORECASE)
_BLOCKING = {
    "unsupported",
    "no-prompt",
    "no-test",
    "error",
    "reference-invalid",
    "needs-testbench",
    "reference-fails",
    "stub-passes",
    "unchanged-passes",
    "unnamed",
    "unstable",
}


@dataclass
class Audit:
    """What was found. None stands for a question that could not be put."""

    id: str
    causes: dict[str, str] = field(default_factory=dict)
    reference_passes: bool | None = None
    stub_passes: bool | None = None
    unchanged_passes: bool | None = None
    stable: bool | None = None
    mutants_caught: int = 0
    mutants_total: int = 0
    coverage: Coverage | None = None

    @property
    def usable(self) -> bool:
        return not _BLOCKING & self.causes.keys()

    @property
    def findings(self) -> list[str]:
        return [f"{cause}: {detail}" for cause, detail in self.causes.items()]

    @property
    def reason(self) -> str | None:
        """Why the problem is not usable, in words that others with the same fault share."""
        cause = next((cause for cause in self.causes if cause in _BLOCKING), None)
        return f"{cause} ({self.causes[cause]})" if cause == "unsupported" else cause

    def to_dict(self) -> dict[str, object]:
        facts = {name: value for name, value in asdict(self).items() if name != "causes"}
        return {"id": self.id, "usable": self.usable, "findings": self.findings, **facts}


class Auditor:
    """Works on one of the grader's threads."""

    def __init__(self, problem: Problem, grader: Grader) -> None:
        self.problem = problem
        self.grader = grader
        self.context = grader.context
        self.audit = Audit(problem.id)
        self.found = self.audit.causes

    def run(self, mutant_count: int, seeds: int, coverage: bool) -> Audit:
        if self.problem.unsupported:
            self.found["unsupported"] = self.problem.unsupported
        elif self.problem.check is CheckKind.COMPILE_ONLY:
            self.found["no-test"] = "The problem has neither a reference nor a testbench."
        else:
            try:
                self._examine(mutant_count, seeds)
                if coverage and self.audit.reference_passes:
                    self._measure_coverage()
            except BrokenProblem as error:
                self._explain(str(error))
        return self.audit

    def _explain(self, error: str) -> None:
        """Where rtlgym makes the test, a problem is broken by its reference."""
        problem = self.problem
        if problem.check is not CheckKind.TRACE or TESTBENCH in problem.hidden:
            self.found["error"] = error
            return
        compiled = self.grader.judge_files(replace(problem, check=CheckKind.COMPILE_ONLY), problem.reference)
        if not compiled.judged:
            self.found["error"] = compiled.feedback
        elif compiled.status is Status.UNTESTED:
            self.found["needs-testbench"] = error
        else:
            self.audit.reference_passes = False
            self.found["reference-invalid"] = compiled.feedback

    def _examine(self, mutant_count: int, seeds: int) -> None:
        problem = self.problem
        if not problem.prompt.strip():
            self.found["no-prompt"] = "The prompt is empty."
        elif names := unnamed(problem, self.context):
            self.found["unnamed"] = f"The test needs {', '.join(names)}, which the prompt and context never name."
        reference = self._judge(problem.reference) if problem.reference else None
        if reference:
            self.audit.reference_passes = reference.passed
            if not reference.passed:
                self.found["reference-invalid" if reference.stage is Stage.SYNTAX else "reference-fails"] = (
                    reference.feedback
                )
        if problem.unchanged:
            self.audit.unchanged_passes = self._judge(problem.unchanged).passed
            if self.audit.unchanged_passes and not problem.is_optimisation:
                self.found["unchanged-passes"] = "The input files pass without any change."
        self._try_stubs(reference)
        self._try_seeds(seeds)
        if reference and reference.passed:
            self._try_initial_state()
            if mutant_count:
                self._try_mutants(mutant_count)

    def _judge(self, files: Mapping[str, str], seed: int = 0) -> Verdict:
        verdict = self.grader.judge_files(self.problem, files, seed)
        if verdict.status is Status.ERROR:
            raise BrokenProblem(verdict.feedback)
        return verdict

    def _try_stubs(self, reference: Verdict | None) -> None:
        problem = self.problem
        if problem.check is CheckKind.TRACE and reference:
            # The trace already says what the best constant passes. With no inputs, a constant is the design.
            has_inputs = any(port.direction == "input" for port in reference_design(problem, self.context).ports or ())
            passing = ["constant"] * (has_inputs and reference.passed and reference.baseline == reference.checks_total)
        else:
            stubs = {bit: self.context.parse(stub_files, problem, bit) for bit in "01xz"}
            if (
                problem.check is CheckKind.HARNESS
                and not problem.reference
                and (guess := harness_stub(problem)) != problem.unchanged
            ):
                stubs = {bit: files for bit, files in stubs.items() if files} | {"zero": guess}
            if not any(stubs.values()):
                self.found["no-stub"] = "Nothing gives the module's name, so no stub was tried."
                return
            passing = [f"all-{bit}" for bit, files in stubs.items() if self._judge(files).passed]
        self.audit.stub_passes = bool(passing)
        if passing:
            self.found["stub-passes"] = f"A stub with {' or '.join(passing)} outputs passes."

    def _try_seeds(self, seeds: int) -> None:
        """A trace has no seed to vary: its reference is compared with itself."""
        files = self.problem.reference or self.problem.unchanged
        if self.problem.check is CheckKind.TRACE or not files or seeds < 2:
            return
        passes = sum(self._judge(files, seed).passed for seed in range(seeds))
        self.audit.stable = passes in (0, seeds)
        if not self.audit.stable:
            whose = "reference" if self.problem.reference else "unchanged input"
            self.found["unstable"] = f"The {whose} passes under {passes} of {seeds} seeds."

    def _try_initial_state(self) -> None:
        if self.problem.check is CheckKind.TRACE and not _SPEAKS_OF_A_START.search(self.problem.prompt):
            for files in self._variants(lambda text: [self.context.parse(without_initial_state, text)]):
                if self._judge(files).status is Status.MISMATCH:
                    self.found["initial-state"] = "The test needs a starting value that the prompt does not give."

    def _try_mutants(self, count: int) -> None:
        variants = list(self._variants(lambda text: self.context.parse(mutants, text, count, 0)))
        verdicts = [self._judge(files) for files in variants[:: max(1, len(variants) // count)][:count]]
        caught = [not verdict.passed for verdict in verdicts if verdict.compiled]
        self.audit.mutants_caught, self.audit.mutants_total = sum(caught), len(caught)
        if sum(caught) < _WEAK_SHARE * len(caught):
            self.found["weak-test"] = f"The test catches {sum(caught)} of {len(caught)} mutants of the reference."

    def _measure_coverage(self) -> None:
        self.audit.coverage = coverage_of(self.problem, reference_design(self.problem, self.context), self.context)
        if missed := self.audit.coverage.missed_lines:
            self.found["low-coverage"] = f"The test never runs these lines of the reference: {str(list(missed))[1:-1]}."

    def _variants(self, change: Callable[[str], list[str]]) -> Iterator[dict[str, str]]:
        """The reference with one file changed."""
        files = self.context.parse(flat_reference, self.problem)
        for name, text in files.items():
            yield from ({**files, name: changed} for changed in change(text) if changed != text)
