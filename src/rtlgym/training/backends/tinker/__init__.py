"""The Tinker back end: LoRA on a server that holds the weights, driven through the SDK."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from rtlgym.errors import InputError
from rtlgym.policies.tinker import open_tinker
from rtlgym.training.backends import Backend
from rtlgym.training.process_group import is_launched

if TYPE_CHECKING:
    from rtlgym.policies.tinker.model import TinkerModel
    from rtlgym.training.context import TrainingContext
    from rtlgym.training.plan import Plan
    from rtlgym.training.settings import DistillSettings, TrainSettings


class TinkerBackend(Backend["TinkerModel"]):
    """The other modules of this folder import the SDK and the cookbook, which takes seconds."""

    def check_setup(self) -> None:
        from rtlgym.policies.tinker.key import load_key

        if is_launched():
            raise InputError("Tinker needs only one process; start rtlgym without `accelerate launch`")
        load_key()

    def open_student(self, name: str, settings: TrainSettings) -> TinkerModel:
        model = open_tinker(name, settings.renderer_name, settings.server_timeout)
        if model.weights.sampler_path and not model.weights.state_path:
            raise InputError(
                f"{name} can only be sampled from. To train, give its run folder or its .../weights/... path"
            )
        return model

    def open_teacher(self, settings: DistillSettings) -> TinkerModel:
        return open_tinker(settings.teacher_model, "role_colon", settings.server_timeout)  # It renders nothing.

    def check_plan(self, plan: Plan) -> None:
        updates = getattr(plan.settings, "updates_per_step", 1)
        if updates > plan.batch_size:
            raise InputError(f"the {plan.batch_size} groups of a step are too few for --updates-per-step {updates}")

    def adapter_rank(self, model: TinkerModel) -> int | None:
        import tinker

        if not (path := model.weights.state_path):
            return None
        run_id = path.removeprefix("tinker://").partition("/")[0]
        return model.server.call(lambda: tinker.RestClient().get_training_run(run_id, "accessible").result().lora_rank)

    def choose_unset(self, settings: TrainSettings, model: TinkerModel, stored: Mapping[str, Any]) -> TrainSettings:
        return settings

    def describe(self, model: TinkerModel, settings: TrainSettings) -> str:
        return f"Tinker, with the renderer {model.weights.renderer_name}"

    def train(self, context: TrainingContext[TinkerModel]) -> None:
        from rtlgym.training.backends.tinker import loop

        loop.train(context)


BACKEND = TinkerBackend()
