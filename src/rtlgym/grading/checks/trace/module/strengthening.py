"""Strengthening a module's test until mutants of its reference stop surviving it, or a budget is spent.

Coverage chooses the first stretches of inputs. A mutant that survives them meets further ones, and then the model
checker. Whatever tells it apart is kept.
"""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial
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
_ENOUGH_WITHOUT_A_FIND, _MOST_MUTANTS = 32, 96
_LEAST_STRETCHES, _SPARE_STRETCHES = 4, 6
_MODEL_CHECKED, _MODEL_CHECKED_CHARS = 2, 16_000
_SLOW_SETTINGS, _SLOW_STRETCHES = 3, 24
_SHALLOW, _DEEPEST, _FLAGS_HELD = 32, 20_000, 4


def strengthen(problem: Problem, context: GradingContext, settings: Sequence[Mapping[str, int]]) -> KeptTest:
    """A setting at which the reference does not run is dropped, unless none is left."""
    searches, faults = list[_Search](), []
    for index, setting in enumerate(settings):
        try:
            search = _Search(Bench(problem, context, setting), len(searches))
        except BrokenProblem as error:
            faults.append(error)
            continue
        if search.bench.simulator != SimulatorName.ICARUS and not searches:
            return _without_a_search(problem, context, settings[index : index + _SLOW_SETTINGS])
        searches += [search] * (search.bench.simulator == SimulatorName.ICARUS)
    if not searches:
        raise faults[0]
    for search in searches:
        search.explorer.explore(Budget(_EXPLORING_UNITS / len(searches)))
    caught = tried = 0
    # Further inputs may send the reference into a loop. The test then stays as it is.
    with suppress(BrokenProblem):
        _wake_still_outputs(searches)
        caught, tried = _hunt(searches)
    reached, branches = max((len(search.explorer.reached), search.explorer.branches) for search in searches)
    return KeptTest(tuple(search.kept() for search in searches), caught, tried, reached, branches)


def _without_a_search(problem: Problem, context: GradingContext, settings: Sequence[Mapping[str, int]]) -> KeptTest:
    """Verilator builds each design for seconds and then runs fast, so it gets few settings and many stretches."""
    stretches = tuple(Explorer(Bench(problem, context, settings[0]), 0, _SLOW_STRETCHES).kept)
    return KeptTest(tuple(KeptInputs(setting, LONGEST_STEPS, stretches) for setting in settings))


class _Search:
    """What is known so far at one setting."""

    def __init__(self, bench: Bench, number: int) -> None:
        self.bench, self.explorer = bench, Explorer(bench, number, _LEAST_STRETCHES)
        self.general = LONGEST_STEPS if not number or not bench.roles.clocks else 0
        self.counterexamples: list[tuple[str, ...]] = []
        self.first = bench.record(bench.directed.words(self.explorer.kept[0]))

    def kept(self) -> KeptInputs:
        return KeptInputs(self.bench.parameters, self.general, tuple(self.explorer.kept), tuple(self.counterexamples))

    @cached_property
    def whole(self) -> ReferenceRun:
        """The general stimulus is long and seldom catches more, so with a clock the search does without."""
        kept = replace(self.kept(), general=0) if self.bench.roles.clocks else self.kept()
        return self.bench.record(self.bench.words(kept))

    @cached_property
    def spare(self) -> tuple[list[Stretch], ReferenceRun]:
        stretches = self.explorer.spare[-_SPARE_STRETCHES // 2 :]
        stretches += [self.explorer.fresh() for _ in range(_SPARE_STRETCHES - len(stretches))]
        return stretches, self.bench.record(self.bench.words(KeptInputs(stretches=tuple(stretches))))

    def first_difference(self, mutant: Design, expected: ReferenceRun, budget: Budget) -> int | None:
        bench = self.bench
        budget.spend(bench, expected.trace.size // bench.sample_bits)
        run = simulate(bench.problem, bench.subject(mutant), bench.context, expected.test, expected.limits)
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


def mutants_of(benches: Sequence[Bench], count: int) -> list[tuple[Callable[[], Design], list[int]]]:
    """What makes each mutant, with the indices of the benches at whose setting it can differ."""
    bench, settings = benches[0], [bench.parameters for bench in benches]
    text, helpers = bench.reference.text.encode(), "".join(bench.reference.library.values()).encode()

    def mutant(start: int, end: int, new: str) -> Design:
        return replace(bench.reference, library={}, files={DESIGN: (text[:start] + new.encode() + text[end:]).decode()})

    found = bench.context.parse(mutations, text.decode(), len(helpers), bench.top, settings, count)
    return [(partial(mutant, *edit), used) for edit, used in found]


def _hunt(searches: Sequence[_Search]) -> tuple[int, int]:
    """The mutants that the test now catches, and those that were tried."""
    budget, survivors, tried, last_find = Budget(_MUTATING_UNITS), [], 0, 0
    for build, indices in mutants_of([search.bench for search in searches], _MOST_MUTANTS):
        if budget.left <= 0 or tried - last_find >= _ENOUGH_WITHOUT_A_FIND:
            break
        tried, mutant, used = tried + 1, build(), [searches[index] for index in indices]
        if used[0].first_difference(mutant, used[0].first, budget) is not None:
            continue
        if any(search.first_difference(mutant, search.whole, budget) is not None for search in used):
            continue
        if any(search.tries_spare(mutant, budget) for search in used[:2]):
            last_find = tried
        else:
            survivors.append((used[0], mutant))
    found = 0
    if len(searches[0].bench.reference.text) <= _MODEL_CHECKED_CHARS:
        with suppress(SetupError):
            # For as long as it pays.
            for number, (search, mutant) in enumerate(survivors):
                found += number < _MODEL_CHECKED + 2 * found and search.asks_model_checker(mutant, budget)
    return tried - len(survivors) + found, tried


def _wake_still_outputs(searches: Sequence[_Search]) -> None:
    """An output that changes at no setting may be waiting for a memory to fill, or for a long count."""
    if not searches[0].bench.roles.clocks:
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
    for steps in (LONGEST_STEPS, PATIENT_STEPS) if LONGEST_STEPS < 2 * bench.roles.horizon < PATIENT_STEPS else ():
        if wakes(KeptInputs(general=steps)):
            search.general = steps
