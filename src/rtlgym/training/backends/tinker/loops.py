"""A stage on Tinker: the cookbook's loop for its kind, with our batches, and our recorder as its logger."""

import asyncio
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from unittest.mock import patch

from tinker_cookbook import checkpoint_utils
from tinker_cookbook.eval.evaluators import TrainingClientEvaluator

from rtlgym.grading.grader import Grader
from rtlgym.policies.tinker.model import TinkerModel
from rtlgym.policies.tinker.watchdog import Watchdog
from rtlgym.policies.tinker.weights import RemoteWeights, read_weights
from rtlgym.runs.folder import Checkpoint
from rtlgym.runs.log import Log
from rtlgym.training.backends.tinker.batches import Examples, Groups
from rtlgym.training.backends.tinker.step_logger import StepLogger, delete
from rtlgym.training.journal import Journal
from rtlgym.training.plan import Plan
from rtlgym.training.settings import DistillSettings, RlSettings


def place(model: TinkerModel) -> str:
    return f"Tinker, with the renderer {model.weights.renderer_name}"


def train(
    plan: Plan,
    model: TinkerModel,
    teacher: TinkerModel | None,
    grader: Grader,
    journal: Journal,
    checkpoint: Checkpoint | None,
) -> None:
    settings, watchdog = plan.settings, Watchdog()
    saved = read_weights(str(checkpoint.path)) if checkpoint else None
    step_logger = StepLogger(model, journal, watchdog, checkpoint, settings.report_to)
    # The cookbook's own logs have the names of ours, so they get a folder of their own.
    with closing(step_logger), TemporaryDirectory(prefix="rtlgym-", ignore_cleanup_errors=True) as scratch:
        start = _Start(plan, model, step_logger, scratch, checkpoint.step if checkpoint else 0, saved)
        if isinstance(settings, RlSettings):
            groups = Groups(plan, settings, model.chat, grader, journal, watchdog)
            step_logger.score = groups.score
            model.server.call(partial(_on_policy, start, settings, groups, teacher), watchdog)
        else:
            model.server.call(partial(_supervised, start), watchdog)


@dataclass(frozen=True)
class _Start:
    plan: Plan
    model: TinkerModel
    step_logger: StepLogger
    scratch: str
    steps_done: int
    saved: RemoteWeights | None

    def config(self) -> dict[str, Any]:
        """The settings that all of the cookbook's loops take."""
        weights = self.model.weights
        return {
            "model_name": weights.base_model,
            "recipe_name": "rtlgym",
            "log_path": self.scratch,
            "learning_rate": self.plan.settings.learning_rate,
            "renderer_name": weights.renderer_name,
            "save_every": 0,  # The recorder saves.
        }

    def trainer(self) -> Any:
        client, weights, settings = self.model.server.client, self.model.weights, self.plan.settings
        noted = {"user_metadata": {"renderer_name": weights.renderer_name}}
        if self.saved:
            return client.create_training_client_from_state_with_optimizer(self.saved.state_path, **noted).result()
        if weights.state_path:
            return client.create_training_client_from_state(weights.state_path, **noted).result()
        rank, seed = settings.lora_rank, settings.seed % 2**31
        return client.create_lora_training_client(weights.base_model, rank, seed, **noted).result()


def _on_policy(start: _Start, settings: RlSettings, groups: Groups, teacher: TinkerModel | None) -> None:
    from tinker_cookbook.rl import train as rl

    service, steps = start.model.server.client, start.plan.steps
    start.step_logger.trainer = trainer = start.trainer()
    config = start.config() | {"max_tokens": settings.max_tokens, "temperature": settings.temperature}
    config["loss_fn"] = settings.loss_fn
    shared = {"start_batch": start.steps_done, "end_batch": steps, "num_batches": steps, "evaluators": []}
    shared |= {"training_client": trainer, "ml_logger": start.step_logger, "tokenizer": start.model.chat.tokenizer}
    shared["checkpoint_mgr"] = checkpoint_utils.CheckpointManager(trainer, service, start.scratch)
    if teacher and isinstance(settings, DistillSettings):
        from tinker_cookbook.distillation import datasets, train_on_policy

        loop = train_on_policy.do_sync_training(
            config=train_on_policy.Config(dataset_configs=[], kl_penalty_coef=settings.kl_coef, **config),
            dataset=datasets.CompositeDataset([groups], [start.plan.batch_size]),
            teacher_clients=[teacher.sampler()],
            service_client=service,
            **shared,
        )
    else:
        config |= {"remove_constant_reward_groups": True, "num_groups_to_log": 0, "rollout_json_export": False}
        config["termination"] = rl.TerminationRewardPolicy()  # Or some models' presets would change our rewards.
        config = rl.Config(dataset_builder=None, **config)
        loop = rl.do_sync_training(config=config, dataset=groups, kl_reference_client=None, **shared)
    with patch.object(rl, "tqdm", partial(rl.tqdm, disable=True)):  # The journal has the bar.
        asyncio.run(loop)


def _supervised(start: _Start) -> None:
    """This loop makes its own trainer and logger, and resumes from its own list of checkpoints."""
    from tinker_cookbook.supervised import train as sft

    settings = start.plan.settings
    if start.saved:
        record = {"name": "resumed", "batch": start.steps_done, "state_path": start.saved.state_path}
        Log(Path(start.scratch, checkpoint_utils.CHECKPOINTS_BASE_NAME)).append([record])
    config = sft.Config(
        dataset_builder=lambda: (Examples(start.plan, start.model.chat), None),
        load_checkpoint_path=start.model.weights.state_path,
        lora_rank=settings.lora_rank,
        lr_schedule=settings.lr_schedule,
        evaluator_builders=[lambda: _Handover(start.step_logger)],
        eval_every=1,
        submit_ahead=0,  # Or a step's checkpoint would hold the next step too.
        **start.config(),
    )
    with (
        patch.object(sft.ml_log, "setup_logging", lambda **_: start.step_logger),
        patch.object(sft, "fetch_model_pricing", lambda _: None),  # It would ask the vendor, whatever the server.
    ):
        asyncio.run(sft.main(config))
    copy = checkpoint_utils.get_last_checkpoint(start.scratch)  # Of the last step, which the recorder has saved.
    delete(copy.state_path, copy.sampler_path)


class _Handover(TrainingClientEvaluator):
    """An evaluator is the one hook that is given the SFT loop's trainer."""

    def __init__(self, step_logger: StepLogger) -> None:
        self._recorder = step_logger

    async def __call__(self, training_client: Any) -> dict[str, float]:
        self._recorder.trainer = training_client
        return {}
