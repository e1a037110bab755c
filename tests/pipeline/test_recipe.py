import pytest

from rtlgym.errors import InputError
from rtlgym.evaluation.evaluate import choose_problems
from rtlgym.pipeline.recipe import read_recipe
from rtlgym.training.plan import read_problems

RECIPE = """\
model_name = "some/model"
[eval]
problems = "generated"
[[stage]]
kind = "rl"
problems = "generated"
group-size = 4
"""


def read(tmp_path, text):
    (tmp_path / "recipe.toml").write_text(text, encoding="utf-8", newline="")
    return read_recipe(str(tmp_path / "recipe.toml"))


def test_the_demo_is_scored_on_designs_that_it_never_trains_on(grader):
    demo = read_recipe("demo")
    assert list(demo.stages) == ["sft", "rl"]
    held_out = choose_problems(demo.eval, grader)
    assert len(held_out) >= 48
    trained = {problem.digest for stage in demo.stages.values() for problem in read_problems(stage).problems}
    assert not trained & {problem.digest for problem in held_out}


def test_a_recipe_saved_on_windows_reads_the_same(tmp_path):
    recipe = read(tmp_path, RECIPE)
    assert recipe.stages["rl"].group_size == 4
    assert read(tmp_path, "\ufeff" + RECIPE.replace("\n", "\r\n")) == recipe


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("group-size = 4", "grup_size = 4", "stage 1: `grup_size`: no such setting"),
        ("group-size = 4", "group_size = 1", "stage 1: --group-size must be at least 2"),
        ("group-size = 4", 'group_size = "many"', "stage 1: `group_size`: .* integer"),
        ("group-size = 4", 'reward = "kind"', "unknown reward"),
        ("group-size = 4", 'name = "../up"', "stage.1.name"),
        ("group-size = 4", 'name = "base"', "'base' is taken"),
        ("group-size = 4", "group_size 4", "not valid TOML.* line 7"),
        ("group-size = 4", 'backend = "tinker"', "stage 1: `backend`: .* top of the file"),
        ('"rl"\nproblems = "generated"\ngroup-size = 4', '"rounds"\nproblems = "rtllm"', "must be generated"),
        ('"rl"', '"ppo"', "stage.1.kind"),
        ("model_name", "model", "`model_name`: Field required"),
    ],
)
def test_a_fault_in_a_recipe_is_named_with_its_place(tmp_path, old, new, cause):
    with pytest.raises(InputError, match=rf"recipe\.toml.*{cause}"):
        read(tmp_path, RECIPE.replace(old, new))


def test_an_unknown_recipe_gets_the_list_of_shipped_ones():
    with pytest.raises(InputError, match=r"shipped recipes are .*demo"):
        read_recipe("dmeo")
