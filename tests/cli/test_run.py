import json
import sys
from contextlib import nullcontext
from importlib import import_module

import pytest

from rtlgym.cli.run import run

RECIPE = """\
model_name = "{model}"
eval = {{ problems = "{problems}", max_tokens = 4 }}
stage = [
    {{ kind = "sft", problems = "{problems}", steps = 20, learning_rate = 0.01, eval_every = 0 }},
    {{ kind = "rl", problems = "{problems}", steps = 1, max_tokens = 4, eval_every = 0 }},
]
"""


@pytest.mark.slow
def test_a_recipe_prints_its_figures_and_an_example_and_prints_them_again_once_finished(
    cli, tiny_llama, inverters, tmp_path
):
    (tmp_path / "recipe.toml").write_text(RECIPE.format(model=tiny_llama, problems=inverters))
    first = cli("run", "recipe.toml", "--log-path", "out", cwd=tmp_path)
    assert first.returncode == 0, first.stderr
    summary = json.loads((tmp_path / "out" / "summary.json").read_text())
    assert list(summary) == ["base", "sft", "rl"]
    assert summary["base"]["pass@1"] < summary["sft"]["pass@1"] == 1
    for expected in ("Invert one", "Before training:", "After rl: passed", "assign y = ~a;", "sft   100.0%"):
        assert expected in first.stdout
    again = cli("run", "recipe.toml", "--log_path", "out", cwd=tmp_path)
    assert again.stdout == first.stdout
    assert "is finished" in again.stderr


def test_the_figures_stay_on_standard_output_when_a_cluster_grades(tmp_path, monkeypatch, capsys):
    import_module("rtlgym.pipeline.study")  # Or it would keep the stand-in for `run_recipe`.
    monkeypatch.setattr("rtlgym.integrations.grader_choice.open_grader", lambda *_: nullcontext())
    monkeypatch.setattr("rtlgym.pipeline.run.run_recipe", lambda *_: None)
    monkeypatch.setattr("rtlgym.pipeline.outcome.describe_outcome", lambda *_: "the figures")
    monkeypatch.setattr("rtlgym.cli.output._results", None)
    monkeypatch.setattr(sys, "stdout", sys.stdout)  # The command replaces it.
    run("demo", tmp_path, ray="unused")
    assert capsys.readouterr().out == "\nthe figures\n"
