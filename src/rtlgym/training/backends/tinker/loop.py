"""A stage on Tinker: each step is trained, saved on the server, and then logged."""

from contextlib import closing, nullcontext
from typing import Any

from rtlgym.policies.tinker.model import TinkerModel
from rtlgym.training.backends import CurrentPolicy
from rtlgym.training.backends.tinker.checkpoints import Checkpoints
from rtlgym.training.backends.tinker.rl import RlSteps
from rtlgym.training.backends.tinker.trackers import open_tracker
from rtlgym.training.backends.tinker.trainer import RemoteTrainer, learning_rate
from rtlgym.training.context import TrainingContext
from rtlgym.training.examples import example_of
from rtlgym.training.settings import RlSettings


def train(context: TrainingContext[TinkerModel]) -> None:
    plan, model, settings = context.plan, context.model, context.plan.settings
    trainer = RemoteTrainer(model, settings, context.checkpoint)
    checkpoints, order = Checkpoints(context, trainer), plan.order()
    rl = RlSteps(context, settings, trainer) if isinstance(settings, RlSettings) else None
    current: CurrentPolicy = lambda: nullcontext(model)  # noqa: E731

    def supervised_step(step: int) -> dict[str, Any]:
        problems, rate = order[(step - 1) * plan.batch_size : step * plan.batch_size], learning_rate(plan, step - 1)
        loss = trainer.update(rate, examples=[example_of(problem, model.chat, settings) for problem in problems])
        return {"loss": loss, "learning_rate": rate}

    with closing(open_tracker(settings.report_to, context.run)) as tracker:
        context.log.begin(current)
        for step in range(context.checkpoint.step + 1 if context.checkpoint else 1, plan.steps + 1):
            metrics = rl.take(step) if rl else supervised_step(step)
            weights = checkpoints.save(step)
            model.follow(weights)
            figures = context.log.end_step(step, metrics, current)
            checkpoints.record(step, weights)
            named = {name if name.startswith("eval/") else f"train/{name}": value for name, value in figures.items()}
            tracker.log_metrics(named, step)
