"""The same command, after any number of faults, leaves the logs of a run that met none."""

import json
import subprocess
import sys
from functools import cache
from pathlib import Path

import pytest
from loopback import python_on_loopback

from rtlgym.runs.folder import claim

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("faults")]

FAULTS = Path(__file__).parents[1] / "plugins" / "faults.py"
RECIPE = """\
model_name = "{model}"
eval = {{ problems = "{problems}", ids = ["p1", "p2"], max_tokens = 1, samples = 2 }}
[[stage]]
kind = "sft"
{stage}
[[stage]]
kind = "rl"
max_tokens = 1
{stage}
"""
STAGE = 'problems = "{}"\nids = ["p1"]\nsteps = 3\nsave_every = 2\nlearning_rate = 0.01\nlr_schedule = "linear"'
COMMANDS = {
    "run": "run {recipe} --log-path {folder}",
    "train": "train rl --problems {problems} --id p1 --model-name {model} --log-path {folder} --steps 5 --save-every 2 "
    "--max-tokens 1 --curriculum",
    "eval": "eval {problems} --model {model} --samples 6 --max-tokens 1 -o {folder}",
}


@pytest.fixture(scope="module")
def outcome(tmp_path_factory, tiny_llama, inverters):
    recipe = tmp_path_factory.mktemp("recipe") / "recipe.toml"
    recipe.write_text(RECIPE.format(model=tiny_llama, problems=inverters, stage=STAGE.format(inverters)))

    @cache
    def run(command, fault):
        folder = tmp_path_factory.mktemp("run")
        words = COMMANDS[command].format(recipe=recipe, folder=folder, model=tiny_llama, problems=inverters).split()
        return json.loads(python_on_loopback(FAULTS, fault, folder, *words).stdout)

    return run


@pytest.mark.parametrize(
    ("command", "fault", "status", "words"),
    [
        ("run", "kill", -9, ""),
        ("run", "ctrl-c", 130, ""),
        ("run", "full", 2, "Make room, and the same command resumes"),
        ("train", "kill", -9, ""),
        ("eval", "kill", -9, ""),
        ("eval", "full-tmp", 2, "No space left on device"),
    ],
)
def test_nothing_is_lost_or_written_twice(outcome, command, fault, status, words):
    *broken, last = (result := outcome(command, fault))["attempts"]
    assert last[0] == 0, last[1]
    assert len(broken) >= 2
    for code, said in broken:
        assert code == status and words in said and "Traceback" not in said, said
    assert result["logs"] == outcome(command, "none")["logs"]
    assert any(len(text) > 500 for text in result["logs"].values())


def test_a_second_process_is_refused_and_changes_nothing(cli, inverters, tmp_path):
    answers = tmp_path / "answers.jsonl"
    answers.write_text('{"id": "p1", "completion": ""}\n')
    with claim(tmp_path / "run", "sft", {}, {}) as run:
        before = run.config()
        result = cli("eval", inverters, "--answers", answers, "-o", run.path)
    assert (result.returncode, run.config()) == (2, before)
    assert "another process is writing" in result.stderr


def test_two_first_installs_at_once_both_grade_after_others_were_killed(tmp_path, monkeypatch):
    monkeypatch.setenv("RTLGYM_CACHE", str(tmp_path))
    monkeypatch.delenv("RTLGYM_IVERILOG", raising=False)
    monkeypatch.setenv("PATH", "/nowhere")
    grade = [Path(sys.executable).with_name("rtlgym"), "grade", "generated", tmp_path / "answer.v"]
    grade += ["--id", "comparator-train-0-0", "--no-cache"]
    (tmp_path / "answer.v").write_text("module detector(input [3:0] x, output flag); assign flag = x < 14; endmodule")

    for sign in ("downloads/packages/*", "tools/iverilog-*/*"):
        with subprocess.Popen(grade, stderr=subprocess.DEVNULL) as process:
            while process.poll() is None and not any(tmp_path.glob(sign)):
                pass
            process.kill()
        assert process.returncode == -9
    assert not any(tmp_path.glob("tools/iverilog-*/.complete"))
    both = [subprocess.Popen(grade, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) for _ in range(2)]
    said = [process.communicate()[0] for process in both]
    assert all(" passed " in text for text in said), said
    assert "".join(said).count("Installing iverilog") == 1
