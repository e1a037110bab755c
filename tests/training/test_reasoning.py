"""A tiny model under real reasoning templates trains, scores and resumes."""

import pytest
from tiny_models import RIGHT, write_inverters

from rtlgym.policies.local import open_model
from rtlgym.training.backends.trl import grpo, sft
from rtlgym.training.settings import RlSettings, SftSettings
from rtlgym.training.stage import train

THOUGHT = f"<think>\n{RIGHT}\n</think>\n\n"
"""It holds a right draft."""
SMALL = {"batch_size": 2, "eval_every": 0, "test_size": 0, "save_every": 0}


def spy_on(monkeypatch, module, name):
    results, original = [], getattr(module, name)
    monkeypatch.setattr(module, name, lambda *arguments: results.append(original(*arguments)) or results[-1])
    return results


@pytest.mark.parametrize("template", ["deepseek_r1_distill", "qwen3", "qwen3_thinking_2507"])
def test_reasoning_is_trained_and_only_a_finished_thought_is_paid(tiny_model, tmp_path, grader, monkeypatch, template):
    base = tiny_model(template=template, hidden_size=64, intermediate_size=128, head_dim=32, initializer_range=0.1)
    problems = write_inverters(tmp_path / "problems.jsonl", 2, reply=THOUGHT + RIGHT)
    decode, rows = open_model(base).chat.tokenizer.decode, spy_on(monkeypatch, sft, "_row")
    for steps in (20, 40):
        settings = SftSettings(problems=problems, steps=steps, learning_rate=0.01, full_finetune=True, **SMALL)
        taught = train(base, settings, tmp_path / "sft", grader)
    whole, trained = decode(rows[0]["input_ids"]), decode([token for token in rows[0]["labels"] if token >= 0])
    assert whole.count("<think>") == 1 and THOUGHT + RIGHT in whole
    assert f"{RIGHT}\n</think>\n\n{RIGHT}" in trained

    def rl(name, **more):
        usual = SMALL | {"problems": problems, "steps": 1, "group_size": 2, "top_p": 0.01, "reward": "binary"}
        return train(str(taught.path), RlSettings(**usual | more), tmp_path / name, grader)

    rl("whole", max_tokens=16)
    assert [(row["step"], row["reward"]) for row in rl("whole", max_tokens=16, steps=2).metrics] == [(1, 1), (2, 1)]

    to_the_draft = 1 if not trained.startswith("<think>") else 3
    cut = next(iter(rl("cut", max_tokens=to_the_draft).rollouts))
    assert RIGHT in cut["completion"] and cut["reward"] == 0

    columns = spy_on(monkeypatch, grpo, "_as_columns")
    assert next(iter(rl("budget", max_tokens=16, thinking_budget=to_the_draft).rollouts))["reward"] == 1
    pairs = zip(columns[0]["completion_ids"][0], columns[0]["env_mask"][0], strict=True)
    assert decode([token for token, trained in pairs if not trained]).strip() == "</think>"


def test_held_out_problems_are_scored_with_the_thinking_switch(tiny_model, inverters, tmp_path, grader):
    model = tiny_model(template="qwen3_thinking_2507")
    for thinking in (True, False):
        settings = SftSettings(problems=inverters, steps=1, max_tokens=2, thinking=thinking, learning_rate=0)
        replies = [row["completion"] for row in train(model, settings, tmp_path / str(thinking), grader).held_out]
        assert [reply.startswith("<think>") for reply in replies] == [thinking] * 2
