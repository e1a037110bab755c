import json
import tempfile
from pathlib import Path

import pytest
from loopback import python_on_loopback

from rtlgym import load_problems
from rtlgym.episodes.prompts import reference_reply
from rtlgym.tools.install import cache_folder


@pytest.mark.slow
def test_two_nodes_give_the_local_verdicts_although_a_worker_is_killed(cli, tmp_path):
    answers = [
        {"id": problem.id, "completion": reference_reply(problem).replace(old, new)}
        for problem in load_problems("generated:counter,mux,gates", count=30)
        for old, new in (("", ""), (" = ", " = ~"), (";", ""), ("posedge", "negedge"))
    ]
    (tmp_path / "answers.jsonl").write_text("\n".join(map(json.dumps, answers)))
    arguments = ("generated", tmp_path / "answers.jsonl", "--json", "--no-cache")
    local = cli("grade", *arguments).stdout
    (tmp_path / "ray_bootstrap_config.yaml").touch()
    env = {"HOME": str(tmp_path), "RTLGYM_CACHE": str(cache_folder()), "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}
    env["RAY_AUTH_MODE"] = "token"
    with tempfile.TemporaryDirectory() as short:  # Ray's sockets need a short path.
        spread = python_on_loopback(
            Path(__file__).with_name("two_nodes.py"), *arguments, RAY_TMPDIR=short, **env
        ).stdout
    assert {json.loads(line)["status"] for line in local.splitlines()} == {"passed", "mismatch", "compile_error"}
    assert spread == local
