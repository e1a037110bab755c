"""Supervised fine-tuning on TRL's `SFTTrainer`: the model learns to write each problem's reference."""

from typing import Any

from datasets import Dataset
from trl import SFTConfig, SFTTrainer

from rtlgym.policies.context_window import Tokens
from rtlgym.policies.local.model import LocalModel
from rtlgym.training.backends.trl import pass_through
from rtlgym.training.backends.trl.packing import can_pack, packed_log_probs, recompute_if_large
from rtlgym.training.backends.trl.trainer_setup import build
from rtlgym.training.context import TrainingContext
from rtlgym.training.examples import example_of

_NOT_TRAINED = -100
_OTHER_LOSSES = {"loss_type", "label_smoothing_factor", "use_liger_kernel"}
"""With one of these passed through, the loss is left to the stock trainer."""


class PackedSFTTrainer(SFTTrainer):
    """The stock loss and gradients, from a packed batch where the model allows."""

    def compute_loss(
        self, model: Any, inputs: Any, return_outputs: bool = False, num_items_in_batch: Any = None
    ) -> Any:
        if not can_pack(self.model):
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


def make_trainer(context: TrainingContext[LocalModel]) -> SFTTrainer:
    plan, order = context.plan, context.plan.order()
    drawn = {problem.id: problem for problem in order}
    examples = Dataset.from_list([_row(*example_of(p, context.model.chat, plan.settings)) for p in drawn.values()])
    places = {id: place for place, id in enumerate(drawn)}
    config = {
        "train_sampling_strategy": "sequential",
        "dataset_kwargs": {"skip_prepare_dataset": True},
        "max_length": None,
    }
    trainer_class = SFTTrainer if _OTHER_LOSSES & pass_through.read(plan.settings).keys() else PackedSFTTrainer
    dataset = examples.select([places[problem.id] for problem in order])
    return build(trainer_class, SFTConfig, context, config, train_dataset=dataset)


def _row(prompt: Tokens, reply: Tokens) -> dict[str, list[int]]:
    return {"input_ids": [*prompt, *reply], "labels": [*[_NOT_TRAINED] * len(prompt), *reply]}
