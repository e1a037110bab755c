"""`--strict`: a design that passed its test is compared with the reference on every input that the problem allows.

Yosys and ABC only propose a difference. The design fails if the simulator then shows it, and in no other case.
"""

import math
from dataclasses import replace

from rtlgym.grading.admission.design import Design
from rtlgym.grading.analysis.proof.miter import leaves_more_open, miter_job
from rtlgym.grading.analysis.proof.pairing import DesignPair, Unknown, pair_up
from rtlgym.grading.analysis.proof.replay import follows_reference, replay
from rtlgym.grading.analysis.proof.search import Finding, compares_nothing, search
from rtlgym.grading.checks.further_tests import introduced
from rtlgym.grading.checks.trace.parameter_trials import parameter_choice, spelled
from rtlgym.grading.context import GradingContext
from rtlgym.problem import CheckKind, Problem
from rtlgym.verdict import Proof, ProofResult, Status, Verdict


def prove(problem: Problem, design: Design, verdict: Verdict, context: GradingContext) -> Verdict:
    """`verdict`, which is a pass, with its proof. That is made for each setting of the parameters that was tested."""
    proofs: list[Proof] = []
    for setting in ({}, *parameter_choice(problem, context).settings):
        try:
            pair = pair_up(problem, design, context, setting)
            result = _prove(pair, verdict, context)
        except Unknown as cause:
            if proofs:
                continue
            return replace(verdict, proof=Proof(ProofResult.UNKNOWN, f"{cause}."))
        assert result.proof
        proof = replace(result.proof, parameters=(pair.parameters,) if pair.parameters else ())
        if not result.passed:
            return replace(introduced(result, f"With {spelled(setting)}") if setting else result, proof=proof)
        proofs.append(proof)
    return replace(verdict, proof=_joined(proofs))


def _joined(proofs: list[Proof]) -> Proof:
    """The result under the tested parameters, with the other settings for which as much was shown."""
    first = proofs[0]
    as_strong = [proof for proof in proofs if (proof.cycles or math.inf) >= (first.cycles or math.inf)]
    settings = tuple(setting for proof in as_strong for setting in proof.parameters)
    values = f" This holds for {'; '.join(map(spelled, settings))}, and says nothing of other values." * bool(settings)
    return replace(first, detail=first.detail + values, parameters=settings)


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
    if leaves_more_open(pair) or (pair.problem.check is not CheckKind.TRACE and not follows_reference(pair, context)):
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
    with miter_job(pair, context) as job:
        if compares_nothing(job):
            raise Unknown("On the inputs that are allowed, Yosys finds every output of the reference to be x")
        return search(job)
