import pytest
from loopback import python_on_loopback

from rtlgym.runs.folder import Run
from rtlgym.training import toy
from rtlgym.training.self_test import TrainingPath, check_training_paths, try_path
from rtlgym.training.settings import RlSettings

IN_TWO_PROCESSES = """
import sys
from pathlib import Path
from rtlgym.training.self_test import Run, _paths, try_path
[path] = [path for path in _paths("", "") if path.name == "two processes"]
print(try_path(path, Run(Path(sys.argv[1])), None, "auto", 800))
"""


@pytest.fixture
def run(tmp_path):
    toy.write_model(tmp_path / "model")
    toy.write_problems(tmp_path / "problems.jsonl")
    return Run(tmp_path / "run")


@pytest.mark.slow
def test_every_path_that_needs_no_gpu_works_and_the_others_say_what_they_need(capsys):
    results = {result.name: result for result in check_training_paths()}
    assert [name for name, result in results.items() if result.ok][:5] == list(results)[:5], results
    assert not [result for result in results.values() if result.ok is False]
    assert results["tinker"].ok is None
    assert not capsys.readouterr().err


def test_a_path_that_gives_no_gradient_or_outlasts_its_time_is_reported(run, grader):
    result = try_path(TrainingPath("greedy", RlSettings, {"top_p": 0.01}), run, grader, "auto", 60)
    assert (result.ok, result.detail) == (False, "RtlgymError: the norms of its gradients were [0.0, 0.0]")
    assert "did not end" in try_path(TrainingPath("slow", RlSettings, gpus=1), run, grader, "auto", 0.1).detail


@pytest.mark.slow
def test_a_path_of_several_processes_is_launched(run, grader):
    only_here = {"CUDA_VISIBLE_DEVICES": "", "HF_HUB_OFFLINE": "1", "GLOO_SOCKET_IFNAME": "lo"}
    assert "ok=True" in python_on_loopback("-c", IN_TWO_PROCESSES, run.path, **only_here).stdout
