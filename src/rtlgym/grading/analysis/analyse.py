"""What `GraderSettings` add to the verdict of a problem's own test, and the tools for it."""

from dataclasses import replace

from rtlgym.grading.admission.design import Design
from rtlgym.grading.analysis.circuit import as_tested
from rtlgym.grading.analysis.coverage import coverage_of
from rtlgym.grading.analysis.lint import structure_of
from rtlgym.grading.analysis.proof import prove
from rtlgym.grading.analysis.quality import check_library, quality_of
from rtlgym.grading.context import BrokenProblem, GradingContext
from rtlgym.grading.settings import GraderSettings, SimulatorName
from rtlgym.grading.simulators import simulator_named
from rtlgym.problem import Problem
from rtlgym.tools import verilator, yosys
from rtlgym.tools.liberty import find_library
from rtlgym.tools.opensta import find_opensta
from rtlgym.verdict import Flaw, Proof, ProofResult, Status, Structure, Verdict


def applies(settings: GraderSettings, verdict: Verdict) -> bool:
    if not verdict.compiled or verdict.status not in (Status.PASSED, Status.MISMATCH, Status.UNTESTED):
        return False
    return settings.lint or settings.quality or settings.coverage or (settings.strict and verdict.passed)


def analyse(
    problem: Problem, design: Design, view: Design, verdict: Verdict, settings: GraderSettings, context: GradingContext
) -> Verdict:
    """`view` is the design as synthesis would preprocess it."""
    if settings.coverage:
        verdict = replace(verdict, coverage=coverage_of(problem, design, context))
    proving, linting = settings.strict and verdict.passed, settings.lint or settings.quality
    try:
        design, view = (side if side.refusal else as_tested(problem, side, context) for side in (design, view))
        if proving:
            verdict = prove(problem, design, verdict, context)
        if linting:
            verdict = replace(verdict, structure=structure_of(problem, design, context))
        if settings.quality and verdict.status is not Status.MISMATCH:
            verdict = replace(verdict, quality=quality_of(problem, design, view, settings.liberty, context))
    except BrokenProblem as error:
        # The test has already run, so the design is at fault, and must not escape its reward as an `error`.
        proof = Proof(ProofResult.UNKNOWN, f"It could not be examined: {error}.")
        structure = Structure((Flaw("unsynthesizable", str(error)),))
        verdict = replace(
            verdict,
            proof=verdict.proof or (proof if proving else None),
            structure=verdict.structure or (structure if linting else None),
        )
    return verdict


def prepare(settings: GraderSettings, context: GradingContext) -> None:
    if settings.strict or settings.lint or settings.quality:
        yosys.yosys_prefix()
    if settings.lint or settings.quality:
        verilator.verilator_prefix()
    if settings.coverage:
        simulator_named(SimulatorName.VERILATOR).folders()
    if settings.quality:
        check_library(settings.liberty, context)


def versions(settings: GraderSettings) -> dict[str, str]:
    found = {"yosys": yosys.version()} if settings.strict or settings.lint or settings.quality else {}
    if settings.quality and (library := find_library(settings.liberty)):
        found["liberty"] = f"{library.name} {library.path.parent.name}"
        found |= {"opensta": sta.version} if (sta := find_opensta()) else {}
    return found
