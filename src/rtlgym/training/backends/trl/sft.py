"""Supervised fine-tuning on TRL's `SFTTrainer`: the model learns to write each problem's reference."""

from typing import Any

from datasets import Dataset
from trl import SFTConfig, SFTTrainer

from rtlgym.episodes.prompts import prompt_turns, reference_reply
from rtlgym.policies.local.kv_cache import can_share_prefixes
from rtlgym.policies.local.model import LocalModel
from rtlgym.problem import Problem
from rtlgym.training.backends.trl.packing import packed_log_probs, recompute_if_large
from rtlgym.training.backends.trl.trainer_setup import build
from rtlgym.training.journal import Journal
from rtlgym.training.plan import Plan
from rtlgym.training.process_group import join_processes

_NOT_TRAINED = -100


class PackedSFTTrainer(SFTTrainer):
    """The stock loss and gradients, from a packed batch where the model allows."""

    def compute_loss(
        self, model: Any, inputs: Any, return_outputs: bool = False, num_items_in_batch: Any = None
    ) -> Any:
        if not can_share_prefixes(self.model.config):
            with recompute_if_large(self.model, inputs["input_ids"].numel()):
                return super().compute_loss(model, inputs, return_outputs, num_items_in_batch)
        scored = inputs["labels"] != _NOT_TRAINED
        log_probs, entropies = packed_log_probs(
            model, self.model, inputs["input_ids"], inputs["attention_mask"].bool(), scored
        )
        self._metrics["train"]["entropy"].append(entropies[scored].mean().item())
        if num_items_in_batch is None:
            return -log_probs.sum() / scored.sum()
        # The count is of all processes' tokens, and their gradients are averaged.
        return -log_probs.sum() * self.accelerator.num_processes / num_items_in_batch


def make_trainer(plan: Plan, model: LocalModel, journal: Journal) -> PackedSFTTrainer:
    examples = Dataset.from_list([_example(problem, model) for problem in plan.train])
    config = {
        "per_device_train_batch_size": plan.batch_size // join_processes().size,
        "train_sampling_strategy": "sequential",
        "dataset_kwargs": {"skip_prepare_dataset": True},
        "max_length": None,
    }
    dataset = examples.select(plan.order())
    return build(PackedSFTTrainer, SFTConfig, plan, model, journal, config=config, train_dataset=dataset)


def _example(problem: Problem, model: LocalModel) -> dict[str, list[int]]:
    prompt, reply = model.chat.example(prompt_turns(problem), reference_reply(problem) or "")
    return {"input_ids": [*prompt, *reply], "labels": [*[_NOT_TRAINED] * len(prompt), *reply]}
