"""The commands, with the real SDK and the cookbook, against a server that really trains."""

import json
import time
from pathlib import Path
from statistics import fmean

import pytest
import small_recipes
import torch
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from tinker_server import KEY, serving

from rtlgym import load_problems
from rtlgym.policies.tinker.weights import read_weights
from rtlgym.runs.folder import Run

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("tinker")]

# JAX compiles anew for each shape, so all runs keep to these.
SHAPE = ("--backend", "tinker", "--max-tokens", 2)
GROUPS = ("--batch-size", 2, "--group-size", 4, "--eval-every", 0)


@pytest.fixture(scope="module")
def server(tmp_path_factory, grader):
    """The grader has installed its tools by now. There is no network beside the server."""
    with serving(tmp_path_factory.mktemp("tinker")) as server:
        yield server


@pytest.fixture(scope="module")
def command(server, inverters):
    def words(kind, folder, *flags, model=server.model):
        named = ("--problems", inverters, "--model-name", model, "--log-path", folder)
        return ("rtlgym", "train", kind, *named, *SHAPE, *flags)

    return words


@pytest.fixture(scope="module")
def taught(server, command, tmp_path_factory):
    """An SFT run, with its key in a `.env` file."""
    home = tmp_path_factory.mktemp("taught")
    (home / ".env").write_text(f"TINKER_API_KEY={KEY}\n")
    flags = ("--steps", 8, "--save-every", 3, "--learning-rate", 0.02, "--report-to", "tensorboard")
    server.run(*command("sft", home / "run", *flags), key="", cwd=home)
    return Run(home / "run")


def has_learned(server, run):
    """An adapter starts with every B at zero."""
    return any(weight.any() for name, weight in server.adapter(run.path).items() if "lora_B" in name)


def steps(log):
    return [row["step"] for row in log]


def test_sft_teaches_the_reference_and_keeps_only_the_checkpoints_that_are_due(server, taught):
    before, *rows = taught.metrics
    assert (before["step"], before["eval/pass@1"]) == (0, 0)
    assert steps(rows) == [1, 2, 3, 4, 5, 6, 7, 8]
    assert rows[-1]["loss"] < rows[0]["loss"] / 2
    assert rows[-1]["eval/pass@1"] == 1
    assert has_learned(server, taught)
    assert sorted(path.name for path in (taught.path / "checkpoints").iterdir()) == [f"checkpoint-{n}" for n in "368"]
    kept = server.stored(read_weights(str(taught.path)).state_path).parent.glob("*.tar.gz")
    assert sorted(path.name for path in kept) == [f"step-00000{n}.tar.gz" for n in "368"]


def test_tensorboard_gets_the_metrics_and_no_file_gets_the_key(taught):
    events = EventAccumulator(str(taught.path / "tensorboard")).Reload()
    assert [e.value for e in events.Scalars("train/loss")] == pytest.approx(
        [row["loss"] for row in taught.metrics if row["step"]]
    )
    assert [(event.step, event.value) for event in events.Scalars("eval/pass@1")] == [(8, 1)]
    assert not [file for file in taught.path.rglob("*") if file.is_file() and KEY.encode() in file.read_bytes()]


def test_evaluation_takes_a_tinker_path(server, taught, inverters, tmp_path):
    state = read_weights(str(taught.path)).state_path
    server.run("rtlgym", "eval", inverters, "--model", state, "-o", tmp_path, *SHAPE)
    assert Run(tmp_path).summary()["pass@1"] == 1


def test_a_failure_loses_no_step_and_the_run_resumes_to_the_same_weights(server, command, taught, tmp_path):
    flags = ("--steps", 3, "--learning-rate", 0.01, "--lr-schedule", "linear", "--eval-every", 0)
    unbroken, resumed = Run(tmp_path / "unbroken"), Run(tmp_path / "resumed")
    server.run(*command("sft", unbroken.path, *flags, model=taught.path))
    with server.failing_after(2):
        output = server.run(*command("sft", resumed.path, *flags, model=taught.path), status=2)
    assert "out of order" in output and "same command again to resume" in output and "Traceback" not in output
    assert steps(resumed.metrics) == [1, 2]
    assert "Resuming after step 2" in server.run(*command("sft", resumed.path, *flags, model=taught.path))
    assert list(resumed.metrics) == [pytest.approx(row, rel=1e-4) for row in unbroken.metrics]
    torch.testing.assert_close(server.adapter(resumed.path), server.adapter(unbroken.path))


def test_ppo_trains_on_repair_episodes(server, command, tmp_path):
    server.run(*command("rl", tmp_path, *GROUPS, "--steps", 3, "--loss-fn", "ppo", "--max-turns", 2, "--curriculum"))
    run = Run(tmp_path)
    assert all(1 < row["turns"] <= 2 for row in run.metrics)
    repaired = next(row["turns"] for row in run.rollouts if "turns" in row)
    assert [(t["role"], t["trained"]) for t in repaired] == [("assistant", True), ("user", False), ("assistant", True)]
    assert server.losses(run.path) == {"ppo"}
    assert has_learned(server, run)


