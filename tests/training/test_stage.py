import json
import shutil
from dataclasses import replace
from itertools import count
from pathlib import Path
from statistics import fmean

import pytest
import torch
from safetensors.torch import load_file
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from tiny_models import INVERTER, save_tiny_model, write_inverters

from rtlgym.errors import InputError, RtlgymError
from rtlgym.evaluation.evaluate import choose_problems, evaluate_policy
from rtlgym.evaluation.settings import EvalSettings
from rtlgym.policies.local import open_model
from rtlgym.runs.folder import Run
from rtlgym.training.log import TrainingLog
from rtlgym.training.settings import RlSettings, SftSettings
from rtlgym.training.stage import train
from rtlgym.verdict import Stage, Status, Verdict

FIXTURE = Path(__file__).parents[1] / "runs" / "format-1"


def rl(problems, **changes):
    usual = {"steps": 4, "batch_size": 2, "group_size": 6, "max_tokens": 1, "learning_rate": 0.02, "eval_every": 0}
    return RlSettings(problems=problems, **usual | changes)


def score(name, settings, folder, grader):
    return evaluate_policy(choose_problems(settings, grader), open_model(name), settings, folder, grader)


def adapter(run):
    return load_file(run.last_checkpoint().path / "adapter_model.safetensors")


class Flaky:
    """The real grader, except that it fails on every `nth` reply."""

    def __init__(self, grader, nth):
        self._grader, self._nth, self._count = grader, nth, count()

    def __getattr__(self, name):
        return getattr(self._grader, name)

    def enqueue(self, problem, replies):
        failure = Verdict(Status.ERROR, Stage.EXTRACT, "the disk is full")
        futures = self._grader.enqueue(problem, replies)
        return [future if next(self._count) % self._nth else self.submit(lambda: failure) for future in futures]


@pytest.mark.parametrize(("model_type", "chat"), [("llama", True), ("gpt2", False)])
def test_sft_teaches_the_reference_and_rl_goes_on_from_its_run_folder(
    tiny_model, inverters, tmp_path, grader, model_type, chat
):
    model = tiny_model(model_type, chat=chat)
    scored = EvalSettings(problems=inverters, max_tokens=4)
    assert score(model, scored, tmp_path / "before", grader)["pass@1"] < 0.5
    settings = SftSettings(problems=inverters, epochs=10, learning_rate=0.01, eval_every=20, max_tokens=4)
    run = train(model, settings, tmp_path / "sft", grader)
    rows = list(run.metrics)
    assert [row["step"] for row in rows] == list(range(29))  # 11 problems, ten times, four a step
    assert [row["step"] for row in rows if "eval/pass@1" in row] == [0, 20, 28]
    assert rows[-1]["eval/pass@1"] == 1
    assert score(str(run.path), scored, tmp_path / "after", grader)["pass@1"] == 1

    further = train(str(run.path), rl(inverters, steps=1, learning_rate=0), tmp_path / "rl", grader)
    torch.testing.assert_close(adapter(further), adapter(run))


def test_grpo_raises_the_pass_rate_and_never_trains_on_the_held_out_problem(tiny_llama, inverters, tmp_path, grader):
    run = train(tiny_llama, rl(inverters, steps=12), tmp_path, grader)
    rows, rollouts = list(run.metrics), list(run.rollouts)
    assert rows[0]["pass_rate"] < 0.3 < 0.6 < fmean(row["pass_rate"] for row in rows[-6:])
    assert rows[0]["reward"] == pytest.approx(fmean(row["reward"] for row in rollouts[:12]))
    assert {row["reward"] for row in rollouts} == {0, 0.4, 1.4}
    assert len({row["id"] for row in rollouts}) == 11
    assert sum("prompt" in row for row in rollouts) == 24


@pytest.mark.parametrize("kind", ["sft", "rl", "rl with everything"])
def test_an_interrupted_run_resumes_to_the_same_rows_and_weights(
    tiny_llama, inverters, tmp_path, grader, monkeypatch, kind
):
    same = {"steps": 5, "save_every": 2, "lr_schedule": "linear", "eval_every": 0}
    if kind == "rl with everything":
        same |= {"kl_coef": 0.1, "updates_per_step": 2, "resample": 1, "replay": (inverters,), "eval_every": 3}
    settings = SftSettings(problems=inverters, **same) if kind == "sft" else rl(inverters, **same)
    unbroken = train(tiny_llama, settings, tmp_path / "unbroken", grader)
    end_step = TrainingLog.end_step

    def interrupt(log, step, *others):
        figures = end_step(log, step, *others)
        if step == 4:
            raise KeyboardInterrupt
        return figures

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(TrainingLog, "end_step", interrupt)
        train(tiny_llama, settings, tmp_path / "resumed", grader)
    assert Run(tmp_path / "resumed").last_checkpoint().step == 2
    for _ in range(2):
        resumed = train(tiny_llama, settings, tmp_path / "resumed", grader)
        assert list(resumed.metrics) == list(unbroken.metrics)
        assert list(resumed.rollouts) == list(unbroken.rollouts)
        assert list(resumed.held_out) == list(unbroken.held_out)
        torch.testing.assert_close(adapter(resumed), adapter(unbroken), atol=0, rtol=0)


