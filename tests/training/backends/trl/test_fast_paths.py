"""Our trainers against TRL's own, on the same batches."""

import pytest
import torch
from datasets import Dataset
from peft import LoraConfig, get_peft_model
from transformers import PreTrainedTokenizerFast, TrainerCallback
from trl import GRPOConfig, GRPOTrainer, SFTConfig, SFTTrainer

from rtlgym.policies.local.loading import load_network
from rtlgym.policies.local.location import Weights
from rtlgym.training.backends.trl import packing
from rtlgym.training.backends.trl.grpo import GroupedGRPOTrainer
from rtlgym.training.backends.trl.sft import PackedSFTTrainer

# Prompts of unequal length. Replies that share a start, repeat, or are the start of another.
PROMPTS = [[3, 4, 5, 0]] * 4 + [[3, 4]] * 4 + [[5, 5, 5, 4, 3, 0]] * 4
REPLIES = [[6, 4, 1], [6, 4, 5, 7, 1], [6, 4, 1], [7], [4, 4], [4, 4, 3, 1], [1], [5, 0, 1], [6], [7, 1], [3], [4, 4]]
REWARDS = [1.4, 0.4, None, 0.0, 0.1, 0.4, 0.4, 1.4, 0.5, 0.5, 0.5, 0.5]
MODELS = [("llama", {}), ("qwen2", {}), ("qwen3", {}), ("mistral", {"sliding_window": None})]
STOCK_ONLY = [("mistral", {"sliding_window": 3})]
ARGUMENTS = {"max_steps": 1, "use_cpu": True, "bf16": False, "max_grad_norm": 0, "save_strategy": "no"}


class Gradients(TrainerCallback):
    def on_pre_optimizer_step(self, args, state, control, model, **kwargs):
        self.values = {name: weight.grad.clone() for name, weight in model.named_parameters() if weight.requires_grad}


def one_step(trainer_class, folder, config, **arguments):
    base, tokenizer, gradients = (
        load_network(Weights(folder)),
        PreTrainedTokenizerFast.from_pretrained(folder),
        Gradients(),
    )
    torch.manual_seed(0)
    network = get_peft_model(base, LoraConfig(target_modules="all-linear", init_lora_weights=False))
    trainer = trainer_class(model=network, args=config, processing_class=tokenizer, callbacks=[gradients], **arguments)
    return trainer.train().training_loss, gradients.values


def grpo_step(trainer_class, folder, tmp_path, rewards=REWARDS, group_size=4):
    sizes = {"num_generations": group_size, "per_device_train_batch_size": group_size}
    groups = len(PROMPTS) // group_size
    config = GRPOConfig(
        tmp_path, gradient_accumulation_steps=groups, temperature=0.8, pad_to_multiple_of=None, **sizes, **ARGUMENTS
    )
    masks = [[int(index != 1) for index in range(len(reply))] for reply in REPLIES]
    rollouts = {"prompt_ids": PROMPTS, "completion_ids": REPLIES, "logprobs": None, "env_mask": masks}
    return one_step(
        trainer_class,
        folder,
        config,
        train_dataset=Dataset.from_dict({"prompt": ["unused"] * groups}),
        rollout_func=lambda prompts, trainer: dict(rollouts),
        reward_funcs=lambda **columns: rewards,
    )


def sft_step(trainer_class, folder, tmp_path):
    rows = [{"input_ids": p + r, "labels": [-100] * len(p) + r} for p, r in zip(PROMPTS, REPLIES, strict=True)]
    config = SFTConfig(tmp_path, per_device_train_batch_size=len(rows), **ARGUMENTS)
    return one_step(trainer_class, folder, config, train_dataset=Dataset.from_list(rows))


def assert_same(ours, stock):
    assert ours[0] == pytest.approx(stock[0], abs=1e-5)
    assert all(gradient.abs().max() > 1e-4 for gradient in stock[1].values())
    torch.testing.assert_close(ours[1], stock[1], atol=1e-5, rtol=1e-4)


@pytest.mark.parametrize(("model_type", "changes"), MODELS + STOCK_ONLY)
def test_the_loss_and_gradients_are_stock_trls(tiny_model, tmp_path, model_type, changes):
    folder = tiny_model(model_type, **changes)
    assert_same(grpo_step(GroupedGRPOTrainer, folder, tmp_path), grpo_step(GRPOTrainer, folder, tmp_path))
    assert_same(sft_step(PackedSFTTrainer, folder, tmp_path), sft_step(SFTTrainer, folder, tmp_path))


def test_they_are_also_when_a_batch_needs_several_trees_and_checkpointing(tiny_llama, tmp_path, monkeypatch):
    monkeypatch.setattr(packing, "_TREE_TOKENS", {"cpu": 6})
    monkeypatch.setattr(packing, "_CPU_ACTIVATION_BYTES", 0)
    assert_same(grpo_step(GroupedGRPOTrainer, tiny_llama, tmp_path), grpo_step(GRPOTrainer, tiny_llama, tmp_path))
    assert_same(sft_step(PackedSFTTrainer, tiny_llama, tmp_path), sft_step(SFTTrainer, tiny_llama, tmp_path))


def test_equal_rewards_give_no_gradient_even_where_their_mean_is_rounded(tiny_llama, tmp_path):
    loss, gradients = grpo_step(GroupedGRPOTrainer, tiny_llama, tmp_path, rewards=[0.1] * 12, group_size=12)
    assert loss == 0
    assert not any(gradient.any() for gradient in gradients.values())
