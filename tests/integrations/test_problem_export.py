"""Each export's rows, sent back as its trainer sends them, earn the same rewards."""

import json

import pytest
from grading_server import serving
from same_answers import REPLIES, REWARDS

import rtlgym
from rtlgym.cli import app


@pytest.fixture
def row(inverters, tmp_path):
    def export(layout):
        path = tmp_path / f"{layout}.jsonl"
        app(
            ["export-problems", str(inverters), "--id", "p0", "--format", layout, "-o", str(path)],
            standalone_mode=False,
        )
        return json.loads(path.read_text())

    return export


def test_through_trl(row):
    columns = {name: [cell] * len(REPLIES) for name, cell in row("trl").items()}
    completions = [[{"role": "assistant", "content": reply}] for reply in REPLIES]
    assert rtlgym.reward_func("staged")(prompts=columns.pop("prompt"), completions=completions, **columns) == REWARDS


def test_through_the_server(row, inverters):
    openrlhf, slime, nemo = map(row, ("openrlhf", "slime", "nemo-gym"))
    assert "assign" not in json.dumps([openrlhf, slime, nemo])
    prompt = f"<|im_start|>user\n{openrlhf['prompt'][0]['content']}<|im_end|>\n<|im_start|>assistant\n"
    with serving(inverters) as client:
        for reply, reward in zip(REPLIES, REWARDS, strict=True):
            body = {"query": [f"{prompt}{reply}<|im_end|>"], "prompts": [prompt], "labels": [openrlhf["label"]]}
            assert client.post("/get_reward", json=body).json()["rewards"] == [reward]
            assert client.post("/slime", json=slime | {"response": reply}).json() == reward
            said = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": reply}]}
            assert client.post("/verify", json=nemo | {"response": {"output": [said]}}).json()["reward"] == reward


def test_derived_tasks_are_served_from_rtlgyms_own_file(inverters, tmp_path):
    def export(source, name, *flags):
        app(["export-problems", str(source), "-o", str(tmp_path / name), *flags], standalone_mode=False)

    with pytest.raises(rtlgym.RtlgymError, match="--format rtlgym"):
        export(inverters, "slime.jsonl", "--format", "slime", "--task", "fix")
    export("generated:mux", "tasks.jsonl", "--count", "1", "--task", "fix")
    export(tmp_path / "tasks.jsonl", "slime.jsonl", "--format", "slime")
    [task] = rtlgym.load_problems(tmp_path / "tasks.jsonl")
    assert "+fix" in task.id == json.loads((tmp_path / "slime.jsonl").read_text())["label"]
