"""The circuit that compares a pair. It knows a module's channels: which inputs are legal, and what is left open."""

from collections.abc import Iterator
from contextlib import contextmanager

from rtlgym.grading.analysis.circuit import refusal, yosys_job
from rtlgym.grading.analysis.proof.pairing import DesignPair, Unknown
from rtlgym.grading.context import GradingContext
from rtlgym.grading.render import render
from rtlgym.grading.stimulus.lanes import Lane, lanes_of
from rtlgym.tools.limits import MIB, Limits
from rtlgym.tools.sandbox import Job
from rtlgym.tools.yosys import run_yosys

_LIMITS = Limits(cpu_seconds=10, memory_bytes=2048 * MIB)


@contextmanager
def miter_job(pair: DesignPair, context: GradingContext) -> Iterator[Job]:
    """A job that holds the miter, as ABC reads it."""
    miter = render("analysis/templates/miter.sv", **vars(pair), limits=pair.problem.input_limits, lanes=_lanes(pair))
    with yosys_job(pair.problem, context, reference=pair.reference, design=pair.design) as job:
        job.write("job", {"miter.sv": miter})
        outcome = run_yosys(job, render("analysis/templates/miter.ys", top=pair.top), _LIMITS)
        if not outcome.ok:
            raise Unknown(f"No proof could be set up: {refusal(job, outcome).rstrip('.')}")
        yield job


def leaves_more_open(pair: DesignPair) -> bool:
    """Whether the test has rules that the miter lacks, so that a difference which it finds may be no fault."""
    module = pair.problem.module_test
    has_more = (lane.cycle is not None or (lane.is_input and lane.answers) for lane in _lanes(pair))
    return bool(module and module.in_order) or any(has_more)


def _lanes(pair: DesignPair) -> list[Lane]:
    channels = pair.problem.module_test.channels if pair.problem.module_test else ()
    return lanes_of(channels, [*pair.inputs, *pair.outputs], [pair.clock] if pair.clock else [])
