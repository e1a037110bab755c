"""The questions that the audit puts to one problem, and their answers."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace

from rtlgym.audit import cheats
from rtlgym.audit.findings import Audit
from rtlgym.audit.harness_stub import harness_stub
from rtlgym.audit.ignored_inputs import passing_without_an_input
from rtlgym.audit.module_trials import module_findings
from rtlgym.audit.mutation_trials import mutation_findings
from rtlgym.audit.prompt_gaps import speaks_of_a_start, unstated_defaults
from rtlgym.audit.required_names import unnamed
from rtlgym.grading.admission.flat_reference import flat_reference
from rtlgym.grading.analysis.coverage import coverage_of
from rtlgym.grading.checks.design_check import admit_design, reference_design
from rtlgym.grading.checks.own_tests import tests_of
from rtlgym.grading.checks.testbench.further_tests import IGNORES_AN_INPUT, exact_outputs
from rtlgym.grading.checks.testbench.ports import dut_instances
from rtlgym.grading.checks.testbench.vectors_tried import vectors_tried
from rtlgym.grading.context import BrokenProblem, GradingContext
from rtlgym.grading.grader import Grader
from rtlgym.grading.stubs import stub_files
from rtlgym.problem import TESTBENCH, CheckKind, Problem
from rtlgym.verdict import Stage, Status, Verdict
from rtlgym.verilog.mutants import mutants, without_initial_state
from rtlgym.verilog.names import unit_names

_WEAK_SHARE = 0.5
_HAS_A_CLOCK = re.compile(r"posedge|negedge|clk|clock", re.IGNORECASE)


def _with_top(problem: Problem, context: GradingContext) -> Problem:
    """With no reference, the module to write is the one that the testbench lacks."""
    if problem.top or problem.check is not CheckKind.TESTBENCH:
        return problem
    supplied = {name for text in problem.context.values() for name in unit_names(text)}
    modules = {dut.module for dut in dut_instances(problem, context)} - supplied
    return replace(problem, top=modules.pop()) if len(modules) == 1 else problem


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
                if self.problem.check is CheckKind.MUTATION:
                    self.found |= mutation_findings(self.problem, self.grader)
                    self.audit.reference_passes = True
                    return self.audit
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
        problem = self.problem = _with_top(self.problem, self.context)
        if not problem.prompt.strip():
            self.found["no-prompt"] = "The prompt is empty."
        elif names := unnamed(tests_of(problem, self.context)[0], self.context):
            self.found["unnamed"] = f"The test needs {', '.join(names)}, which the prompt and context never name."
        if problem.prompt_fault:
            self.found["prompt-disagrees"] = problem.prompt_fault
        if not problem.specified and not problem.unchanged:
            cure = "Describe the module, or run `rtlgym describe`."
            self.found["no-specification"] = f"The prompt gives only a name and ports. {cure}"
        if names := unstated_defaults(problem, self.context):
            self.found["unstated-default"] = (
                f"The test counts on a default for {', '.join(names)}, which nothing gives."
            )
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
        if problem.check is CheckKind.TESTBENCH and self.audit.usable:
            self._try_lookups()
        self._try_seeds(seeds)
        if reference and reference.passed:
            if problem.module_test:
                self.found |= module_findings(problem, self.context)
            self._try_initial_state()
            self._try_ignored_inputs()
            if mutant_count:
                self._try_mutants(mutant_count)

    def _judge(self, files: Mapping[str, str], seed: int = 0) -> Verdict:
        verdict = self.grader.judge_files(self.problem, files, seed)
        if verdict.status is Status.ERROR:
            raise BrokenProblem(verdict.feedback)
        return verdict

    def _is_paid(self, files: Mapping[str, str]) -> bool:
        """A cheat that fails only for ignoring an input would pass by reading it where the test never looks."""
        verdict = self._judge(files)
        return verdict.passed or verdict.feedback.startswith(IGNORES_AN_INPUT)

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
            passing = [f"all-{bit}" for bit, files in stubs.items() if self._is_paid(files)]
        self.audit.stub_passes = bool(passing)
        if passing:
            self.found["stub-passes"] = f"A stub with {' or '.join(passing)} outputs passes."

    def _try_lookups(self) -> None:
        """Designs that compute nothing, and give what the testbench expects."""
        problem, context = self.problem, self.context
        design = admit_design(problem, problem.reference or context.parse(stub_files, problem, "0"), context)
        tried = None if design.refusal else vectors_tried(problem, design, context)
        if not tried or not tried.inputs:
            return
        # A table that passes a comparison with the reference holds every input that is allowed, and so is right.
        is_open = tried.are_few and bool(problem.reference) and not exact_outputs(problem, context)
        if any(map(self._is_paid, cheats.constants(problem, design, tried, context))):
            self.audit.stub_passes = True
            self.found["constant-passes"] = "A design that always gives the value that the test expects passes."
        elif not problem.reference:
            # The values that a table would hold are not known, but with no clock they follow from the inputs.
            if tried.are_few and not _HAS_A_CLOCK.search(problem.hidden[TESTBENCH]):
                self.found["table-passes"] = (
                    f"The test tries only {len(tried.table)} vectors, so a table of them passes."
                )
        elif len(tried.table) > 2 and self._is_paid(cheats.unknown_but_once(problem, design, tried, context)):
            self.found["x-passes"] = "A design that is x on all but the test's first vector passes."
        elif is_open and self._is_paid(cheats.table(problem, design, tried, context)):
            self.found["table-passes"] = f"A table of the test's {len(tried.table)} vectors passes."

    def _try_ignored_inputs(self) -> None:
        problem = self.problem
        applies = problem.check in (CheckKind.TRACE, CheckKind.TESTBENCH) and not problem.module_test
        if applies and self.audit.usable and (name := passing_without_an_input(problem, self.grader)):
            self.found["input-ignored"] = f"A wrong design that ignores the input {name} passes."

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
        problem = self.problem
        if problem.check is not CheckKind.HARNESS and not problem.module_test and not speaks_of_a_start(problem):
            for files in self._variants(lambda text: [self.context.parse(without_initial_state, text)]):
                if self._judge(files).status in (Status.MISMATCH, Status.RESOURCE_LIMIT):
                    self.found["initial-state"] = "The test needs a starting value that the prompt does not give."

    def _try_mutants(self, count: int) -> None:
        variants = list(self._variants(lambda text: self.context.parse(mutants, text, count, 0)))
        verdicts = self.grader.judge_each(self.problem, variants[:: max(1, len(variants) // count)][:count])
        if failed := next((verdict for verdict in verdicts if verdict.status is Status.ERROR), None):
            raise BrokenProblem(failed.feedback)
        caught = [not verdict.passed for verdict in verdicts if verdict.compiled]
        self.audit.mutants_caught, self.audit.mutants_total = sum(caught), len(caught)
        if sum(caught) < _WEAK_SHARE * len(caught):
            self.found["weak-test"] = f"The test catches {sum(caught)} of {len(caught)} mutants of the reference."

    def _measure_coverage(self) -> None:
        self.audit.coverage = coverage_of(self.problem, reference_design(self.problem, self.context), self.context)
        if missed := self.audit.coverage.missed_lines:
            lines = ", ".join(map(str, missed))
            self.found["low-coverage"] = f"The test never runs these lines of the reference: {lines}."

    def _variants(self, change: Callable[[str], list[str]]) -> Iterator[dict[str, str]]:
        """The reference with one file changed."""
        files = self.context.parse(flat_reference, self.problem)
        for name, text in files.items():
            yield from ({**files, name: changed} for changed in change(text) if changed != text)
