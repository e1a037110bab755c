import json
import shutil
from dataclasses import replace

import pytest
from tiny_models import INVERTER, write_inverters

from rtlgym.errors import InputError
from rtlgym.pipeline.outcome import describe_outcome
from rtlgym.pipeline.recipe import read_recipe
from rtlgym.pipeline.study import run_seed, run_study
from rtlgym.runs.folder import Run, model_folder

RECIPE = """\
model_name = "{model}"
seeds = [3, 4]
eval = {{ problems = "{inverters}", max_tokens = 2 }}
also.apart = {{ problems = "{apart}", max_tokens = 2 }}
validation = {{ problems = "{validation}", max_tokens = 2 }}

[[stage]]
kind = "sft"
problems = "{inverters}"
steps = 20
learning_rate = 0.01
test_size = 0

[[stage]]
kind = "rl"
problems = "{inverters}"
steps = 2
save_every = 1
learning_rate = 30
max_tokens = 2
test_size = 0

[[stage]]
kind = "sft"
name = "control"
control-for = "rl"
problems = "{inverters}"
batch_size = 2
save_every = 0
test_size = 0
"""


def write_recipe(folder, model, *changes):
    def other(name, body):
        return write_inverters(folder / name, 2, prompt=name, reference=INVERTER.replace("~a", body))

    files = {"validation": other("one", "a ^ 1'b1"), "apart": other("two", "~(a & a) | (a & ~a) | ~(a | a)")}
    text = RECIPE.format(model=model, inverters=write_inverters(folder / "inverters.jsonl", 4), **files)
    for old, new in changes:
        assert old in text
        text = text.replace(old, new)
    (folder / "recipe.toml").write_text(text)
    return read_recipe(str(folder / "recipe.toml"))


@pytest.fixture(scope="module")
def study(tmp_path_factory, tiny_llama, grader):
    folder = tmp_path_factory.mktemp("study")
    recipe = write_recipe(folder, tiny_llama)
    run_seed(recipe, 4, folder / "run", grader)
    return recipe, run_study(recipe, folder / "run", grader), [Run(folder / "run" / f"seed-{n}") for n in (3, 4)]


pytestmark = pytest.mark.xdist_group("study")


def test_seeds_differ_and_are_pooled(study):
    recipe, run, seeds = study
    assert list(seeds[0].metrics) != list(seeds[1].metrics)
    assert ["base" in seed.summary() for seed in seeds] == [True, False]
    summary = run.summary()
    for stage in recipe.stages:
        each = [seed.summary()[stage]["also"]["apart"]["pass@1"] for seed in seeds]
        pooled = summary[stage]["also"]["apart"]
        assert (pooled["seeds"], pooled["pass@1"]) == ({"3": each[0], "4": each[1]}, sum(each) / 2)
    assert summary["sft"]["gains"]["base"]["difference"] == 1 - summary["base"]["pass@1"] > 0
    assert list(summary["rl"]["gains"]) == ["sft", "control"]
    assert summary["rl"]["overlap"] == ["p0", "p1", "p2", "p3"]
    assert "of which 4 overlap" in describe_outcome(recipe, run)
    assert "seed-4/control.apart.eval" in (run.path / "report.html").read_text()


def test_a_control_starts_where_its_stage_did_and_is_given_its_cpu_time(study):
    seed = study[2][0].path
    sft, rl, control = (Run(seed / name) for name in ("sft", "rl", "control"))
    assert control.config()["settings"]["model_name"] == str(sft.last_checkpoint().path)
    seconds_an_example = sft.cpu_seconds() / (20 * 4)
    assert 0 <= 2 * control.last_checkpoint().step - rl.cpu_seconds() / seconds_an_example + 1e-6 < 2.001
    assert model_folder(seed).is_relative_to(rl.path)


def test_a_changed_study_is_refused_and_the_first_still_opens(study, tmp_path, grader):
    recipe, run, _ = study
    with pytest.raises(InputError, match=r"seeds was \[3, 4\] and is now \[4\]"):
        run_seed(replace(recipe, seeds=(4,)), 4, run.path, grader)
    assert run_study(recipe, run.path, grader).summary()["sft"]["pass@1"] == 1

    config = shutil.copytree(run.path, tmp_path / "run") / "seed-4" / "rl.eval" / "config.json"
    config.write_text(config.read_text().replace('"problem_set": "', '"problem_set": "other'))
    with pytest.raises(InputError, match="the problems changed between them"):
        run_study(recipe, tmp_path / "run", grader)


@pytest.mark.slow
def test_the_checkpoint_that_is_best_on_validation_is_the_one_that_is_scored(tiny_llama, tmp_path, grader):
    """SFT on a wrong reply undoes what the stage before it taught."""
    wrong = write_inverters(tmp_path / "wrong.jsonl", 4, reference=INVERTER.replace("~a", "a"))
    recipe = write_recipe(tmp_path, tiny_llama)
    spoil = {"problems": wrong, "steps": 24, "save_every": 1, "learning_rate": 0.003}
    first = recipe.stages["sft"]
    stages = {"sft": first, "spoil": replace(first, **spoil)}
    run = run_seed(replace(recipe, stages=stages, controls={}), 4, tmp_path / "run", grader)
    summary = run.summary()["spoil"]
    scores = {int(step): score for step, score in summary["validation"].items()}
    assert scores[24] < scores[summary["step"]] == max(scores.values())
    assert all(score < scores[summary["step"]] for step, score in scores.items() if step > summary["step"])
    scored = json.loads((run.path / "spoil.eval" / "config.json").read_text())["settings"]["model"]
    assert scored == str(model_folder(run.path)) == str(run.path / f"spoil/checkpoints/checkpoint-{summary['step']}")


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("[3, 4]", "[3, 3]", "a seed is given twice"),
        ("[3, 4]", "[4]", r"--seed 3 is not one of the recipe's `seeds`: \[4\]"),
        ("also.apart", "also.eval", "that name is taken"),
        ("also.apart", 'also."../up"', "also"),
        ('for = "rl"', 'for = "sft"', "must name an earlier stage that follows an `sft` one"),
        ('for = "rl"', 'for = "rl"\nsteps = 3', "its CPU time sets its `steps`"),
        ('/one"', '/two"', r"\[validation\] has the designs of 2 problems of \[also.apart\]"),
    ],
)
def test_a_faulty_study_is_refused_before_any_work(tiny_llama, tmp_path, grader, old, new, cause):
    with pytest.raises(InputError, match=cause):
        run_seed(write_recipe(tmp_path, tiny_llama, (old, new)), 3, tmp_path / "run", grader)
    assert not any(tmp_path.glob("run/seed-*"))
