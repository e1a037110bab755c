"""What ties either TRL trainer to a stage: its arguments, its LoRA adapter, and the callback into the journal."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

import torch
from peft import LoraConfig, PeftModel, get_peft_model
from transformers import PrinterCallback, TrainerCallback, set_seed
from transformers.integrations import TensorBoardCallback, WandbCallback
from transformers.pytorch_utils import Conv1D

from rtlgym.policies.local.model import LocalModel
from rtlgym.runs.folder import Run
from rtlgym.tools.cpu_time import cpu_seconds
from rtlgym.training.journal import Journal
from rtlgym.training.plan import Plan
from rtlgym.training.process_group import join_processes
from rtlgym.training.settings import Tracker
from rtlgym.training.trackers import tensorboard_writer, wandb_project

_KEPT_METRICS = ("loss", "grad_norm", "learning_rate", "entropy", "kl")


def build(trainer_class: Any, config_class: Any, plan: Plan, model: LocalModel, journal: Journal, **own: Any) -> Any:
    """A trainer with the settings that all stages share. `own` holds `config`, and more arguments for the trainer."""
    settings = plan.settings
    set_seed(settings.seed)
    model.network = _with_lora(model.network, settings.lora_rank)
    gpu = model.network.device.type == "cuda"
    config = config_class(
        output_dir=str(journal.run.path / "checkpoints"),
        max_steps=plan.steps,
        learning_rate=settings.learning_rate,
        lr_scheduler_type=settings.lr_schedule,
        seed=settings.seed,
        use_cpu=not gpu,
        bf16=model.network.dtype == torch.bfloat16,
        activation_checkpointing=model.network.supports_gradient_checkpointing,
        dataloader_pin_memory=gpu,
        pad_to_multiple_of=None,
        ddp_find_unused_parameters=False,
        ddp_broadcast_buffers=False,
        logging_steps=1,
        logging_nan_inf_filter=False,
        save_strategy="no",  # The journal says when.
        disable_tqdm=True,
        report_to="none",
        **own.pop("config"),
    )
    config._n_gpu = min(config.n_gpu, 1)  # TRL refuses to spread one process over several GPUs.
    trainer = trainer_class(
        model=model.network, args=config, processing_class=model.chat.tokenizer, callbacks=[_Reporter(journal)], **own
    )
    trainer.remove_callback(PrinterCallback)
    return trainer


@contextmanager
def tracking(trainer: Any, tracker: Tracker | None, run: Run) -> Iterator[None]:
    """The library's callback comes after ours, which adds the journal's figures to what it is given."""
    if tracker == "wandb":
        import wandb

        with wandb.init(project=wandb_project(), name=run.path.name, dir=run.path):
            trainer.add_callback(WandbCallback())
            yield
        return
    if tracker == "tensorboard":
        trainer.add_callback(TensorBoardCallback(tensorboard_writer(run)))
    yield


def _with_lora(network: Any, rank: int) -> Any:
    """A model that has an adapter goes on training it, so that every checkpoint is one adapter on the first base."""
    if isinstance(network, PeftModel):
        return network
    transposed = any(isinstance(layer, Conv1D) for layer in network.modules())
    lora = LoraConfig(
        task_type="CAUSAL_LM", r=rank, lora_alpha=2 * rank, target_modules="all-linear", fan_in_fan_out=transposed
    )
    return get_peft_model(network, lora)


class _Reporter(TrainerCallback):
    def __init__(self, journal: Journal) -> None:
        self._journal = journal

    def on_train_begin(self, args: Any, state: Any, control: Any, **kwargs: Any) -> None:
        self._cpu_seconds = cpu_seconds()

    def on_step_end(self, args: Any, state: Any, control: Any, **kwargs: Any) -> None:
        control.should_save = self._journal.checkpoint_due(state.global_step)

    def on_log(self, args: Any, state: Any, control: Any, logs: dict[str, Any], **kwargs: Any) -> None:
        if "loss" in logs:
            with self._off_the_clock() if self._journal.test_due(state.global_step) else nullcontext():
                self._journal.end_step(state.global_step, {name: logs[name] for name in _KEPT_METRICS if name in logs})
            logs.clear()  # A tracker gets the same figures on either back end.
            logs |= {name.replace("eval/", "eval_"): value for name, value in self._journal.figures.items()}
        state.log_history.clear()  # Or every checkpoint would repeat all of metrics.jsonl.

    def on_save(self, args: Any, state: Any, control: Any, **kwargs: Any) -> None:
        processes, step = join_processes(), state.global_step
        processes.wait()  # Each process saves its own random state.
        if processes.is_main:
            before, self._cpu_seconds = self._cpu_seconds, cpu_seconds()
            path = Path(args.output_dir, f"checkpoint-{step}")
            self._journal.run.add_checkpoint(step, path, cpu_seconds=round(self._cpu_seconds - before, 2))

    @contextmanager
    def _off_the_clock(self) -> Iterator[None]:
        start = cpu_seconds()
        yield
        self._cpu_seconds += cpu_seconds() - start
