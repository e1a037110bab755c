"""One training stage, from its settings to its run folder. Every check of the input comes before the folder."""

from collections.abc import Sequence
from contextlib import ExitStack, closing
from dataclasses import asdict
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from rtlgym.episodes.prompts import prompt_turns, reference_reply
from rtlgym.episodes.rollout import check_prompts
from rtlgym.errors import InputError, SetupError
from rtlgym.grading.grader import Grader
from rtlgym.policies.local import open_model
from rtlgym.policies.tinker import open_tinker
from rtlgym.problem import Problem
from rtlgym.progress import notice
from rtlgym.report import refresh
from rtlgym.runs.folder import Run, claim
from rtlgym.runs.settings import fingerprint
from rtlgym.training.journal import Journal, closing_notice
from rtlgym.training.plan import Plan, read_problems, split_problems
from rtlgym.training.process_group import is_launched, join_processes
from rtlgym.training.settings import DistillSettings, RlSettings, TrainSettings
from rtlgym.training.teacher import check_tokenizers

if TYPE_CHECKING:
    from rtlgym.policies.local.model import LocalModel
    from rtlgym.policies.tinker.model import TinkerModel

Model: TypeAlias = "LocalModel | TinkerModel"


def train(model_name: str, settings: TrainSettings, folder: Path, grader: Grader) -> Run:
    """Start or resume a stage in `folder`."""
    if is_launched() and settings.backend == "tinker":
        raise InputError("Tinker needs only one process; start rtlgym without `accelerate launch`")
    join_processes()
    problems = read_problems(settings)
    model = open_student(model_name, settings)
    return run_stage(plan_stage(problems, settings, model, grader), model, folder, grader)


def open_student(name: str, settings: TrainSettings) -> Model:
    """The `Policy` that a stage with `settings` can train. A finished stage's folder is a valid name."""
    if settings.backend == "trl":
        return open_model(name, settings.load_in_4bit)
    model = open_tinker(name, settings.renderer_name, settings.server_timeout)
    if model.weights.sampler_path and not model.weights.state_path:
        raise InputError(f"{name} can only be sampled from. To train, give its run folder or its .../weights/... path")
    return model


def plan_stage(problems: Sequence[Problem], settings: TrainSettings, model: Model, grader: Grader) -> Plan:
    """Check that the model can take every problem whole, and then that the grader can judge it."""
    for flag, package in settings.packages().items():
        if not find_spec(package):
            raise SetupError(f"{flag} needs a package: pip install {package}")
    _open_teacher(settings, model)
    _check_lengths(problems, settings, model)
    plan = split_problems(problems, settings, grader)
    checked = {problem.id for problem in problems}
    _check_lengths([problem for problem in plan.train if problem.id not in checked], settings, model)
    if settings.eval_every:
        check_prompts(plan.test, model, settings.max_tokens, settings.episode_settings)
    if plan.batch_size % (size := join_processes().size):
        raise InputError(f"a step of {plan.batch_size} problems cannot be shared by {size} processes; set --batch-size")
    return plan


def _check_lengths(problems: Sequence[Problem], settings: TrainSettings, model: Model) -> None:
    if isinstance(settings, RlSettings):
        check_prompts(problems, model, settings.max_tokens, settings.episode_settings)
        return
    examples = (
        (p.id, model.chat.example(prompt_turns(p), reference_reply(p) or "")) for p in problems if not p.unsupported
    )
    model.chat.refuse_longer({name: sum(map(len, parts)) for name, parts in examples}, "prompt with the reference")


def run_stage(plan: Plan, model: Model, folder: Path, grader: Grader) -> Run:
    settings = plan.settings
    stored = {"model_name": model.name, **asdict(settings), "problem_set": fingerprint([*plan.train, *plan.test])}
    if teacher := _open_teacher(settings, model):
        stored["teacher_model"] = teacher.name
    processes, run = join_processes(), Run(folder)
    with ExitStack() as stack:
        if processes.is_main:
            free, defaults = settings.free_on_resume, settings.defaults()
            stack.enter_context(claim(folder, settings.kind, stored, grader.versions(), free, defaults=defaults))
            run.rewind()
        processes.wait()
        checkpoint = run.last_checkpoint()
        done = checkpoint.step if checkpoint else 0
        if done < plan.steps:
            backend = _backend(settings)
            notice(
                f"{f'Resuming after step {done} of' if done else 'Training for'} {plan.steps} steps of batch size "
                f"{plan.batch_size} on {backend.place(model)}. "
                f"Problems: {len(plan.train)} to train on, {len(plan.test)} held out."
            )
            with closing(Journal(run, plan, model, grader, done)) as journal:
                backend.train(plan, model, teacher, grader, journal, checkpoint)
        elif processes.is_main:
            refresh(run, force=True)  # It may have been killed after its last checkpoint.
        notice(closing_notice(run))
        return run


def _open_teacher(settings: TrainSettings, student: Model) -> "Model | None":
    """The teacher reads the student's very tokens, so the shorter of their contexts limits both."""
    if not isinstance(settings, DistillSettings):
        return None
    teacher: Model
    if settings.backend == "trl":
        teacher = open_model(settings.teacher_model)
    else:
        teacher = open_tinker(settings.teacher_model, "role_colon", settings.server_timeout)  # It renders nothing.
    check_tokenizers(student.name, student.chat.tokenizer, teacher.name, teacher.chat.tokenizer)
    student.chat.context_length = min(student.chat.context_length, teacher.chat.context_length)
    return teacher


def _backend(settings: TrainSettings) -> Any:
    """The module with the back end's `place` and `train`. Each takes seconds to import."""
    if settings.backend == "trl":
        from rtlgym.training.backends.trl import trainers

        return trainers
    from rtlgym.training.backends.tinker import loops

    return loops
