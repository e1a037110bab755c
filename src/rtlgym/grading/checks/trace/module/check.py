"""Judging a design by its module's kept test: at each setting of the parameters, its ports and then its outputs."""

from dataclasses import dataclass, replace

from rtlgym.grading.admission.design import Design
from rtlgym.grading.checks.further_tests import after_further_tests, failure, introduced
from rtlgym.grading.checks.trace.comparison import port_faults, run_against, verdict_of
from rtlgym.grading.checks.trace.module.bench import Bench
from rtlgym.grading.checks.trace.module.kept import kept_test
from rtlgym.grading.checks.trace.module.transfers import ExpectedTransfers, record_transfers, transfer_verdict
from rtlgym.grading.checks.trace.parameter_trials import spelled
from rtlgym.grading.checks.trace.probe import trace_text
from rtlgym.grading.checks.trace.reference_run import ReferenceRun
from rtlgym.grading.checks.trace.vcd import vcd_of, vcd_of_traces
from rtlgym.grading.context import BrokenProblem, GradingContext
from rtlgym.grading.simulators.compilation import wrong_ports
from rtlgym.module_test import KeptInputs
from rtlgym.problem import Problem
from rtlgym.tools.worker import WorkerFailed
from rtlgym.verdict import Verdict
from rtlgym.verilog.flat_ports import FlatPorts, flat_ports
from rtlgym.verilog.parameters import default_parameters


@dataclass(frozen=True)
class Recording:
    bench: Bench
    run: ReferenceRun
    transfers: ExpectedTransfers | None = None


def recordings(problem: Problem, context: GradingContext) -> list[Recording]:
    """One for each setting at which the reference has something to compare."""

    def record_all() -> list[Recording]:
        found, faults = [], []
        for kept in kept_test(problem, context).inputs:
            try:
                found.append(_record(problem, context, kept))
            except BrokenProblem as error:
                faults.append(error)
        if not found:
            raise faults[0]
        return found

    return context.cached(problem, "recordings", record_all)


def first_verdict(problem: Problem, design: Design, context: GradingContext) -> Verdict:
    first = recordings(problem, context)[0]
    if faults := _port_faults(first.bench, design, context):
        return verdict_of(wrong_ports(problem, design, context, faults), first.run.trace)
    return _with_setting(_compare(first, design, context), first)


def after_other_settings(problem: Problem, design: Design, context: GradingContext, passed: Verdict) -> Verdict:
    """The checks of all settings add up."""
    first, *others = recordings(problem, context)
    for other in others:
        if not (verdict := _further(other, design, context)).passed:
            return after_further_tests(passed, [verdict])
        total = passed.checks_total + verdict.checks_total
        feedback = f"All {total} {'transfers' if first.transfers else 'samples'} match, at {len(others) + 1} settings."
        baseline = passed.baseline + verdict.baseline
        passed = replace(passed, feedback=feedback, checks_passed=total, checks_total=total, baseline=baseline)
    return passed


def module_waveform(problem: Problem, design: Design, verdict: Verdict, context: GradingContext) -> bytes | None:
    """Of a failure at a later setting, only the samples around the first wrong one."""
    first = recordings(problem, context)[0]
    if verdict.mismatch and first_verdict(problem, design, context).passed:
        return vcd_of(verdict.mismatch.window, verdict.mismatch.start)
    run = run_against(problem, first.bench.subject(design), context, first.run)
    return None if isinstance(run, Verdict) else vcd_of_traces(first.run.trace, trace_text(run))


def _record(problem: Problem, context: GradingContext, kept: KeptInputs) -> Recording:
    bench = Bench(problem, context, kept.parameters)
    if problem.module_test and problem.module_test.in_order:
        transfers = record_transfers(bench)
        return Recording(bench, transfers.run, transfers)
    run = bench.record(bench.words(kept), fair=True)
    if not run.trace.checks:
        raise BrokenProblem("its reference's outputs are always x, so there is nothing to compare")
    return Recording(bench, run)


def _further(recording: Recording, design: Design, context: GradingContext) -> Verdict:
    faults = _port_faults(recording.bench, design, context)
    verdict = (
        failure(f"The ports are wrong: {'; '.join(faults[:5])}.") if faults else _compare(recording, design, context)
    )
    return _with_setting(verdict, recording)


def _with_setting(verdict: Verdict, recording: Recording) -> Verdict:
    parameters = recording.bench.parameters
    return introduced(verdict, f"With {spelled(parameters)}") if parameters else verdict


def _compare(recording: Recording, design: Design, context: GradingContext) -> Verdict:
    bench = recording.bench
    run = run_against(bench.problem, bench.subject(design), context, recording.run)
    if recording.transfers:
        return transfer_verdict(bench, recording.transfers, run)
    return verdict_of(run, recording.run.trace)


def _port_faults(bench: Bench, design: Design, context: GradingContext) -> list[str]:
    if not bench.parameters and not bench.flat.wrapper:
        return port_faults(bench.flat.ports, design.ports)
    try:
        own = context.worker().call(default_parameters, design.text, bench.top)
        if missing := [name for name in bench.parameters if name not in own]:
            return [f"{bench.top} lacks the parameter {name}" for name in missing]
        flat: FlatPorts = context.worker().call(flat_ports, design.text, bench.top, bench.parameters)
    except WorkerFailed as error:
        return [f"they cannot be elaborated ({error})"]
    return [flat.fault] if flat.fault else port_faults(bench.flat.ports, flat.ports)
