import json
import tempfile
from pathlib import Path

import pytest
from loopback import python_on_loopback
from tiny_models import RIGHT, WRONG

from rtlgym import load_problems
from rtlgym.episodes.prompts import reference_reply
from rtlgym.runs.folder import Run
from rtlgym.tools.install import cache_folder


@pytest.mark.slow
def test_two_nodes_give_the_local_verdicts_although_a_worker_is_killed(
    cli, tmp_path, monkeypatch, tiny_llama, inverters
):
    monkeypatch.chdir(tmp_path)
    answers = [
        {"id": problem.id, "completion": reference_reply(problem).replace(old, new)}
        for problem in load_problems("generated:counter,mux,gates", count=6)
        for old, new in (("", ""), (" = ", " = ~"), (";", ""), ("posedge", "negedge"))
    ]
    Path("answers.jsonl").write_text("\n".join(map(json.dumps, answers)))
    grade = ["grade", "generated", "answers.jsonl", "--json", "--no-cache"]
    audit = ["audit", "generated", "--id", answers[0]["id"], "--id", answers[-1]["id"], "--json", "--no-cache"]
    evaluate = ["eval", "generated", "--answers", "answers.jsonl", "-o", "score"]
    train = ["train", "rl", "--problems", str(inverters), "--model-name", tiny_llama, "--log-path", "rl"]
    train += ["--steps", "2", "--max-tokens", "1", "--test-size", "0"]
    Path("ray_bootstrap_config.yaml").touch()
    env = {"HOME": str(tmp_path), "RTLGYM_CACHE": str(cache_folder()), "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}
    env["RAY_AUTH_MODE"] = "token"
    with tempfile.TemporaryDirectory() as short:  # Ray's sockets need a short path.
        script = Path(__file__).with_name("two_nodes.py")
        python_on_loopback(script, json.dumps([grade, audit, evaluate, train]), RAY_TMPDIR=short, **env)

    local = cli(*grade).stdout
    assert Path("grade.out").read_text() == local
    verdicts = sorted((row["id"], row["status"]) for row in map(json.loads, local.splitlines()))
    assert {status for _, status in verdicts} == {"passed", "mismatch", "compile_error"}
    assert Path("audit.out").read_text() == cli(*audit).stdout
    assert sorted((row["id"], row["status"]) for row in Run(Path("score")).rollouts) == verdicts
    paid = {(row["completion"], row["reward"]) for row in Run(Path("rl")).rollouts if row["reward"] != 0}
    assert paid == {(RIGHT, 1.4), (WRONG, 0.4)}
