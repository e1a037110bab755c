from statistics import fmean, stdev

import pytest
import torch
from datasets import Dataset
from peft import LoraConfig, get_peft_model
from tiny_models import RIGHT
from transformers import AutoModelForCausalLM, AutoTokenizer
from trl import GRPOConfig

from rtlgym.errors import InputError
from rtlgym.training.backends.trl.distill import DistillingTrainer
from rtlgym.training.backends.trl.grpo import GroupedGRPOTrainer
from rtlgym.training.settings import DistillSettings, SftSettings
from rtlgym.training.stage import train

PROMPTS = [[3, 4, 5, 0]] * 4 + [[3, 4]] * 4
REPLIES = [[6, 4, 1], [6, 4, 5, 7, 1], [6, 4, 1], [7], [4, 4], [4, 4, 3, 1], [1], [5, 0, 1]]
REWARDS = [1.4, 0.4, None, 0.0, 0.5, 0.5, 0.5, 0.5]
UNTRAINED = 1  # The second token of every reply, as a tool's output would be.
KL_COEF = 0.3


def log_probs(folder, prompt, reply):
    """By a plain forward pass of one sequence."""
    with torch.no_grad():
        logits = AutoModelForCausalLM.from_pretrained(folder)(torch.tensor([prompt + reply])).logits[0]
    return [logits[at - 1].log_softmax(-1)[token].item() for at, token in enumerate(reply, len(prompt))]


@pytest.mark.parametrize(("teacher_type", "temperature"), [("qwen3", 1), ("gpt2", 1), ("qwen3", 0.5)])
def test_a_tokens_advantage_is_its_replys_less_its_reverse_kl(
    tiny_llama, tiny_model, tmp_path, monkeypatch, teacher_type, temperature
):
    """The loss is -advantage * log p, averaged over the trained tokens. So its gradient shows each advantage."""
    teacher, seen, score = tiny_model(teacher_type), [], GroupedGRPOTrainer._get_per_token_logps_and_entropies

    def spy(*arguments, **options):
        results = score(*arguments, **options)
        results[0].register_hook(lambda gradient: seen.extend(gradient.tolist()))
        return results

    monkeypatch.setattr(GroupedGRPOTrainer, "_get_per_token_logps_and_entropies", spy)
    sizes = {"num_generations": 4, "per_device_train_batch_size": 4, "gradient_accumulation_steps": 2, "max_steps": 1}
    sizes["temperature"] = temperature  # The KL is between the models themselves, as on Tinker.
    masks = [[int(index != UNTRAINED) for index in range(len(reply))] for reply in REPLIES]
    rollouts = {"prompt_ids": PROMPTS, "completion_ids": REPLIES, "logprobs": None, "env_mask": masks}
    trainer = DistillingTrainer(
        teacher=AutoModelForCausalLM.from_pretrained(teacher),
        kl_coef=KL_COEF,
        model=get_peft_model(AutoModelForCausalLM.from_pretrained(tiny_llama), LoraConfig(target_modules="all-linear")),
        args=GRPOConfig(tmp_path, use_cpu=True, bf16=False, save_strategy="no", pad_to_multiple_of=None, **sizes),
        processing_class=AutoTokenizer.from_pretrained(tiny_llama),
        train_dataset=Dataset.from_dict({"prompt": ["unused"] * 2}),
        rollout_func=lambda prompts, trainer: dict(rollouts),
        reward_funcs=lambda **columns: REWARDS,
    )
    trainer.train()

    # The error is in neither the mean nor the deviation. The second group's rewards are equal.
    spread = stdev([1.4, 0.4, 0.0]) + 1e-4
    task_advantages = [0.8 / spread, -0.2 / spread, 0, -0.6 / spread, 0, 0, 0, 0]
    count, kls = sum(map(sum, masks)), []
    for prompt, reply, mask, task, gradient in zip(PROMPTS, REPLIES, masks, task_advantages, seen, strict=True):
        pairs = zip(log_probs(tiny_llama, prompt, reply), log_probs(teacher, prompt, reply), strict=True)
        kl = [student - taught for student, taught in pairs]
        expected = [(task - KL_COEF * value) * kept for value, kept in zip(kl, mask, strict=True)]
        assert [-count * value for value in gradient[: len(reply)]] == pytest.approx(expected, abs=1e-4)
        kls += [value for value, kept in zip(kl, mask, strict=True) if kept]
    assert trainer.state.log_history[0]["kl"] == pytest.approx(fmean(kls), abs=1e-5)


def test_the_kl_to_a_stronger_checkpoint_falls_where_the_reward_says_nothing(
    tiny_llama, inverters, tmp_path, grader, capsys
):
    same = {"batch_size": 2, "learning_rate": 0.01, "eval_every": 0}
    teacher = train(tiny_llama, SftSettings(problems=inverters, steps=20, **same), tmp_path / "teacher", grader)
    same |= {"teacher_model": str(teacher.path), "reward": "binary", "max_tokens": 1, "count": 8, "test_size": 0}
    run = train(tiny_llama, DistillSettings(problems="generated:gates", steps=12, **same), tmp_path / "run", grader)
    rows = list(run.metrics)
    assert not any(row["groups_with_signal"] for row in rows)
    assert fmean(row["kl"] for row in rows[-3:]) < fmean(row["kl"] for row in rows[:3]) / 2
    assert "Nothing was learned" not in capsys.readouterr().err


def test_a_teacher_with_another_tokenizer_is_refused_before_there_is_a_folder(
    tiny_llama, tiny_model, inverters, tmp_path, grader
):
    settings = DistillSettings(problems=inverters, teacher_model=tiny_model(special=("<turn>", "<another>")))
    with pytest.raises(InputError, match="different tokenizers: 2 of the student's tokens") as refusal:
        train(tiny_llama, settings, tmp_path / "run", grader)
    assert repr(RIGHT) in str(refusal.value)
    assert not (tmp_path / "run").exists()


def test_a_model_is_at_no_distance_from_itself_at_any_temperature(tiny_llama, inverters, tmp_path, grader):
    flags = {"steps": 1, "max_tokens": 2, "temperature": 0.5, "eval_every": 0}
    run = train(tiny_llama, DistillSettings(problems=inverters, teacher_model=tiny_llama, **flags), tmp_path, grader)
    assert [row["kl"] for row in run.metrics] == [pytest.approx(0, abs=1e-5)]
