"""Two processes under `accelerate launch`, on the CPU."""

import pytest
import torch
from loopback import python_on_loopback
from safetensors.torch import load_file

from rtlgym.runs.folder import Run
from rtlgym.training.plan import read_problems, split_problems
from rtlgym.training.schedule import TaskSchedule
from rtlgym.training.settings import RlSettings, SftSettings
from rtlgym.training.stage import train

pytestmark = pytest.mark.slow


@pytest.fixture
def launch(tiny_llama, inverters, grader):
    """The grader has installed its tools by now. There is no network where the processes run."""

    def run(kind, folder, *flags):
        two = ("--multi_gpu", "--num_processes", 2, "--main_process_ip", "127.0.0.1")
        named = ("--problems", inverters, "--model-name", tiny_llama, "--log-path", folder, "--test-size", 0)
        words = ("-m", "accelerate.commands.launch", *two, "-m", "rtlgym", "train", kind, *named, *flags)
        return python_on_loopback(*words, CUDA_VISIBLE_DEVICES="", HF_HUB_OFFLINE="1", GLOO_SOCKET_IFNAME="lo").stderr

    return run


def adapter(run):
    return load_file(run.last_checkpoint().path / "adapter_model.safetensors")


def test_sft_in_two_processes_gives_the_weights_of_one(launch, tiny_llama, inverters, tmp_path, grader):
    assert launch("sft", tmp_path / "two", "--steps", 3).count("Training for 3 steps") == 1
    one, two = (
        train(tiny_llama, SftSettings(problems=inverters, steps=3, test_size=0), tmp_path / "one", grader),
        Run(tmp_path / "two"),
    )
    assert [row["grad_norm"] for row in two.metrics] == pytest.approx([row["grad_norm"] for row in one.metrics], 1e-3)
    torch.testing.assert_close(adapter(two), adapter(one), atol=1e-5, rtol=1e-3)


def test_rl_in_two_processes_follows_one_curriculum_and_logs_each_rollout_once(launch, inverters, tmp_path, grader):
    more = ("--replay", inverters, "--kl-coef", 0.1, "--updates-per-step", 2, "--test-size", 1)
    launch("rl", tmp_path, "--steps", 4, "--group-size", 2, "--max-tokens", 1, "--curriculum", *more)
    settings, run = RlSettings(problems=inverters, steps=4, test_size=1, curriculum=True), Run(tmp_path)
    plan, rows = split_problems(read_problems(settings), settings, grader), list(run.rollouts)
    assert [row["step"] for row in run.metrics] == [0, 1, 2, 3, 4]
    assert [(row["step"], row["id"]) for row in run.held_out] == [(0, "p11"), (4, "p11")]
    assert any(0 < row.get("groups_with_signal", 0) < 1 for row in run.metrics)
    for step in range(4):
        drawn = [task.problem.id for task in TaskSchedule(plan, settings, rows[: 8 * step]).tasks(step + 1)]
        assert [row["id"] for row in rows[8 * step : 8 * step + 8 : 2]] == drawn
    assert any(weight.any() for name, weight in adapter(run).items() if "lora_B" in name)
