"""`--strict`: a design that passed its test is compared with the reference on every input that the problem allows.

Yosys and ABC only propose a difference. The design fails if the simulator then shows it, and in no other case.
"""

from dataclasses import replace

from rtlgym.grading.admission.design import Design
from rtlgym.grading.analysis.circuit import refusal, yosys_job
from rtlgym.grading.analysis.proof.pairing import DesignPair, Unknown, pair_up
from rtlgym.grading.analysis.proof.replay import follows_reference, replay
from rtlgym.grading.analysis.proof.search import Finding, compares_nothing, search
from rtlgym.grading.context import GradingContext
from rtlgym.grading.render import render
from rtlgym.problem import CheckKind, Problem
from rtlgym.tools.limits import MIB, Limits
from rtlgym.tools.yosys import run_yosys
from rtlgym.verdict import Proof, ProofResult, Status, Verdict

_LIMITS = Limits(cpu_seconds=10, memory_bytes=2048 * MIB)


def prove(problem: Problem, design: Design, verdict: Verdict, context: GradingContext) -> Verdict:
    """`verdict`, which is a pass, with its proof."""
    try:
        return _prove(pair_up(problem, design, context), verdict, context)
    except Unknown as cause:
        return replace(verdict, proof=Proof(ProofResult.UNKNOWN, f"{cause}."))


def _prove(pair: DesignPair, verdict: Verdict, context: GradingContext) -> Verdict:
    found = _search(pair, context)
    if found.proved:
        return replace(verdict, proof=Proof(ProofResult.PROVED, "It equals the reference on every allowed input."))
    if not found.steps:
        cycles = found.cycles - pair.settling // 2
        if cycles < 1 or not pair.clock:
            raise Unknown("The search reached its cap of CPU time")
        return replace(verdict, proof=Proof(ProofResult.BOUNDED, f"No difference within {cycles} cycles.", cycles))
    mismatch, story = replay(pair, found.steps, context)
    if pair.problem.check is not CheckKind.TRACE and not follows_reference(pair, context):
        raise Unknown(f"It differs from the reference, in a way that the test may leave open. {story.rstrip('.')}")
    return replace(
        verdict,
        status=Status.MISMATCH,
        feedback=f"The test passes, but the design differs from the reference. {story}",
        checks_total=verdict.checks_total + 1,
        mismatch=mismatch,
        proof=Proof(ProofResult.COUNTEREXAMPLE, story),
    )


def _search(pair: DesignPair, context: GradingContext) -> Finding:
    problem = pair.problem
    with yosys_job(problem, context, reference=pair.reference, design=pair.design) as job:
        job.write("job", {"miter.sv": render("analysis/templates/miter.sv", **vars(pair), limits=problem.input_limits)})
        outcome = run_yosys(job, render("analysis/templates/miter.ys", top=pair.top), _LIMITS)
        if not outcome.ok:
            raise Unknown(f"No proof could be set up: {refusal(job, outcome).rstrip('.')}")
        if compares_nothing(job):
            raise Unknown("On the inputs that are allowed, Yosys finds every output of the reference to be x")
        return search(job)
