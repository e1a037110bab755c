"""Strengthening a module's test until mutants of its reference stop surviving it, or a budget is spent.

Coverage chooses the first stretches of inputs. A mutant that survives them meets further ones, and then the model
checker. Whatever tells it apart is kept.
"""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from itertools import accumulate

from rtlgym.errors import SetupError
from rtlgym.grading.admission.design import Design
from rtlgym.grading.analysis.proof.counterexample import counterexample
from rtlgym.grading.checks.trace.module.bench import Bench
from rtlgym.grading.checks.trace.module.exploration import Budget, Explorer
from rtlgym.grading.checks.trace.probe import trace_text
from rtlgym.grading.checks.trace.reference_run import PATIENT_STEPS, ReferenceRun
from rtlgym.grading.context import BrokenProblem, GradingContext
from rtlgym.grading.settings import SimulatorName
from rtlgym.grading.simulators.simulation import simulate
from rtlgym.grading.stimulus.random_inputs import LONGEST_STEPS
from rtlgym.module_test import KeptInputs, KeptTest, Stretch
from rtlgym.problem import DESIGN, Problem
from rtlgym.verdict import Verdict
from rtlgym.verilog.reach import mutations

_EXPLORING_UNITS, _MUTATING_UNITS = 250_000, 300_000
_ROUND, _MOST_MUTANTS = 16, 96
_LEAST_STRETCHES, _SPARE_STRETCHES = 4, 6
_MODEL_CHECKED, _MODEL_CHECKED_CHARS = 3, 16_000
_SLOW_SETTINGS, _SLOW_STRETCHES = 3, 24
_SHALLOW, _DEEPEST, _FLAGS_HELD = 32, 20_000, 4


def strengthen(problem: Problem, context: GradingContext, settings: Sequence[Mapping[str, int]]) -> KeptTest:
    """A setting at which the reference does not run is dropped, unless none is left."""
    searches, faults = list[_Search](), []
    for setting in settings:
        try:
            searches.append(_Search(Bench(problem, context, setting), len(searches)))
        except BrokenProblem as error:
            faults.append(error)
        if len(searches) == _SLOW_SETTINGS and any(search.is_slow for search in searches):
            break
    if not searches:
        raise faults[0]
    quick = [search for search in searches if not search.is_slow]
    for search in quick:
        search.explorer.explore(Budget(_EXPLORING_UNITS / len(quick)))
    with suppress(BrokenProblem):
        _wake_still_outputs(quick)
    caught, tried = _hunt(quick) if quick else (0, 0)
    reached, branches = max(((len(s.explorer.reached), s.explorer.branches) for s in quick), default=(0, 0))
    return KeptTest(tuple(search.kept() for search in searches), caught, tried, reached, branches)


