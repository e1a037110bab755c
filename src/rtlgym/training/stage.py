"""One training stage, from its settings to its run folder. Every check of the input comes before the folder."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import asdict, replace
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from rtlgym.episodes.rollout import check_prompts
from rtlgym.errors import SetupError
from rtlgym.grading.grader import Grader
from rtlgym.problem import Problem
from rtlgym.problems.mixes import Mix
from rtlgym.progress import notice
from rtlgym.report import refresh
from rtlgym.runs.folder import Run, claim
from rtlgym.training.backends import Model, backend_named
from rtlgym.training.context import TrainingContext
from rtlgym.training.examples import check_examples
from rtlgym.training.log import TrainingLog, closing_notice
from rtlgym.training.plan import Plan, read_problems, read_replay, split_problems
from rtlgym.training.process_group import join_processes
from rtlgym.training.settings import RlSettings, TrainSettings
from rtlgym.training.teacher import open_teacher


def train(model_name: str, settings: TrainSettings, folder: Path, grader: Grader) -> Run:
    """Start or resume a stage in `folder`."""
    backend_named(settings.backend).check_setup()
    join_processes()
    stored = Run(folder).stored_settings()
    settings = settings.keeping_split(stored)
    mix, replay = read_problems(settings), read_replay(settings)
    model = open_student(model_name, settings)
    teacher = open_teacher(settings, model)
    return run_stage(plan_stage(mix, settings, model, grader, replay, stored), model, folder, grader, teacher)


def open_student(name: str, settings: TrainSettings) -> Model:
    return backend_named(settings.backend).open_student(name, settings)


def plan_stage(
    mix: Mix,
    settings: TrainSettings,
    model: Model,
    grader: Grader,
    replay: Mix | None = None,
    stored: Mapping[str, Any] = {},
) -> Plan:
    """Check that the model can take every problem whole, and then that the grader can judge it."""
    for flag, package in settings.packages().items():
        if not find_spec(package):
            raise SetupError(f"{flag} needs a package: pip install {package}")
    for source in mix.sources:
        _check_lengths(source.problems, settings, model)
    plan = split_problems(mix, settings, grader, replay, stored)
    checked = {problem.id for problem in mix.problems}
    _check_lengths([problem for problem in plan.train if problem.id not in checked], settings, model)
    check_examples(plan.replay.problems, model.chat, settings)
    if settings.eval_every:
        check_prompts(plan.test, model, settings.max_tokens, settings.episode_settings)
    backend_named(settings.backend).check_plan(plan)
    return plan


def _check_lengths(problems: Sequence[Problem], settings: TrainSettings, model: Model) -> None:
    if isinstance(settings, RlSettings):
        check_prompts(problems, model, settings.max_tokens, settings.episode_settings)
    else:
        check_examples(problems, model.chat, settings)


def run_stage(plan: Plan, model: Model, folder: Path, grader: Grader, teacher: Model | None = None) -> Run:
    backend, processes, run = backend_named(plan.settings.backend), join_processes(), Run(folder)
    settings = backend.choose_unset(plan.settings, model, run.stored_settings())
    free = settings.free_on_resume
    if (rank := backend.adapter_rank(model)) and not settings.full_finetune:
        if rank != settings.lora_rank:
            notice(
                f"The model's adapter goes on at its own rank, {rank}, so --lora-rank {settings.lora_rank} is unused."
            )
        settings, free = replace(settings, lora_rank=rank), (*free, "lora_rank")
    plan = replace(plan, settings=settings)
    stored = {"model_name": model.name, **asdict(settings), **plan.fingerprints()}
    stored |= {"teacher_model": teacher.name} if teacher else {}

    def tidy(run: Run) -> None:
        run.rewind()
        run.limit_checkpoints(settings.keep_checkpoints)

    with ExitStack() as stack:
        processes.wait()  # The others have read the folder as it was.
        if processes.is_main:
            tools, defaults = grader.versions(), settings.defaults()
            stack.enter_context(claim(folder, settings.kind, stored, tools, free, defaults=defaults, tidy=tidy))
        processes.wait()
        checkpoint = run.last_checkpoint()
        done = checkpoint.step if checkpoint else 0
        if done < plan.steps:
            notice(_opening_notice(plan, done, backend.describe(model, settings)))
            with closing(TrainingLog(run, plan, grader, done)) as log:
                backend.train(TrainingContext(plan, model, teacher, grader, run, log, checkpoint))
        elif processes.is_main:
            refresh(run, force=True)  # It may have been killed after its last checkpoint.
        notice(closing_notice(run))
        return run


def _opening_notice(plan: Plan, steps_done: int, place: str) -> str:
    start = f"Resuming after step {steps_done} of" if steps_done else "Training for"
    replay = f", {len(plan.replay.problems)} to replay" if plan.replay.problems else ""
    lines = [
        f"{start} {plan.steps} steps of batch size {plan.batch_size} on {place}. "
        f"Problems: {len(plan.train)} to train on, {len(plan.test)} held out{replay}."
    ]
    if len(plan.mix.sources) > 1:
        for source, share in zip(plan.mix.sources, plan.mix.shares, strict=True):
            lines.append(f"  {source.name}: {len(source.problems)} problems, {float(share):.0%} of the draws")
    settings = plan.settings
    if isinstance(settings, RlSettings) and settings.clip_is_given and settings.updates_per_step == 1:
        lines.append("Clipping acts on a step's later updates, so it does little without --updates-per-step.")
    return "\n".join(lines)
