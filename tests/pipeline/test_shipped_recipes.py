from importlib.resources import files

import pytest
from small_recipes import run_small

from rtlgym.pipeline.recipe import read_recipe

SHIPPED = sorted(file.name.removesuffix(".toml") for file in (files("rtlgym.pipeline") / "recipes").iterdir())
LOCAL = [name for name in SHIPPED if read_recipe(name).eval.backend == "trl"]


def test_the_only_other_recipe_is_the_one_that_the_tests_of_tinker_run():
    assert set(SHIPPED) - set(LOCAL) == {"cvdp-tinker"}


@pytest.mark.parametrize("name", LOCAL)
@pytest.mark.slow
def test_a_shipped_recipe_runs_to_its_end(name, tiny_model, inverters, tmp_path):
    run = run_small(name, tiny_model(max_position_embeddings=4096), inverters, tmp_path)
    assert list(run.summary()) == ["base", *read_recipe(name).stages]
    assert {row["stage_name"] for row in run.metrics} == set(read_recipe(name).stages)
    assert f"{list(run.summary())[-1]}.eval" in (tmp_path / "report.html").read_text()
