"""Exported tasks, run outside a container. tests/ecosystem holds them to Harbor's own models."""

import json
import shutil
import subprocess
import sys
import tomllib

import pytest
from same_answers import REPLIES, REWARDS, run_script
from tiny_models import INVERTER

from rtlgym import load_problems
from rtlgym.errors import InputError
from rtlgym.formats.replies import code_blocks
from rtlgym.integrations.harbor.export import write_tasks
from rtlgym.problem import DESIGN, CheckKind, Problem

ARBITER = "cvdp/examples/cvdp_v1.0.1_example_agentic_code_generation_no_commercial_with_solutions.jsonl"


def inverter(id="inv", reference=INVERTER, **more):
    return Problem(id, "Invert.", CheckKind.TRACE, "top", reference={DESIGN: reference}, **more)


def reward_of(task, workdir):
    """None where the script leaves no reward."""
    logs = workdir.with_name("logs")
    result = run_script(task / "tests/test.sh", workdir, logs)
    assert (logs / "reward.txt").exists() == (result.returncode == 0), result.stderr
    return None if result.returncode else float((logs / "reward.txt").read_text())


@pytest.fixture
def workdir(tmp_path):
    (tmp_path / "app").mkdir()
    return tmp_path / "app"


def test_the_shared_answers_earn_their_rewards(cli, inverters, tmp_path, workdir):
    result = cli("export-problems", inverters, "--format", "harbor", "--reward", "staged", "-o", tmp_path / "tasks")
    assert result.returncode == 0, result.stderr
    rewards = []
    for reply in REPLIES[:4]:  # An agent's file holds no thought.
        (workdir / DESIGN).unlink(missing_ok=True)
        for block in code_blocks(reply) if "```" in reply else ():
            (workdir / DESIGN).write_text(block.text)
        rewards.append(reward_of(tmp_path / "tasks/p0", workdir))
    assert rewards == REWARDS[:4]


def test_the_agent_gets_neither_the_reference_nor_a_way_to_it(tmp_path, workdir):
    write_tasks([inverter(context={"doc/notes.md": "Read me."})], tmp_path / "tasks", "binary")
    task = tmp_path / "tasks/inv"
    seen = [task / "instruction.md", task / "task.toml", *filter(lambda p: p.is_file(), task.glob("environment/**/*"))]
    assert task / "environment/files/doc/notes.md" in seen
    assert not any("~a" in path.read_text() for path in seen)
    (workdir / DESIGN).symlink_to(task / "solution/files" / DESIGN)
    (workdir / "json.py").write_text("raise SystemExit(1)")
    assert reward_of(task, workdir) == 0


def test_a_graders_error_leaves_no_reward_not_even_the_agents(tmp_path, workdir):
    write_tasks([inverter(reference=INVERTER.replace("~a", "~"))], tmp_path / "tasks", "binary")
    (tmp_path / "logs").mkdir()
    (tmp_path / "logs/reward.txt").write_text("1")
    (workdir / DESIGN).write_text(INVERTER)
    assert reward_of(tmp_path / "tasks/inv", workdir) is None


def test_any_id_gets_a_folder_of_its_own_and_no_folder_is_overwritten(tmp_path):
    ids = ["a/b", "a b", "a-b", "..", 'é "\n😀']
    write_tasks([*map(inverter, ids), Problem("untested", "Guess.")], tmp_path / "tasks", "binary")
    configs = [tomllib.loads(path.read_text()) for path in tmp_path.glob("tasks/*/task.toml")]
    assert sorted(config["metadata"]["id"] for config in configs) == sorted(ids)
    with pytest.raises(InputError, match="exists already"):
        write_tasks([inverter()], tmp_path / "tasks", "binary")


@pytest.mark.slow
def test_the_wheel_in_a_task_installs_and_prepares_its_tools(tmp_path):
    write_tasks([inverter()], tmp_path / "tasks", "binary")
    [wheel] = tmp_path.glob("tasks/inv/tests/*.whl")
    pip = [sys.executable, "-m", "pip", "install", "--no-deps", "--no-index", "--no-compile", "--target", "site", wheel]
    subprocess.run(pip, cwd=tmp_path, check=True, capture_output=True)
    prepare = ["-m", "rtlgym.integrations.harbor.verifier", "prepare", wheel.with_name("problem.json"), "binary"]
    loaded = subprocess.run([sys.executable, "-v", *prepare], cwd=tmp_path / "site", check=True, capture_output=True)
    assert str(tmp_path / "site/rtlgym/grading/grader.py").encode() in loaded.stderr


@pytest.mark.slow
@pytest.mark.parametrize(
    ("path", "ids"), [("verilog-eval/dataset_spec-to-rtl", ["Prob035*"]), ("rtllm", ["adder_8bit"]), (ARBITER, [])]
)
def test_on_each_kind_of_benchmark_the_oracle_passes_and_an_idle_agent_fails(data, tmp_path, workdir, path, ids):
    write_tasks(load_problems(data / path, ids=ids), tmp_path / "tasks", "binary")
    [task] = (tmp_path / "tasks").iterdir()
    if (task / "environment/files").exists():
        shutil.copytree(task / "environment/files", workdir, dirs_exist_ok=True)
    assert reward_of(task, workdir) == 0
    assert run_script(task / "solution/solve.sh", workdir, tmp_path).returncode == 0
    assert reward_of(task, workdir) == 1, json.loads((tmp_path / "logs/verdict.json").read_text())
