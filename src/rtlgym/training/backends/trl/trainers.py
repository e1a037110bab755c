"""A stage on TRL: the trainer for its kind, run to the end."""

from rtlgym.grading.grader import Grader
from rtlgym.policies.local.model import LocalModel
from rtlgym.runs.folder import Checkpoint
from rtlgym.training.backends.trl import grpo, sft
from rtlgym.training.backends.trl.distill import DistillingTrainer
from rtlgym.training.backends.trl.trainer_setup import tracking
from rtlgym.training.journal import Journal
from rtlgym.training.plan import Plan
from rtlgym.training.process_group import join_processes
from rtlgym.training.settings import DistillSettings, RlSettings


def place(model: LocalModel) -> str:
    return model.network.device.type


def train(
    plan: Plan,
    model: LocalModel,
    teacher: LocalModel | None,
    grader: Grader,
    journal: Journal,
    checkpoint: Checkpoint | None,
) -> None:
    settings = plan.settings
    if teacher and isinstance(settings, DistillSettings):
        taught = {"teacher": teacher.network, "kl_coef": settings.kl_coef}
        trainer = grpo.make_trainer(plan, settings, model, grader, journal, DistillingTrainer, **taught)
    elif isinstance(settings, RlSettings):
        trainer = grpo.make_trainer(plan, settings, model, grader, journal)
    else:
        trainer = sft.make_trainer(plan, model, journal)
    with tracking(trainer, settings.report_to if join_processes().is_main else None, journal.run):
        trainer.train(resume_from_checkpoint=str(checkpoint.path) if checkpoint else None)
