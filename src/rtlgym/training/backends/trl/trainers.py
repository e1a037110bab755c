"""A stage on TRL: the trainer for its kind, run to the end."""

from peft.helpers import disable_input_dtype_casting

from rtlgym.policies.local.model import LocalModel
from rtlgym.training.backends.trl import grpo, sft
from rtlgym.training.backends.trl.distill import DistillingTrainer
from rtlgym.training.backends.trl.trainer_setup import tracking
from rtlgym.training.context import TrainingContext
from rtlgym.training.process_group import join_processes
from rtlgym.training.settings import RlSettings


def train(context: TrainingContext[LocalModel]) -> None:
    settings, teacher, checkpoint = context.plan.settings, context.teacher, context.checkpoint
    if not isinstance(settings, RlSettings):
        trainer = sft.make_trainer(context)
    elif teacher:
        trainer = grpo.make_trainer(
            context, settings, DistillingTrainer, teacher=teacher.network, kl_coef=settings.kl_coef
        )
    else:
        trainer = grpo.make_trainer(context, settings)
    # PEFT would widen each adapter's input to 32 bits, only for autocast to narrow it again.
    with (
        disable_input_dtype_casting(context.model.network, active=trainer.args.bf16 and trainer.args.use_cpu),
        tracking(trainer, settings.report_to if join_processes().is_main else None, context.run),
    ):
        trainer.train(resume_from_checkpoint=str(checkpoint.path) if checkpoint else None)