class _Search:
    """What is known so far at one setting."""

    def __init__(self, bench: Bench, number: int) -> None:
        self.bench, self.explorer = bench, Explorer(bench, number, _LEAST_STRETCHES)
        self.general = LONGEST_STEPS if not number or not bench.roles.clocks else 0
        self.counterexamples: list[tuple[str, ...]] = []
        self.first = bench.record(bench.directed.words(self.explorer.kept[0]))
        # Verilator builds for seconds and then runs fast, so it gets many stretches and no search.
        self.is_slow = bench.simulator != SimulatorName.ICARUS
        self.explorer.kept += [self.explorer.fresh() for _ in range(_SLOW_STRETCHES * self.is_slow)]

    def kept(self) -> KeptInputs:
        return KeptInputs(self.bench.parameters, self.general, tuple(self.explorer.kept), tuple(self.counterexamples))

    @cached_property
    def whole(self) -> ReferenceRun:
        return self.bench.record(self.bench.words(self.kept()))

    @cached_property
    def spare(self) -> tuple[list[Stretch], ReferenceRun]:
        stretches = self.explorer.spare[-_SPARE_STRETCHES // 2 :]
        stretches += [self.explorer.fresh() for _ in range(_SPARE_STRETCHES - len(stretches))]
        return stretches, self.bench.record(self.bench.words(KeptInputs(stretches=tuple(stretches))))

    def first_difference(self, mutant: Design, expected: ReferenceRun, budget: Budget) -> int | None:
        bench = self.bench
        budget.spend(bench, expected.trace.size // bench.sample_bits)
        run = simulate(bench.problem, [bench.subject(mutant)], bench.context, expected.test, expected.limits)
        if isinstance(run, Verdict) or len(text := trace_text(run)) != expected.trace.size:
            return 0
        mismatch = expected.trace.compare(text)[1]
        return mismatch.sample if mismatch else None

    def tries_spare(self, mutant: Design, budget: Budget) -> bool:
        stretches, expected = self.spare
        if (step := self.first_difference(mutant, expected, budget)) is None:
            return False
        ends = accumulate(len(self.bench.directed.words(stretch)) for stretch in stretches)
        found = next(stretch for stretch, end in zip(stretches, ends, strict=True) if step < end)
        self.explorer.kept += [found] * (found not in self.explorer.kept)
        return True

    def asks_model_checker(self, mutant: Design, budget: Budget) -> bool:
        words = counterexample(self.bench, mutant)
        if not words or self.first_difference(mutant, self.bench.record(words), budget) is None:
            return False
        self.counterexamples.append(tuple(f"{word:x}" for word in words))
        return True


def _hunt(searches: Sequence[_Search]) -> tuple[int, int]:
    """The mutants that the test now catches, and those that were tried."""
    bench, budget = searches[0].bench, Budget(_MUTATING_UNITS)
    text, helpers = bench.reference.text.encode(), "".join(bench.reference.library.values()).encode()
    settings = [search.bench.parameters for search in searches]
    edits = bench.context.parse(mutations, text.decode(), len(helpers), bench.top, settings, _MOST_MUTANTS, 0)
    survivors, tried, last_find = [], 0, 0
    for start, end, new in edits:
        if budget.left <= 0 or tried - last_find >= 2 * _ROUND:
            break
        tried += 1
        mutant = replace(
            bench.reference, library={}, files={DESIGN: (text[:start] + new.encode() + text[end:]).decode()}
        )
        if any(search.first_difference(mutant, search.first, budget) is not None for search in searches[:2]):
            continue
        with suppress(BrokenProblem):
            if any(search.first_difference(mutant, search.whole, budget) is not None for search in searches):
                continue
            if any(search.tries_spare(mutant, budget) for search in searches[:3]):
                last_find = tried
                continue
        survivors.append(mutant)
    found = 0
    if len(text) <= _MODEL_CHECKED_CHARS:
        with suppress(BrokenProblem, SetupError):
            # For as long as it pays.
            for number, mutant in enumerate(survivors):
                found += number < _MODEL_CHECKED + 2 * found and searches[0].asks_model_checker(mutant, budget)
    return tried - len(survivors) + found, tried


def _wake_still_outputs(searches: Sequence[_Search]) -> None:
    """An output that changes at no setting may be waiting for a memory to fill, or for a long count."""
    if not searches or not searches[0].bench.roles.clocks:
        return
    still = set.intersection(*(search.whole.trace.constant_outputs() for search in searches))
    search = min(searches, key=lambda search: search.bench.targets.depth)
    bench, depth = search.bench, search.bench.targets.depth

    def wakes(kept: KeptInputs) -> bool:
        before = len(still)
        still.intersection_update(bench.record(bench.words(kept)).trace.constant_outputs() if still else ())
        return len(still) < before

    for flag in range(min(len(bench.directed.flags), _FLAGS_HELD)) if _SHALLOW < depth <= _DEEPEST else ():
        if wakes(KeptInputs(stretches=(stretch := search.explorer.fresh(((-1 - flag, depth + 16),)),))):
            search.explorer.kept.append(stretch)
    if LONGEST_STEPS < 2 * bench.roles.horizon < PATIENT_STEPS and wakes(KeptInputs(general=PATIENT_STEPS)):
        search.general = PATIENT_STEPS
