"""The problems that a stage trains and tests on, and which of its steps save and score."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from rtlgym.audit.usability import usable_for_training
from rtlgym.episodes.prompts import reference_reply
from rtlgym.errors import InputError
from rtlgym.grading.grader import Grader
from rtlgym.policies.reasoning import split_thought
from rtlgym.problem import CheckKind, Problem
from rtlgym.problems.contamination import drop_contaminated
from rtlgym.problems.mixes import Mix, Source, parse_sources
from rtlgym.problems.sources import is_generated, load_problems
from rtlgym.problems.splits import apart_from, hold_out
from rtlgym.problems.tasks.derive import derive
from rtlgym.progress import notice
from rtlgym.runs.settings import fingerprint
from rtlgym.training.port_comments import with_port_comments
from rtlgym.training.settings import RlSettings, SftSettings, TrainSettings


@dataclass(frozen=True)
class Plan:
    """A stage that has passed every check of its input. Steps count from 1."""

    settings: TrainSettings
    mix: Mix
    held_out: Mix
    replay: Mix = field(default_factory=Mix)
    """The SFT examples that an RL stage goes on imitating."""
    first_release_audit: bool = False
    """The run began under release 0.1, and keeps the problems that its audit passed."""

    @property
    def train(self) -> list[Problem]:
        return self.mix.problems

    @property
    def test(self) -> list[Problem]:
        return self.held_out.problems

    @property
    def batch_size(self) -> int:
        return min(self.settings.batch_size, len(self.train))

    @property
    def steps(self) -> int:
        return self.settings.steps or math.ceil((self.settings.epochs or 1) * len(self.train) / self.batch_size)

    @property
    def warmup_steps(self) -> int:
        given = self.settings.warmup_steps
        return math.ceil(given * self.steps if given < 1 else given)

    def order(self) -> list[Problem]:
        """`batch_size` problems for each step. More steps leave the earlier ones as they were."""
        return self.mix.draw(self.steps * self.batch_size, self.settings.seed)

    def is_due(self, step: int, every: int) -> bool:
        return step == self.steps or (every > 0 and step % every == 0)

    def saves_after(self, step: int) -> bool:
        return self.is_due(step, self.settings.save_every)

    def scores_after(self, step: int) -> bool:
        """Step 0 is the model before training."""
        return bool(self.test and self.settings.eval_every) and self.is_due(step, self.settings.eval_every)

    def fingerprints(self) -> dict[str, Any]:
        """What a resumed run must have in common with its start, wherever its files are now."""
        return {
            "problem_set": fingerprint([*self.train, *self.test]),
            "first_release_audit": self.first_release_audit,
            "problem_shares": _shares(self.mix),
            "replay_set": fingerprint(self.replay.problems) if self.replay.problems else None,
            "replay_shares": _shares(self.replay),
        }


def _shares(mix: Mix) -> list[float] | None:
    return [float(share) for share in mix.shares] if len(mix.sources) > 1 else None


def read_problems(settings: TrainSettings) -> Mix:
    """The problems that the settings name. This is the quick part of planning."""
    sources = parse_sources(settings.problems)
    benchmarks = {name: load_problems(name) for name in settings.decontaminate}

    def read(source: Source) -> list[Problem]:
        problems = load_problems(source.name, **settings.filters(), count=settings.count, seed=settings.seed)
        problems = drop_contaminated(problems, benchmarks)
        return _with_references(problems, source.name) if isinstance(settings, SftSettings) else problems

    return Mix(sources).map(read)


def read_replay(settings: TrainSettings) -> Mix:
    """The examples that `--replay` names, before they are split."""
    return read_problems(_for_replay(settings)) if isinstance(settings, RlSettings) and settings.replay else Mix()


def _for_replay(settings: TrainSettings) -> SftSettings:
    """The SFT stage whose examples are replayed. The filters and tasks choose only the problems of RL."""
    shared = ("count", "seed", "test_size", "split_seed", "decontaminate", "allow_untested", "port_comments")
    return SftSettings(problems=vars(settings)["replay"], **{name: getattr(settings, name) for name in shared})


def _with_references(problems: Sequence[Problem], source: str) -> list[Problem]:
    solved = [problem for problem in problems if reference_reply(problem)]
    if not solved:
        raise InputError(f"no problem in {source} has a reference to imitate; `train rl --problems` needs none")
    if len(solved) < len(problems):
        notice(f"Left out {len(problems) - len(solved)} of {len(problems)} problems, which have no reference.")
    return solved


def _with_finished_thoughts(source: Source) -> list[Problem]:
    """A reply that was cut off in its reasoning would teach the model to stop without an answer."""
    kept = [problem for problem in source.problems if split_thought(problem.reply or "")[1] is not None]
    if not kept:
        raise InputError(f"every reply in {source.name} opens <think> and never closes it, so none has an answer")
    if left_out := len(source.problems) - len(kept):
        notice(f"Left out {left_out} of {len(source.problems)} problems, whose replies never close their <think>.")
    return kept


def split_problems(
    mix: Mix, settings: TrainSettings, grader: Grader, replay: Mix | None = None, stored: Mapping[str, Any] = {}
) -> Plan:
    """Drop the problems that cannot be trained on, set test problems apart, and derive each side's tasks.

    A run with `stored` settings keeps its problems, whatever today's audit says. One that dropped none skips it.
    """
    first_release = bool(stored) and stored.get("first_release_audit", True)
    plan = _split(mix, settings, grader, audit=False) if "problem_set" in stored else None
    if plan is None or plan.fingerprints()["problem_set"] != stored["problem_set"]:
        plan = _split(mix, settings, grader, first_release=first_release)
    plan = replace(plan, first_release_audit=first_release)
    if replay is None or not replay.sources:
        return plan
    examples = _split(replay, _for_replay(settings), grader).mix
    return replace(plan, replay=examples.map(lambda source: _without_designs_of(plan.test, source)))


def _split(mix: Mix, settings: TrainSettings, grader: Grader, audit: bool = True, first_release: bool = False) -> Plan:
    """Each source is split by itself, so that it holds out the same problems in any mix."""
    split_seed, tests = settings.split_seed or 0, dict[str, list[Problem]]()

    def train_side(source: Source) -> list[Problem]:
        size = settings.test_size
        if is_generated(source.name):
            # An id names one problem of the train split, and so cannot choose test problems.
            wanted: dict[str, Any] = settings.filters() | {
                "ids": (),
                "split": "test",
                "count": size,
                "seed": split_seed,
            }
            tests[source.name] = load_problems(source.name, **wanted) if size else []
            return list(source.problems)
        usable = _usable(source.problems, settings, grader, first_release) if audit else source.problems
        train, tests[source.name] = hold_out(usable, size, split_seed)
        if size and not tests[source.name]:
            notice(f"{source.name} is too small to split, so all of it ({len(train)}) is trained on.")
        return train

    def apart_from_other_tests(source: Source) -> Sequence[Problem]:
        return _without_designs_of([p for name, test in tests.items() if name != source.name for p in test], source)

    train, test = mix.map(train_side).map(apart_from_other_tests), mix.map(lambda source: tests[source.name])
    grader.prepare([*train.problems, *test.problems])
    train = train.map(lambda source: derive(source.problems, settings.tasks, grader, settings.seed))
    if isinstance(settings, SftSettings) and audit and not first_release:
        train = train.map(_with_finished_thoughts)
    if isinstance(settings, SftSettings) and settings.tasks:  # A task may have no answer where its problem had one.
        train = train.map(lambda source: _with_references(source.problems, source.name))
    elif settings.tasks and audit and not first_release:
        train = train.map(lambda source: _answerable(source.problems, source.name))
    if settings.port_comments and (not isinstance(settings, RlSettings) or settings.hints):
        train = train.map(lambda source: [with_port_comments(problem, grader.context) for problem in source.problems])
    test = test.map(lambda source: derive(source.problems, settings.tasks, grader, split_seed))
    return Plan(settings, train.with_unique_ids(), test.with_unique_ids())


def _without_designs_of(held_out: Sequence[Problem], source: Source) -> Sequence[Problem]:
    """One source may repeat a design that another holds out. A `family` label means nothing outside its own source."""
    if not held_out:
        return source.problems
    unlabelled = [[replace(problem, family=None) for problem in side] for side in (held_out, source.problems)]
    ids = {problem.id for problem in apart_from(*unlabelled)}
    if not ids:
        raise InputError(f"every design of {source.name} is held out by another source; drop it, or set --test-size 0")
    if left_out := len(source.problems) - len(ids):
        notice(f"Left out {left_out} problems of {source.name}, whose designs another source holds out.")
    return [problem for problem in source.problems if problem.id in ids]


def _usable(problems: Sequence[Problem], settings: TrainSettings, grader: Grader, first_release: bool) -> list[Problem]:
    """A bare prompt with a reply, as `rtlgym teach` writes for a benchmark, is an example for SFT and needs no test."""
    imitating = isinstance(settings, SftSettings)
    examples = [
        p for p in problems if imitating and p.reply and p.check is CheckKind.COMPILE_ONLY and not p.unsupported
    ]
    ids = {problem.id for problem in examples}
    others = [problem for problem in problems if problem.id not in ids]
    # A design that nothing describes can still be imitated, and gives the tasks that show its code.
    excused = {p.id for p in others if not p.specified and (imitating or settings.tasks)}
    audited = [replace(problem, specified=True) if problem.id in excused else problem for problem in others]
    usable = usable_for_training(audited, grader, settings.allow_untested, first_release) if others else []
    return [*examples, *(replace(p, specified=False) if p.id in excused else p for p in usable)]


def _answerable(problems: Sequence[Problem], source: str) -> list[Problem]:
    """The tasks that describe their design or show it."""
    kept = [problem for problem in problems if problem.specified or problem.unchanged]
    if not kept:
        raise InputError(f"no problem in {source} has a specification; use --task fix, or `rtlgym describe`")
    if len(kept) < len(problems):
        notice(f"Left out {len(problems) - len(kept)} of {len(problems)} tasks, which have no specification.")
    return kept
