"""The local back end: TRL's trainers, on this machine's GPUs or its CPU."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from rtlgym.errors import InputError
from rtlgym.policies.local import open_model
from rtlgym.training.backends import Backend

if TYPE_CHECKING:
    from rtlgym.policies.local.model import LocalModel
    from rtlgym.training.context import TrainingContext
    from rtlgym.training.plan import Plan
    from rtlgym.training.settings import DistillSettings, TrainSettings


class TrlBackend(Backend["LocalModel"]):
    """The other modules of this folder import torch, which takes seconds."""

    def check_setup(self) -> None:
        """`open_model` names a missing package."""

    def open_student(self, name: str, settings: TrainSettings) -> LocalModel:
        return open_model(name, settings.load_in_4bit, settings.load_in_bf16)

    def open_teacher(self, settings: DistillSettings) -> LocalModel:
        return open_model(settings.teacher_model, bf16=settings.load_in_bf16)

    def check_plan(self, plan: Plan) -> None:
        from rtlgym.training.backends.trl import batch_sizes, pass_through, sharding

        batch_sizes.batch_config(plan)
        pass_through.check(plan.settings)
        sharding.check(plan)

    def adapter_rank(self, model: LocalModel) -> int | None:
        from peft import PeftConfig

        return getattr(PeftConfig.from_pretrained(model.weights.adapter), "r", None) if model.weights.adapter else None

    def choose_unset(self, settings: TrainSettings, model: LocalModel, stored: Mapping[str, Any]) -> TrainSettings:
        from rtlgym.training.backends.trl.precision import cpu_bf16_pays

        if settings.full_finetune and model.weights.adapter and settings.kind == "rl" and vars(settings)["kl_coef"]:
            raise InputError("with --full-finetune, --kl-coef needs a whole model: run `rtlgym export --merge` first")
        if settings.cpu_bf16 is not None:
            return settings
        # A run that began in 32 bits stays in them.
        return replace(settings, cpu_bf16=bool(not stored or stored.get("cpu_bf16")) and cpu_bf16_pays(model, settings))

    def describe(self, model: LocalModel, settings: TrainSettings) -> str:
        device = model.network.device.type
        return "cpu, in bf16" if device == "cpu" and settings.cpu_bf16 else device

    def train(self, context: TrainingContext[LocalModel]) -> None:
        from rtlgym.training.backends.trl import trainers

        trainers.train(context)


BACKEND = TrlBackend()
