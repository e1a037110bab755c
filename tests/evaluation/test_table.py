import csv
import json
import shutil
from pathlib import Path

import pytest
from chat_server import completion
from tiny_models import RIGHT, WRONG, write_inverters

from rtlgym.errors import InputError
from rtlgym.evaluation.compare import compare, describe_comparison
from rtlgym.evaluation.evaluate import choose_problems, evaluate_policy
from rtlgym.evaluation.models import open_policy
from rtlgym.evaluation.settings import EvalSettings
from rtlgym.evaluation.table import make_table
from rtlgym.evaluation.table_text import FORMATS
from rtlgym.runs.folder import claim


@pytest.fixture
def scored(chat_server, inverters, tmp_path, grader):
    def score(folder, model, replies, problems=inverters, **flags):
        replies = iter(replies * 99)
        chat_server.answer = lambda prompt: completion(next(replies)) | {"usage": {"completion_tokens": 30}}
        settings = EvalSettings(problems=problems, base_url=chat_server.url, concurrency=1, **flags)
        policy = open_policy(model, settings)
        evaluate_policy(choose_problems(settings, grader), policy, settings, tmp_path / "runs" / folder, grader)
        return tmp_path / "runs" / folder

    return score


def test_models_are_rows_and_benchmarks_columns_for_any_k(scored, tmp_path):
    small = write_inverters(tmp_path / "small_set.jsonl", 2)
    scored("a", "m|1", [RIGHT, WRONG, "none"], samples=3)
    scored("b", "m|1", [RIGHT], small, samples=3)
    scored("c", "m_2", [WRONG], temperature=0.8)
    table = make_table([str(tmp_path / "runs")], [1, 2])
    assert not table.warnings
    first, second = csv.DictReader(FORMATS["csv"](table).splitlines())
    assert (first["model"], first["inverters pass@2"], first["small_set pass@1"]) == ("m|1", "0.6667", "1.0")
    assert (first["inverters compiled"], first["inverters tokens"]) == ("0.6667", "30.0")
    assert (second["inverters pass@1"], second["inverters pass@2"], second["small_set pass@1"]) == ("0.0", "", "")
    low, high = json.loads((tmp_path / "runs/a/summary.json").read_text())["intervals"]["pass@1"]
    shown = f"33.3 ({100 * low:.1f}-{100 * high:.1f})"
    assert f"m|1    {shown}" in FORMATS["text"](table)
    assert f"| m\\|1 | {shown} |" in FORMATS["markdown"](table)
    assert "\nm\\_2 & 0.0 (" in FORMATS["latex"](table)
    with pytest.raises(InputError, match="pass@4 needs 4 samples"):
        make_table([str(tmp_path / "runs")], [4])


@pytest.mark.parametrize(
    ("flags", "word"),
    [({"max_turns": 2}, "turns"), ({"temperature": 0.5}, "temperature"), ({"max_tokens": 9}, "token limit")],
)
def test_other_conditions_get_a_warning_and_no_model_is_called_better(scored, flags, word):
    a, b = scored("a", "m", [WRONG]), scored("b", "m", [RIGHT], **flags)
    table, result = make_table([str(a), str(b)], [1]), compare(a, b)
    assert [word in warning for warning in (*table.warnings, *result["warnings"])] == [True, True]
    assert len({cell["model"] for cell in table.cells}) == 2
    assert "is better" not in describe_comparison(result)
    assert "B is better" in describe_comparison(compare(a, scored("c", "m", [RIGHT], max_turns=1)))


def test_an_evaluation_of_format_1_has_its_row_under_the_name_given(tmp_path):
    old = shutil.copytree(Path(__file__).parents[1] / "runs" / "format-1-eval", tmp_path / "old")
    [cell] = make_table([f"Ours={old}"], [1]).cells
    assert (cell["model"], cell["protocol"], cell["tokens"]) == ("Ours", "rtlgym", None)


@pytest.mark.parametrize("inside", ["", "seed-0/"])
def test_a_recipes_folder_stands_for_the_evaluations_of_its_stages(scored, tmp_path, inside):
    with claim(tmp_path / "runs", "recipe", {}, {}) as recipe:
        recipe.rollouts.append([{"step": 1}])
    for name in ("base.eval", "rl.20.validation", "rl.eval"):
        scored(inside + name, name, [RIGHT], ids=("p0",))
    assert [cell["model"] for cell in make_table([str(recipe.path)], [1]).cells] == ["base.eval", "rl.eval"]


def test_an_empty_system_prompt_is_the_same_as_none(scored):
    a, b = scored("a", "m", [RIGHT], ids=("p0",)), scored("b", "m", [RIGHT], ids=("p0",), system_prompt="")
    assert not compare(a, b)["warnings"]
