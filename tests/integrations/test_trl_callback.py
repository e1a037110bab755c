import pytest
from tiny_models import INVERTER, RIGHT, real_template_tokenizer

import rtlgym
from rtlgym.errors import InputError
from rtlgym.evaluation.failures import group_failures, rollouts_of
from rtlgym.runs.folder import Run


def trainer_of(model, folder, steps, rewards, callbacks=(), **more):
    from datasets import Dataset
    from trl import GRPOConfig, GRPOTrainer

    rows = [{"id": f"p{n}", "prompt": [{"role": "user", "content": "Invert"}], "reference": INVERTER} for n in range(4)]
    sizes = {"num_generations": 4, "per_device_train_batch_size": 8, "max_completion_length": 2, "logging_steps": 1}
    args = GRPOConfig(folder / "own", max_steps=steps, save_steps=1, bf16=False, report_to="none", **sizes)
    return GRPOTrainer(model, rewards, args, Dataset.from_list(rows), callbacks=list(callbacks), **more)


def test_a_users_own_trainer_leaves_a_run_folder_that_resumes_and_is_never_overwritten(tiny_llama, tmp_path):
    from rtlgym.trl import RunFolderCallback

    def trainer(steps):
        rewards = [rtlgym.reward_func("staged"), rtlgym.reward_func("binary")]
        return trainer_of(tiny_llama, tmp_path, steps, rewards, [RunFolderCallback(tmp_path / "run")])

    trainer(2).train()
    (resumed := trainer(3)).train(str(tmp_path / "own/checkpoint-1"))
    run = Run(tmp_path / "run")
    theirs = [row["rewards/rtlgym_staged/mean"] for row in resumed.state.log_history if "reward" in row]
    assert [row["reward"] for row in run.metrics] == pytest.approx(theirs) and any(theirs)
    assert all("loss" in row for row in run.metrics)
    assert [(row["step"], row["group"]) for row in run.rollouts] == [(s, n // 4) for s in (1, 2, 3) for n in range(8)]
    assert {row["id"] for row in run.rollouts} == {"p0", "p1", "p2", "p3"}
    assert run.config()["settings"]["reward"] == "staged" and (run.path / "report.html").exists()
    assert group_failures(rollouts_of(run.path), 1)
    with pytest.raises(InputError, match="earlier run"):
        trainer(1).train()


@pytest.mark.parametrize(("template", "unfinished"), [("deepseek_r1_distill", 0), ("qwen2_5", 1)])
def test_under_a_trainer_the_chat_template_says_whether_a_thought_is_open(tiny_llama, tmp_path, template, unfinished):
    tokenizer = real_template_tokenizer(template)
    trainer = trainer_of(tiny_llama, tmp_path, 1, rtlgym.verilog_reward_func, processing_class=tokenizer)
    texts = [f"Perhaps\n{RIGHT}\nbut", f"Yes.\n</think>\n{RIGHT}"]
    completions = [[{"role": "assistant", "content": text}] for text in texts]
    prompts = [[{"role": "user", "content": "Invert"}]] * 2
    rewards = trainer._calculate_rewards(
        [{"reference": INVERTER}] * 2, prompts, completions, tokenizer(texts).input_ids
    )
    assert rewards.flatten().tolist() == [unfinished, 1]