def test_a_run_may_be_lengthened_but_its_settings_and_problems_may_not_change(tiny_llama, tmp_path, grader, capsys):
    problems = write_inverters(tmp_path / "two.jsonl", 2)
    settings = SftSettings(problems=problems)
    assert len(list(train(tiny_llama, settings, tmp_path / "run", grader).metrics)) == 1
    assert "too small to split" in capsys.readouterr().err
    run = train(tiny_llama, replace(settings, steps=3), tmp_path / "run", grader)
    assert [row["step"] for row in run.metrics] == [1, 2, 3]
    with pytest.raises(InputError, match="learning_rate"):
        train(tiny_llama, replace(settings, learning_rate=1), run.path, grader)
    write_inverters(tmp_path / "two.jsonl", 3)
    with pytest.raises(InputError, match="problem_set"):
        train(tiny_llama, settings, run.path, grader)


def test_a_run_with_no_differing_rewards_says_that_nothing_was_learned(tiny_llama, tmp_path, grader, capsys):
    run = train(tiny_llama, rl("generated:gates", steps=2, reward="binary", test_size=0), tmp_path, grader)
    assert "Nothing was learned" in capsys.readouterr().err
    assert not any(weight.any() for name, weight in adapter(run).items() if "lora_B" in name)


def test_grader_errors_earn_no_reward_and_stop_the_run_when_they_are_many(tiny_llama, inverters, tmp_path, grader):
    run = train(tiny_llama, rl(inverters, steps=1), tmp_path / "few", Flaky(grader, 12))
    [row], rewards = run.metrics, [rollout["reward"] for rollout in run.rollouts]
    assert row["errors"] == rewards.count(None) == 1
    assert row["reward"] == pytest.approx(fmean(reward for reward in rewards if reward is not None))
    with pytest.raises(RtlgymError, match=r"failed on 6 of the last 12 .* the disk is full"):
        train(tiny_llama, rl(inverters), tmp_path / "many", Flaky(grader, 2))


@pytest.mark.parametrize(
    ("kind", "fields", "cause"),
    [
        (RlSettings, {"prompt": "one " * 80}, r"prompt of problem p0 is too long: \d+ tokens"),
        (SftSettings, {"reference": INVERTER + "\n//" + " one" * 90}, "with the reference of problem p0 is too long"),
        (SftSettings, {"reference": None}, "has a reference"),
    ],
)
def test_what_cannot_be_trained_on_is_refused_before_there_is_a_folder(
    tiny_llama, tmp_path, grader, kind, fields, cause
):
    problems = write_inverters(tmp_path / "bad.jsonl", 2, **fields)
    with pytest.raises(InputError, match=cause):
        train(tiny_llama, kind(problems=problems), tmp_path / "run", grader)
    assert not (tmp_path / "run").exists()


def test_a_run_folder_of_format_1_opens_loads_as_a_model_and_resumes(tmp_path, grader, monkeypatch):
    run = Run(shutil.copytree(FIXTURE, tmp_path / "run"))
    config, rows = run.config(), list(run.metrics)
    assert (config["format_version"], config["kind"], run.last_checkpoint().step) == (1, "rl", 2)
    assert all(row.keys() >= {"step", "reward", "pass_rate"} for row in rows)
    assert all(row.keys() >= {"step", "id", "completion", "reward", "status"} for row in run.rollouts)

    # The fixture names its base model by a relative path, in the place of the absolute one that a run stores.
    monkeypatch.chdir(tmp_path)
    config["settings"]["model_name"] = save_tiny_model(tmp_path / "tiny-llama")
    (run.path / "config.json").write_text(json.dumps(config))
    problems = write_inverters(tmp_path / "inverters.jsonl", 2)
    assert score("run", EvalSettings(problems=problems, max_tokens=1), tmp_path / "eval", grader)["samples"] == 2
    for newer in ({"kl_coef": 0.1}, {"top_p": 0.9}, {"thinking": False}, {"replay": (problems,)}):
        with pytest.raises(InputError, match=r"was .* and is now"):
            train("tiny-llama", rl(problems, steps=3, lora_rank=2, **newer), run.path, grader)
    train("tiny-llama", rl(problems, steps=3, lora_rank=2), run.path, grader)
    assert list(run.metrics)[:2] == rows
    assert run.last_checkpoint().step == 3


def test_tensorboard_gets_our_metrics_and_the_folder_a_report(tiny_llama, inverters, tmp_path, grader):
    run = train(tiny_llama, rl(inverters, steps=2, report_to="tensorboard", eval_every=2), tmp_path, grader)
    events = EventAccumulator(str(tmp_path / "tensorboard")).Reload()
    logged = {event.step: event.value for event in events.Scalars("train/pass_rate")}
    assert logged == pytest.approx({row["step"]: row["pass_rate"] for row in run.metrics if row["step"]})
    assert [event.step for event in events.Scalars("eval/pass@1")] == [2]
    assert (tmp_path / "report.html").is_file()
