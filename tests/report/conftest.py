"""Small run folders, written by hand in the stored format."""

import json
import shutil
from pathlib import Path

import pytest

from rtlgym.report import write_report
from rtlgym.runs.folder import Run

STORED = Path(__file__).parents[1] / "runs"
MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
REPLY = "```verilog\nmodule top(input a, b, s, output y);\n  assign y = s ? a : b;\nendmodule\n```"
PASSED = {"status": "passed", "stop_reason": "finished", "feedback": "All samples match.", "completion": REPLY}
CUT_OFF = {"status": "no_code", "stop_reason": "max_tokens", "feedback": "No module.", "completion": "Let me see"}


def wrong_logic():
    """Thirty inputs, and a wide output with a long name that goes wrong in the ninth sample."""
    output = "a_result_with_a_name_that_is_far_too_long_for_a_phone"
    window = {
        "inputs": {f"in{number}": ["0", "1"] * 8 for number in range(30)} | {"clk": ["0", "1"] * 8},
        "expected": {output: ["1" * 64] * 16},
        "actual": {output: ["1" * 64] * 8 + ["10" * 32] * 8},
    }
    first = {kind: {name: values[8] for name, values in ports.items()} for kind, ports in window.items()}
    mismatch = first | {"sample": 108, "start": 100, "window": window, "clocks": ["clk"]}
    reply = REPLY.replace("? a :", "? ~a :")
    return PASSED | {
        "status": "mismatch",
        "feedback": "Sample 108 is wrong.",
        "mismatch": mismatch,
        "completion": reply,
    }


def write_run(path, kind, settings, metrics=(), rollouts=(), summary=None):
    path.mkdir(parents=True)
    (path / "config.json").write_text(json.dumps({"format_version": 1, "kind": kind, "settings": settings}))
    Run(path).metrics.append(metrics)
    Run(path).rollouts.append(rollouts)
    if summary:
        Run(path).write_summary(summary)
    return path


def write_recipe(path):
    """144 steps of SFT, and 6 of RL with two groups of three in each."""
    settings = {"model_name": MODEL, "stages": [["sft", "sft"], ["rl", "rl"]], "sft.learning_rate": 0.001}
    write_run(path, "recipe", settings | {"rl.group_size": 3, "eval.protocol": "official"})
    metrics = [{"step": n, "loss": 1 / n, "learning_rate": n * 1e-6, "grad_norm": 2 / n} for n in range(1, 145)]
    write_run(path / "sft", "sft", {"model_name": MODEL}, metrics)
    rollouts = [
        {"id": f"mux-train-1-{(2, 21)[group]}", "step": step, "group": group, "reward": reward, "prompt": "A mux."}
        | row
        for step in range(1, 7)
        for group in range(2)
        for reward, row in ((1.0, PASSED), (0.25, wrong_logic()), (0.0, CUT_OFF))
    ]
    write_run(path / "rl", "rl", {}, [{"step": n, "loss": 0.0, "reward": n / 10} for n in range(1, 7)], rollouts)
    for stage, row in (("sft", wrong_logic()), ("rl", PASSED)):
        rollouts = [{"id": f"mux-test-0-{n}", "sample": n} | row for n in range(13)]
        write_run(path / f"{stage}.eval", "eval", {}, (), rollouts, Run(STORED / "format-1-eval").summary())
    return path


@pytest.fixture
def training(tmp_path):
    return Path(shutil.copytree(STORED / "format-1", tmp_path / "training"))


@pytest.fixture
def stored_evaluation(tmp_path):
    return Path(shutil.copytree(STORED / "format-1-eval", tmp_path / "evaluation"))


@pytest.fixture
def recipe(tmp_path):
    write_report([write_recipe(tmp_path / "demo")])
    return tmp_path / "demo"


@pytest.fixture
def study(tmp_path):
    def scores(mean, problems):
        return {"pass@1": mean, "intervals": {"pass@1": [0.1, 0.9]}, "problems": problems, "seeds": {0: mean - 0.1}}

    gains = {"base": {"difference": 0.3, "interval": [-0.02, 0.5]}}
    summary = {
        "base": scores(0.2, 13) | {"also": {"unseen": scores(0.15, 40)}},
        "rl": scores(0.5, 13) | {"seeds": {0: 0.4, 1: 0.6}, "gains": gains, "also": {"unseen": scores(0.25, 40)}},
    }
    path = write_run(tmp_path / "study", "recipe", {"model_name": MODEL, "seeds": [0, 1]}, summary=summary)
    for seed in range(2):
        write_recipe(path / f"seed-{seed}")
    write_report([path])
    return path


@pytest.fixture
def long_run(tmp_path, monkeypatch):
    """3,000 steps whose reward collapses, with more rollouts than the page may hold."""
    monkeypatch.setattr("rtlgym.report.content._ROLLOUT_BYTES", 100_000)
    metrics = [{"step": n, "reward": 0.9 if n < 2000 else 0.1, "grad_norm": n % 7 + 1} for n in range(1, 3001)]
    turns = [("assistant", "First try"), ("user", "It does not compile"), ("assistant", REPLY)]
    episode = PASSED | {"turns": [{"role": role, "text": text} for role, text in turns]}
    rollouts = [{"id": f"p{n}", "step": n, "group": 0, "reward": 1.0} | episode for n in range(1, 3001)]
    write_report([write_run(tmp_path / "long", "rl", {"model_name": MODEL}, metrics, rollouts)])
    return tmp_path / "long"