def test_rl_learns_and_a_stall_loses_no_step(server, command, tmp_path):
    run, words = Run(tmp_path), command("rl", tmp_path, *GROUPS, "--steps", 12, "--learning-rate", 0.01)
    client = server.start(*words, "--server-timeout", 20)
    while client.poll() is None and len(steps(run.checkpoints)) < 2:
        time.sleep(0.1)
    with server.frozen():
        output, _ = client.communicate(timeout=300)
    assert client.returncode == 2 and "did not answer for 20 seconds" in output and "resume" in output, output
    finished = list(run.metrics)
    server.run(*words)
    rows, rollouts = list(run.metrics), list(run.rollouts)
    assert steps(rows) == list(range(1, 13)) and rows[: len(finished)] == finished
    assert steps(rollouts) == [step for step in range(1, 13) for _ in range(8)]
    assert rows[0]["reward"] == pytest.approx(fmean(row["reward"] for row in rollouts[:8]))
    assert fmean(row["pass_rate"] for row in rows[-8:]) > 0.4  # It starts near 0.2.
    assert server.losses(run.path) == {"importance_sampling"}
    assert has_learned(server, run)


def test_distillation_lowers_the_kl_to_the_teacher(server, command, taught, tmp_path):
    server.run(
        *command("distill", tmp_path, *GROUPS, "--steps", 8, "--learning-rate", 0.01, "--teacher-model", taught.path)
    )
    kl = [row["kl"] for row in Run(tmp_path).metrics]
    assert fmean(kl[-4:]) < kl[0]
    assert has_learned(server, Run(tmp_path))


def test_a_model_is_at_no_distance_from_itself_at_any_temperature_and_keeps_its_rank(server, command, taught, tmp_path):
    flags = ("--steps", 1, "--temperature", 0.5, "--lora-rank", 4, "--teacher-model", taught.path)
    assert "its own rank, 16" in server.run(*command("distill", tmp_path, *GROUPS, *flags, model=taught.path))
    assert [row["kl"] for row in Run(tmp_path).metrics] == [pytest.approx(0, abs=1e-3)]
    assert Run(tmp_path).config()["settings"]["lora_rank"] == 16


def test_replay_teaches_where_no_reward_does_and_the_kl_is_to_the_start(server, command, inverters, tmp_path):
    flags = "--steps 4 --learning-rate 0.02 --kl-coef 0.01 --updates-per-step 2 --clip-high 0.28 --loss-fn dapo"
    flags += " --warmup-steps 1 --lr-schedule cosine --resample 1 --top-p 0.9 --system-prompt two --mask-overlong"
    server.run(*command("rl", tmp_path, *GROUPS, *flags.split(), "--replay", inverters))
    rows = list(Run(tmp_path).metrics)
    assert rows[-1]["replay_loss"] < rows[0]["replay_loss"] * 0.75
    assert [row["learning_rate"] for row in rows] == pytest.approx([0.01, 0.01866, 0.01, 0.00134], abs=1e-5)
    assert abs(rows[0].get("kl", 0)) < 1e-3 < rows[-1]["kl"]
    assert server.losses(tmp_path) == {"ppo", "cross_entropy"}


def test_the_arbiter_trains_through_its_harness(server, data, grader, tmp_path):
    file = data / "cvdp/examples/cvdp_v1.0.1_example_agentic_code_generation_no_commercial_with_solutions.jsonl"
    grader.prepare(load_problems(file))
    flags = "--backend tinker --batch_size 1 --group_size 2 --max_tokens 4096 --learning_rate 1e-4"
    named = ("--cvdp_jsonl_path", file, "--model_name", server.model, "--log_path", tmp_path)
    server.run("rtlgym", "train", "rl", *named, *flags.split())
    [row], (first, _) = Run(tmp_path).metrics, Run(tmp_path).rollouts
    assert (row["errors"], row["pass_rate"]) == (0, 0)
    assert "fixed_priority_arbiter" in first["prompt"]


def test_a_model_that_is_not_offered_gets_the_list_of_those_that_are(server, command, tmp_path):
    output = server.run(*command("rl", tmp_path / "run", model="Qwen/Qwen3-Coder-30B-A3B-Instruct"), status=2)
    assert output.endswith(f"It offers: {server.model}\n")
    assert not (tmp_path / "run").exists()


def test_the_shipped_recipe_runs_to_its_end(server, inverters, tmp_path):
    server.run("python", small_recipes.__file__, "cvdp-tinker", server.model, inverters, tmp_path)
    assert list(Run(tmp_path).summary()) == ["base", "rl"]
    assert read_weights(str(tmp_path)).state_path


def test_the_pieces_train_in_a_users_own_cookbook_script(server, inverters, tmp_path):
    server.run("python", Path(__file__).with_name("own_script.py"), server.model, inverters, tmp_path)
    row = json.loads((tmp_path / "metrics.jsonl").read_text().splitlines()[0])
    assert (row["env/all/total_episodes"], row["test/env/all/total_episodes"], row["env/all/error"]) == (8, 1, 0)
