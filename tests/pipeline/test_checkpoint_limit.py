import errno
from dataclasses import replace
from pathlib import Path

import pytest
from tiny_models import INVERTER, write_inverters

from rtlgym.errors import InputError
from rtlgym.evaluation.settings import EvalSettings
from rtlgym.pipeline.recipe import Recipe
from rtlgym.pipeline.run import run_recipe
from rtlgym.pipeline.study import run_study
from rtlgym.runs.folder import Run, model_folder
from rtlgym.training.settings import SftSettings
from rtlgym.training.stage import train


def on_disk(stage):
    return sorted(path.name.removeprefix("checkpoint-") for path in stage.glob("checkpoints/*checkpoint-*"))


def fill_disk(monkeypatch, until_gone):
    write = Path.write_text

    def write_text(path, *args, **kwargs):
        if until_gone.exists():
            raise OSError(errno.ENOSPC, "No space left on device")
        return write(path, *args, **kwargs)

    monkeypatch.setattr(Path, "write_text", write_text)


def test_a_limit_can_be_added_on_a_full_disk_and_holds_as_the_run_goes_on(
    tiny_llama, inverters, tmp_path, grader, monkeypatch
):
    settings = SftSettings(problems=inverters, ids=("p1",), steps=3, save_every=1, test_size=0)
    train(tiny_llama, settings, tmp_path, grader)
    with pytest.raises(InputError, match="other settings"):
        train(tiny_llama, replace(settings, keep_checkpoints=1, learning_rate=0.5), tmp_path, grader)
    assert on_disk(tmp_path) == list("123")
    fill_disk(monkeypatch, until_gone=tmp_path / "checkpoints/checkpoint-1")
    for steps, left in ((3, "23"), (5, "45")):
        train(tiny_llama, replace(settings, keep_checkpoints=2, steps=steps), tmp_path, grader)
        assert on_disk(tmp_path) == list(left)


def test_a_limit_can_be_added_to_a_finished_study_on_a_full_disk(tiny_llama, inverters, tmp_path, grader, monkeypatch):
    stage = SftSettings(problems=inverters, ids=("p1",), steps=2, save_every=1, test_size=0)
    recipe = Recipe(tiny_llama, EvalSettings(problems=inverters, ids=("p1",), max_tokens=1), {"sft": stage}, seeds=(0,))
    run_study(recipe, tmp_path, grader)
    fill_disk(monkeypatch, until_gone=tmp_path / "seed-0/sft/checkpoints/checkpoint-1")
    run_study(replace(recipe, stages={"sft": replace(stage, keep_checkpoints=1)}), tmp_path, grader)
    assert on_disk(tmp_path / "seed-0/sft") == ["2"]


def test_a_recipe_keeps_the_chosen_checkpoint_and_the_last_and_chooses_alike_on_resuming(
    tiny_llama, inverters, tmp_path, grader, monkeypatch
):
    def evaluate(problems, model, settings, folder, judge):
        folder.mkdir(exist_ok=True)
        Run(folder).write_summary(summary := {"pass@1": float(folder.name == "sft.2.validation")})
        return summary

    monkeypatch.setattr("rtlgym.pipeline.run.evaluate_policy", evaluate)
    others = write_inverters(tmp_path / "others.jsonl", 1, prompt="other", reference=INVERTER.replace("~a", "a ^ 1'b1"))
    stage = SftSettings(problems=inverters, ids=("p1",), steps=4, save_every=1, test_size=0, keep_checkpoints=1)
    scored = EvalSettings(problems=inverters, ids=("p1",), max_tokens=1)
    recipe = Recipe(tiny_llama, scored, {"sft": stage}, validation=EvalSettings(problems=others, max_tokens=1))
    for count in (1, 2, 1):
        run = run_recipe(
            replace(recipe, stages={"sft": replace(stage, keep_checkpoints=count)}), tmp_path / "r", grader
        )
        assert on_disk(run.path / "sft") == ["2", "4"]
        assert model_folder(run.path).name == "checkpoint-2"
        assert run.summary()["sft"]["validation"] == {"1": 0, "2": 1, "3": 0, "4": 0}
        if count == 1:  # The second run resumes, and the third finds the recipe finished.
            run.summary_path.unlink()
