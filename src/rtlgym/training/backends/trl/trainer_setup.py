"""What ties either TRL trainer to a stage: its arguments, the weights that it trains, and the callback into the log."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from functools import partial
from pathlib import Path
from typing import Any

from peft import LoraConfig, PeftModel, get_peft_model
from transformers import PrinterCallback, TrainerCallback, set_seed
from transformers.integrations import TensorBoardCallback, WandbCallback
from transformers.pytorch_utils import Conv1D

from rtlgym.policies.local.model import LocalModel
from rtlgym.runs.folder import Run
from rtlgym.tools.cpu_time import cpu_seconds
from rtlgym.training.backends import CurrentPolicy
from rtlgym.training.backends.trl import pass_through
from rtlgym.training.backends.trl.allocator import keep_freed_memory
from rtlgym.training.backends.trl.batch_sizes import batch_config
from rtlgym.training.backends.trl.precision import uses_bf16
from rtlgym.training.backends.trl.vllm import on_vllm
from rtlgym.training.context import TrainingContext
from rtlgym.training.process_group import TIMEOUT, join_processes
from rtlgym.training.settings import RlSettings, Tracker, TrainSettings
from rtlgym.training.trackers import tensorboard_writer, wandb_project

_KEPT_METRICS = {
    **{name: name for name in ("loss", "replay_loss", "grad_norm", "learning_rate", "entropy", "kl")},
    "clip_ratio/region_mean": "clipped",
    "sampling/sampling_logp_difference/mean": "engine_gap",
}


def build(
    trainer_class: Any, config_class: Any, context: TrainingContext[LocalModel], config: dict[str, Any], **own: Any
) -> Any:
    """A trainer with the settings that all stages share, then those of `config`, then the user's."""
    plan, model, settings = context.plan, context.model, context.plan.settings
    set_seed(settings.seed)
    gpu, bf16 = model.network.device.type == "cuda", uses_bf16(model.network, settings)
    model.network = _trainable(model.network, settings)
    if not gpu:
        keep_freed_memory()
    updates = updates_per_step(settings)
    warms_up = settings.lr_schedule == "constant" and plan.warmup_steps
    shared = {
        "output_dir": str(context.run.path / "checkpoints"),
        "max_steps": plan.steps * updates,
        "learning_rate": settings.learning_rate,
        "lr_scheduler_type": "constant_with_warmup" if warms_up else settings.lr_schedule,
        "warmup_steps": plan.warmup_steps * updates,
        "seed": settings.seed,
        "use_cpu": not gpu,
        "bf16": bf16,
        "activation_checkpointing": model.network.supports_gradient_checkpointing,
        "dataloader_pin_memory": gpu,
        "pad_to_multiple_of": None,
        "ddp_find_unused_parameters": False,
        "ddp_broadcast_buffers": False,
        "ddp_timeout": int(TIMEOUT.total_seconds()),
        "logging_steps": updates,
        "logging_nan_inf_filter": False,
        "save_strategy": "no",  # The plan says when.
        "disable_tqdm": True,
        "report_to": "none",
    }
    arguments = config_class(**shared | batch_config(plan) | config | pass_through.read(settings))
    arguments._n_gpu = min(arguments.n_gpu, 1)  # TRL refuses to spread one process over several GPUs.
    trainer = trainer_class(model=model.network, args=arguments, processing_class=model.chat.tokenizer, **own)
    trainer.remove_callback(PrinterCallback)
    trainer.add_callback(_StageCallback(context, current_policy(trainer, model)))
    return trainer


def updates_per_step(settings: TrainSettings) -> int:
    """TRL counts the optimiser's updates, and a step of ours is one batch of problems."""
    if not isinstance(settings, RlSettings):
        return 1
    return settings.updates_per_step * pass_through.read(settings).get("num_iterations", 1)


def current_policy(trainer: Any, model: LocalModel) -> CurrentPolicy:
    if getattr(trainer.args, "use_vllm", False):
        return partial(on_vllm, trainer, model)
    return lambda: nullcontext(model)


@contextmanager
def tracking(trainer: Any, tracker: Tracker | None, run: Run) -> Iterator[None]:
    """The library's callback comes after ours, which gives it the figures of the log."""
    if tracker == "wandb":
        import wandb

        with wandb.init(project=wandb_project(), name=run.path.name, dir=run.path):
            trainer.add_callback(WandbCallback())
            yield
        return
    if tracker == "tensorboard":
        trainer.add_callback(TensorBoardCallback(tensorboard_writer(run)))
    yield


def _trainable(network: Any, settings: TrainSettings) -> Any:
    """A model that has an adapter goes on training it, so that every checkpoint is one adapter on the first base."""
    if settings.full_finetune:
        network = network.float()  # In 16 bits, an update at a usual rate would be rounded away.
        return (network.merge_and_unload() if isinstance(network, PeftModel) else network).requires_grad_(True)
    if isinstance(network, PeftModel):
        return network
    rank, transposed = settings.lora_rank, any(isinstance(layer, Conv1D) for layer in network.modules())
    lora = LoraConfig(
        task_type="CAUSAL_LM", r=rank, lora_alpha=2 * rank, target_modules="all-linear", fan_in_fan_out=transposed
    )
    return get_peft_model(network, lora)


class _StageCallback(TrainerCallback):
    def __init__(self, context: TrainingContext[LocalModel], current: CurrentPolicy) -> None:
        self._plan, self._run, self._log, self._current = context.plan, context.run, context.log, current
        self._updates = updates_per_step(context.plan.settings)

    def on_train_begin(self, args: Any, state: Any, control: Any, **kwargs: Any) -> None:
        self._log.begin(self._current)
        self._cpu_seconds = cpu_seconds()

    def on_step_end(self, args: Any, state: Any, control: Any, **kwargs: Any) -> None:
        step, rest = divmod(state.global_step, self._updates)
        control.should_save = not rest and self._plan.saves_after(step)

    def on_log(self, args: Any, state: Any, control: Any, logs: dict[str, Any], **kwargs: Any) -> None:
        if "loss" in logs:
            step = state.global_step // self._updates
            metrics = {ours: logs[name] for name, ours in _KEPT_METRICS.items() if name in logs}
            if self._updates == 1:
                metrics.pop("clipped", None)  # The one update is on the policy that sampled.
            with self._off_the_clock() if self._plan.scores_after(step) else nullcontext():
                figures = self._log.end_step(step, metrics, self._current)
            logs.clear()  # A tracker gets the same figures on either back end.
            logs |= {name.replace("eval/", "eval_"): value for name, value in figures.items()}
        state.log_history.clear()  # Or every checkpoint would repeat all of metrics.jsonl.

    def on_save(self, args: Any, state: Any, control: Any, **kwargs: Any) -> None:
        processes = join_processes()
        processes.wait()  # Each process saves its own random state.
        if processes.is_main:
            before, self._cpu_seconds = self._cpu_seconds, cpu_seconds()
            path = Path(args.output_dir, f"checkpoint-{state.global_step}")
            seconds = round(self._cpu_seconds - before, 2)
            self._run.add_checkpoint(state.global_step // self._updates, path, cpu_seconds=seconds)
            self._run.limit_checkpoints(self._plan.settings.keep_checkpoints)

    @contextmanager
    def _off_the_clock(self) -> Iterator[None]:
        start = cpu_seconds()
        yield
        self._cpu_seconds += cpu_seconds() - start
