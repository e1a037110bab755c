"""Comparing each output channel's transfers in order, whatever their latency.

Every design is sent the same transfers, at its own pace, and has many times the cycles that they need.
"""

from dataclasses import dataclass, replace
from itertools import pairwise, zip_longest

from rtlgym.grading.checks.trace.mismatch_text import literal
from rtlgym.grading.checks.trace.module.bench import Bench
from rtlgym.grading.checks.trace.module.masks import open_bytes, rows_of
from rtlgym.grading.checks.trace.probe import trace_text
from rtlgym.grading.checks.trace.reference_run import ReferenceRun
from rtlgym.grading.checks.trace.samples import Trace, agree
from rtlgym.grading.context import BrokenProblem
from rtlgym.grading.simulators.simulation import Run, Test
from rtlgym.grading.stimulus.lanes import Lane
from rtlgym.verdict import Stage, Status, Verdict

_STRETCHES, _CYCLES, _SENT = 4, 1536, 48
_STEPS = 2 * _CYCLES
_SHARE_OF_AN_ENDLESS_STREAM = 8


@dataclass(frozen=True)
class _Stream:
    """What one lane sent in one stretch."""

    lane: Lane
    rows: list[bytes]
    is_endless: bool
    wavers: bool
    """It took back or changed what it had offered."""


@dataclass(frozen=True)
class ExpectedTransfers:
    run: ReferenceRun
    streams: list[_Stream]


def record_transfers(bench: Bench) -> ExpectedTransfers:
    if not bench.roles.clocks or all(lane.is_input for lane in bench.lanes):
        raise BrokenProblem("its transactions cannot be compared, since it has no clock or no output channel")
    (test, steps), (other_test, _) = _test(bench, 0), _test(bench, 1)
    run = bench.run(test, steps)
    trace = Trace.of(bench.inputs, bench.outputs, trace_text(run), bench.roles)
    expected = ExpectedTransfers(ReferenceRun(test, trace, run.limits), _streams(bench, run))
    if not any(stream.rows for stream in expected.streams):
        raise BrokenProblem("its reference makes no transfer, so there is nothing to compare")
    if not transfer_verdict(bench, expected, bench.run(other_test, steps)).passed:
        raise BrokenProblem('what its reference sends depends on timing, so it needs `compare = "protocol"`')
    return expected


def transfer_verdict(bench: Bench, expected: ExpectedTransfers, run: Run | Verdict) -> Verdict:
    wanted = [
        s.rows[: -(-len(s.rows) // _SHARE_OF_AN_ENDLESS_STREAM)] if s.is_endless else s.rows for s in expected.streams
    ]
    total = sum(map(len, wanted))
    if isinstance(run, Verdict):
        return replace(run, checks_total=total)
    verdict = Verdict(Status.MISMATCH, Stage.TEST, "", checks_total=total, simulator=run.simulator)
    if len(trace_text(run)) != expected.run.trace.size:
        return replace(verdict, feedback="The simulation did not run to its end.")
    passed, faults = 0, list[str]()
    for reference, rows, found in zip(expected.streams, wanted, _streams(bench, run), strict=True):
        lane, sent = reference.lane, found.rows[: len(rows)] if reference.is_endless else found.rows
        wrong = [
            f"Transfer {n} on {lane.name} {why}."
            for n, pair in enumerate(zip_longest(rows, sent), 1)
            if (why := _fault(lane, *pair))
        ]
        if found.wavers and not reference.wavers:
            wrong.append(f"{lane.name} fell, or its payload changed, before the transfer was taken.")
        passed, faults = passed + max(len(rows) - len(wrong), 0), faults + wrong
    if faults:
        return replace(verdict, feedback=faults[0], checks_passed=min(passed, total - 1))
    return replace(verdict, status=Status.PASSED, feedback=f"All {total} transfers match.", checks_passed=total)


def _test(bench: Bench, timing: int) -> tuple[Test, int]:
    seeds = range(_STRETCHES if bench.roles.resets else 1)
    words = [word for seed in seeds for word in bench.directed.words_for_transfers(seed, _CYCLES, bench.lanes, timing)]
    return bench.test(words, replace(bench.rules, transfers=_SENT, steps=_STEPS)), len(words)


def _streams(bench: Bench, run: Run) -> list[_Stream]:
    rows, streams = rows_of(trace_text(run), bench.sample_bits), []
    for start in range(0, len(rows), _STEPS):
        stretch = rows[start + 2 * bench.directed.reset_cycles : start + _STEPS]
        for lane in (lane for lane in bench.lanes if not lane.is_input):
            edges = [row for row, following in pairwise(stretch) if lane.is_edge(row, following)]
            waits = ((row, then) for row, then in pairwise(edges) if lane.offers(row) and not lane.passes(row))
            wavers = any(not lane.offers(then) or _fault(lane, row, then) for row, then in waits)
            is_endless = any(map(lane.passes, edges[len(edges) // 2 :]))
            streams.append(_Stream(lane, [row for row in edges if lane.passes(row)], is_endless, wavers))
    return streams


def _fault(lane: Lane, expected: bytes | None, actual: bytes | None) -> str | None:
    if expected is None or actual is None:
        return "is one too many" if expected is None else "never came"
    wanted = bytearray(expected)
    for bits in open_bytes(lane, expected):
        wanted[bits.start : bits.end] = b"x" * bits.width
    for bits in lane.payload:
        right, found = bytes(wanted[bits.start : bits.end]), actual[bits.start : bits.end]
        if not agree(right, found):
            return f"has {bits.name} = {literal(found.decode())}, expected {literal(right.decode())}"
    return None
