"""The manual's command, under verifiers' own evaluation. `.ci/ecosystem` installs the library."""

import json
import re
import shlex
from importlib.util import find_spec
from pathlib import Path

import pytest
from loopback import python_on_loopback
from same_answers import REPLIES, REWARDS
from tiny_models import INVERTER, RIGHT

from rtlgym.tools.install import cache_folder

pytestmark = pytest.mark.skipif(not find_spec("verifiers"), reason="verifiers is not installed")


@pytest.fixture
def evaluate(tmp_path):
    """Traces by id. The last problem is broken. Only loopback can be reached: the defaults are hosted services."""
    rows = [{"id": f"p{n}", "prompt": f"Invert {n}.", "reference": INVERTER, "top": "top"} for n in range(6)]
    rows[-1]["reference"] = INVERTER.replace("~a", "~")
    (tmp_path / "p.jsonl").write_text("\n".join(map(json.dumps, rows)))
    replies = {row["prompt"]: reply for row, reply in zip(rows, [*REPLIES, RIGHT], strict=True)} | {"Fix it.": RIGHT}
    manual = (Path(__file__).parents[2] / "docs/other-trainers.md").read_text().replace("\\\n", "")
    command = shlex.split(
        re.search(r"^vf-eval (.*)", manual, re.MULTILINE)[1].replace("generated", str(tmp_path / "p.jsonl"))
    )

    def run(*flags):
        flags = (*command, *flags, "--no-rich", "-o", tmp_path / "out")
        env = {"HOME": str(tmp_path), "RTLGYM_CACHE": str(cache_folder()), "OPENAI_API_KEY": "none"}
        python_on_loopback(Path(__file__).with_name("vf_eval.py"), json.dumps(replies), *flags, **env)
        [path] = tmp_path.glob("out/*/traces.jsonl")
        traces = [json.loads(line)["traces"][0] for line in path.read_text().splitlines()]
        assert "assign" not in json.dumps([trace["task"] for trace in traces])
        return sorted(traces, key=lambda trace: trace["task"]["data"]["id"])

    return run


def test_single_turns_earn_the_shared_rewards_and_a_graders_error_earns_none(evaluate):
    *traces, broken = evaluate()
    assert [trace["rewards"]["verilog"]["score"] for trace in traces] == REWARDS
    assert not broken["ok"] and not broken["rewards"].get("verilog")


def test_a_failed_reply_gets_feedback_and_the_last_one_earns_the_reward(evaluate):
    *traces, _ = evaluate("--env.max-turns", 3, "--env.taskset.task.reward", "binary")
    assert [(len(t["calls"]), t["rewards"]["verilog"]["score"]) for t in traces] == [(1, 1), *[(2, 1)] * 4]
