import json
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from tiny_models import RIGHT

from rtlgym import GraderSettings, Reward, Verdict, load_problems
from rtlgym.cli import app
from rtlgym.errors import InputError
from rtlgym.problems.families import FAMILIES
from rtlgym.verdict import Stage, Status

ROOT = Path(__file__).parents[1]
EXAMPLES = ROOT / "examples/plugins"
PASSED, FAILED = (Verdict(status, Stage.TEST, "") for status in (Status.PASSED, Status.ERROR))


@pytest.fixture
def plugin(tmp_path):
    def write(code):
        (tmp_path / "mine.py").write_text(code)
        return f"{tmp_path}/mine.py:it"

    return write


@pytest.fixture(autouse=True)
def forget_adopted_families():
    known = dict(FAMILIES)
    yield
    FAMILIES.clear()
    FAMILIES.update(known)


def test_a_reward_from_a_file_never_pays_a_graders_error_and_may_ask_for_more_facts(plugin):
    reward = Reward(plugin("def it(verdict): return 7\nit.needs = ['quality']"))
    assert (reward(PASSED), reward(FAILED)) == (7, None)
    assert GraderSettings().for_reward(reward).quality


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("def (", "SyntaxError"),
        ("other = 1", "no attribute 'it'"),
        ("it = 1", "not a function"),
        ("it = lambda verdict: 1 / 0", "ZeroDivisionError"),
        ("it = lambda verdict: float('nan')", "finite number"),
        ("it = lambda verdict: '1'", "finite number"),
    ],
)
def test_a_faulty_reward_is_named(plugin, code, message):
    with pytest.raises(InputError, match=message):
        Reward(plugin(code))(PASSED)


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("it = lambda path: 1 / 0", "ZeroDivisionError"),
        ("it = lambda path: []", "no problems"),
        ("it = lambda path: [{'id': 'a'}]", "problem 1: `prompt`"),
        ("it = lambda path: [{'id': 'a', 'prompt': 'p'}] * 2", "problem 2: an earlier"),
    ],
)
def test_a_faulty_format_is_named(plugin, tmp_path, code, message):
    with pytest.raises(InputError, match=message):
        load_problems(f"{plugin(code)}:{tmp_path}")


def test_a_formats_row_means_what_it_would_in_a_file(plugin, tmp_path):
    reference = "module m(input a, output y_valid, y_data); assign y_valid = a, y_data = 1; endmodule"
    row = {"id": "m", "prompt": "Write m.", "reference": reference, "compare": "protocol"}
    (path := tmp_path / "rows.jsonl").write_text(json.dumps(row))
    [problem] = load_problems(f"{plugin(f'it = lambda path: [{row}]')}:{tmp_path}")
    assert problem.module_test and [problem] == load_problems(str(path))


def test_a_family_from_a_file_has_sound_problems_and_leaves_plain_generated_alone(grader):
    before = load_problems("generated", count=len(FAMILIES) + 1)
    spec = f"generated:{EXAMPLES}/rtlgym_example/threshold_vote.py:FAMILY"
    [problem] = load_problems(spec, split="test", count=1)
    assert problem.id == "threshold_vote-test-0-0" and grader.grade(problem, *problem.reference.values()).passed
    assert load_problems("generated", count=len(before)) == before


def test_opening_a_run_folder_runs_no_code_that_it_names(plugin, inverters, tmp_path):
    trap = plugin(f"open({str(tmp_path / 'ran')!r}, 'w')")
    (tmp_path / "a.jsonl").write_text(json.dumps({"id": "p0", "completion": RIGHT.replace("~", "")}))
    run = tmp_path / "run"
    app(
        ["eval", str(inverters), "--id", "p0", "--answers", str(tmp_path / "a.jsonl"), "-o", str(run)],
        standalone_mode=False,
    )
    config = json.loads((run / "config.json").read_text())
    config["settings"] |= {"reward": trap, "problems": f"generated:{trap}", "decontaminate": [f"{trap}:{tmp_path}"]}
    (run / "config.json").write_text(json.dumps(config))
    for command in (["report", run], ["failures", run], ["table", run], ["compare", run, run]):
        app(list(map(str, command)), standalone_mode=False)
    assert not (tmp_path / "ran").exists()


@pytest.mark.slow
def test_the_manuals_examples_run_from_an_installed_wheel(cli, tmp_path):
    shutil.copytree(EXAMPLES, tmp_path / "examples/plugins")
    pip = [sys.executable, "-m", "pip", "--quiet"]
    subprocess.run([*pip, "wheel", "--no-deps", "./examples/plugins"], cwd=tmp_path, check=True)
    subprocess.run([*pip, "install", "--target", "site", *tmp_path.glob("*.whl")], cwd=tmp_path, check=True)
    (tmp_path / "answers.jsonl").write_text(json.dumps({"id": "half_adder", "completion": "No."}))
    there = {"env": {"PYTHONPATH": str(tmp_path / "site")}, "cwd": tmp_path}
    for line in re.findall(r"^rtlgym (.*)", (ROOT / "docs/python.md").read_text(), re.MULTILINE):
        result = cli(*shlex.split(line, comments=True), **there)
        assert result.returncode == 0, (line, result.stderr)

    [row] = map(json.loads, (tmp_path / "votes.jsonl").read_text().splitlines()[:1])
    (tmp_path / "answers.jsonl").write_text(json.dumps({"id": row["id"], "completion": row["reference"]}))
    graded = cli("grade", "generated:threshold_vote", "answers.jsonl", "--reward", "progress", "--json", **there)
    assert json.loads(graded.stdout)["reward"] == 1
    assert "no problem has the id" in cli("grade", "generated", "answers.jsonl", **there).stderr
