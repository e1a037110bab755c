from dataclasses import replace

import pytest
from tiny_models import write_inverters

from rtlgym.errors import InputError
from rtlgym.evaluation.settings import EvalSettings
from rtlgym.pipeline import run as pipeline
from rtlgym.pipeline.recipe import Recipe
from rtlgym.training.settings import RlSettings, SftSettings


@pytest.fixture
def recipe(tiny_llama, inverters):
    stages = {
        "sft": SftSettings(problems=inverters, steps=2, eval_every=0),
        "rl": RlSettings(problems=inverters, steps=1, max_tokens=1, group_size=2, eval_every=0),
    }
    return Recipe(tiny_llama, EvalSettings(problems=inverters, max_tokens=1), stages)


def test_a_fault_in_the_last_stage_is_found_before_the_first_starts(recipe, tmp_path, grader):
    long = write_inverters(tmp_path / "long.jsonl", 1, prompt="one " * 200)
    with pytest.raises(InputError, match="too long"):
        pipeline.run_recipe(
            replace(recipe, stages=recipe.stages | {"rl": RlSettings(problems=long)}), tmp_path / "run", grader
        )
    assert not (tmp_path / "run").exists()


def test_an_interrupted_recipe_repeats_no_finished_stage(recipe, tmp_path, grader, monkeypatch, capsys):
    run_stage = pipeline.run_stage

    def interrupt(plan, *others):
        if plan.settings.kind == "rl":
            raise KeyboardInterrupt
        return run_stage(plan, *others)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(pipeline, "run_stage", interrupt)
        pipeline.run_recipe(recipe, tmp_path, grader)
    assert "11 of the 12 problems of [eval] are trained on" in capsys.readouterr().err
    with pytest.raises(InputError, match=r"eval\.seed was 0 and is now 1"):
        pipeline.run_recipe(replace(recipe, eval=replace(recipe.eval, seed=1)), tmp_path, grader)

    run = pipeline.run_recipe(recipe, tmp_path, grader)
    assert capsys.readouterr().err.count("Training for") == 1
    assert [(row["stage_name"], row["step"]) for row in run.metrics] == [("sft", 1), ("sft", 2), ("rl", 1)]
    assert run.last_checkpoint().path == tmp_path / "rl" / "checkpoints" / "checkpoint-1"
