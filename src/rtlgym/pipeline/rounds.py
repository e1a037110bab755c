"""Rounds of SFT that go where the model fails, and keep the best checkpoint.

Validation problems steer this. They are designs of the `train` split that no stage so far trains on, so the `test`
split steers nothing. Each step has its own run folder and follows from the ones before, so the whole resumes.
"""

import gc
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from random import Random
from statistics import fmean
from typing import ClassVar

from rtlgym.errors import InputError
from rtlgym.evaluation.evaluate import evaluate_policy
from rtlgym.evaluation.settings import EvalSettings
from rtlgym.evaluation.verified import verified_replies
from rtlgym.grading.grader import Grader
from rtlgym.problem import Problem
from rtlgym.problems.contamination import drop_contaminated
from rtlgym.problems.generate import generate
from rtlgym.problems.mixes import Mix, Source
from rtlgym.problems.sources import load_problems
from rtlgym.problems.splits import apart_from
from rtlgym.progress import notice
from rtlgym.runs.folder import Run, claim
from rtlgym.training.backends import Model
from rtlgym.training.settings import SftSettings
from rtlgym.training.stage import open_student, plan_stage, run_stage

_LEAST_WEIGHT = 0.05
"""A solved family still gets a few problems, or it would be forgotten."""
_CANDIDATES_EACH = 4


@dataclass(frozen=True, kw_only=True)
class RoundsSettings(SftSettings):
    kind: ClassVar[str] = "rounds"

    count: int = 256
    """New problems in each round."""
    rounds: int = 2
    validation: int = 64
    samples: int = 2
    """The model's own attempts at each new problem."""

    def __post_init__(self) -> None:
        super().__post_init__()
        self._require(1, "validation", "samples")
        self._require(1, "rounds", most=99)
        if not isinstance(self.problems, str) or self.problems.partition(":")[0] != "generated" or self.ids:
            raise InputError("rounds make new problems, so `problems` must be generated[:FAMILY,...], without `ids`")

    @property
    def source(self) -> str:
        return str(self.problems)

    def seed_of(self, number: int) -> int:
        """Apart from the small seeds that other stages use. Round 0 is the validation."""
        return 10**12 + 100 * self.seed + number

    def for_sft(self) -> SftSettings:
        return SftSettings.from_flags(asdict(self) | {"test_size": 0, "eval_every": 0})


def choose_validation(settings: RoundsSettings, trained: Sequence[Problem]) -> list[Problem]:
    count, seed = _CANDIDATES_EACH * settings.validation, settings.seed_of(0)
    candidates = load_problems(settings.source, **settings.filters(), split="train", count=count, seed=seed)
    if not (fresh := apart_from(trained, candidates)):
        raise InputError(f"earlier stages train on every design of {settings.problems}, so none is left to validate on")
    return fresh[: settings.validation]


def run_rounds(
    settings: RoundsSettings, validation: Sequence[Problem], model: Model, folder: Path, grader: Grader
) -> Run:
    """The folder's one checkpoint is the best round's. It has none if every round did worse than `model`."""
    shared = ("problems", "max_tokens", "seed", "system_prompt", "thinking", "thinking_budget")
    greedy = EvalSettings.from_flags({name: getattr(settings, name) for name in shared} | {"split": "train"})

    benchmarks = {name: load_problems(name) for name in settings.decontaminate}

    def validate(number: int, policy: Model) -> tuple[float, Run]:
        run = Run(folder / f"{number:02}.validation")
        score = evaluate_policy(validation, policy, greedy, run.path, grader)["pass@1"]
        notice(f"Round {number}: pass@1 {score:.1%} on {len(validation)} validation problems.")
        return score, run

    stored = {"model_name": model.name, **asdict(settings)}
    free = ("split_seed", "keep_checkpoints")
    with claim(folder, settings.kind, stored, grader.versions(), free, defaults=settings.defaults()) as run:
        best, (best_score, best_run) = 0, validate(0, model)
        best_name, scores = model.name, [best_score]
        data: list[Problem] = []
        for number in range(1, settings.rounds + 1):
            new = apart_from(validation, _where_it_fails(settings, number, validation, best_run))
            new = drop_contaminated(new, benchmarks)
            tried = Run(folder / f"{number:02}.samples")
            evaluate_policy(new, model, replace(greedy, samples=settings.samples), tried.path, grader)
            own = verified_replies(tried)
            data += [replace(p, reply=min(own[p.id], key=len)) if p.id in own else p for p in new]
            notice(f"Round {number}: {len(new)} new problems, {len(own)} of them with the model's own answer.")
            plan = plan_stage(Mix([Source(settings.source, problems=data)]), settings.for_sft(), model, grader)
            trained = run_stage(plan, model, folder / f"{number:02}.sft", grader)
            model = open_student(str(trained.path), settings)
            gc.collect()  # A trainer holds its model in reference cycles.
            score, validated = validate(number, model)
            scores.append(score)
            if score >= best_score:
                best, best_score, best_run, best_name = number, score, validated, str(trained.path)
            else:
                model = open_student(best_name, settings)
        _conclude(run, scores, best)
        return run


def _conclude(run: Run, scores: Sequence[float], best: int) -> None:
    for log in (run.metrics, run.checkpoints):
        log.path.unlink(missing_ok=True)
    for number in range(1, len(scores)):
        trained = Run(run.path / f"{number:02}.sft")
        run.metrics.append({"round": number} | row for row in trained.metrics)
        if number == best and (checkpoint := trained.last_checkpoint()):
            run.add_checkpoint(checkpoint.step, checkpoint.path)
    run.write_summary({"validation": scores, "best_round": best})
    notice(f"Keeping round {best}." if best else "No round beat the model before them, so that one is kept.")


def _where_it_fails(settings: RoundsSettings, number: int, validation: Sequence[Problem], run: Run) -> list[Problem]:
    """New problems, from each family in proportion to its share of failures."""
    family_of = {problem.id: str(problem.family) for problem in validation}
    failures: dict[str, list[bool]] = defaultdict(list)
    for row in run.rollouts:
        failures[family_of[row["id"]]].append(not row["passed"])
    names, seed = sorted(failures), settings.seed_of(number)
    weights = [max(_LEAST_WEIGHT, fmean(failures[name])) for name in names]
    counts = Counter(Random(seed).choices(names, weights, k=settings.count))
    return [problem for name in names for problem in generate(counts[name], seed, "train", [name])]
