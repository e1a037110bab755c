"""`rtlgym doctor --train`: two steps of every training path that this machine can take, on a toy model.

A path works if it logs both steps with a gradient, and leaves a checkpoint that opens. Tinker is never called.
"""

import time
from collections.abc import Iterator, Sequence
from contextlib import redirect_stderr
from dataclasses import dataclass, field
from importlib.util import find_spec
from io import StringIO
from pathlib import Path
from typing import Any

from rtlgym.errors import RtlgymError, SetupError
from rtlgym.grading.grader import Grader
from rtlgym.policies.local import open_model
from rtlgym.runs.folder import Run
from rtlgym.tools.cores import tame_threads
from rtlgym.tools.janitor import job_folder
from rtlgym.tools.own_python import run_module
from rtlgym.training.settings import DistillSettings, RlSettings, SftSettings, TrainSettings
from rtlgym.training.stage import train

_SECONDS = 285
_SMALL: dict[str, Any] = {"steps": 2, "batch_size": 2, "max_tokens": 1, "test_size": 0, "learning_rate": 1e-4}
_LAUNCH = ("accelerate.commands.launch", "--num_processes", "2", "--main_process_ip", "127.0.0.1")
_FSDP = ("--use_fsdp", "--fsdp_version", "2", "--fsdp_auto_wrap_policy", "TRANSFORMER_BASED_WRAP")


@dataclass(frozen=True)
class PathResult:
    name: str
    ok: bool | None
    """None where it was not tried."""
    detail: str


@dataclass(frozen=True)
class TrainingPath:
    name: str
    kind: type[TrainSettings]
    settings: dict[str, Any] = field(default_factory=dict)
    package: str | None = None
    gpus: int = 0
    launcher: Sequence[str] = ()
    """A path that needs a GPU gets a process of its own, and these words before the command."""


def _paths(model: str, problems: str) -> list[TrainingPath]:
    whole = {"full_finetune": True}
    fsdp = (*_LAUNCH, *_FSDP, "--fsdp_state_dict_type", "FULL_STATE_DICT", "-m")
    deepspeed = (*_LAUNCH, "--use_deepspeed", "--zero_stage", "3", "--zero3_save_16bit_model", "true", "-m")
    return [
        TrainingPath("sft", SftSettings),
        TrainingPath("rl", RlSettings),
        TrainingPath("rl with replay and kl", RlSettings, {"replay": (problems,), "kl_coef": 0.1, "cpu_bf16": True}),
        TrainingPath("distill", DistillSettings, {"teacher_model": model}),
        TrainingPath("full fine-tuning", RlSettings, whole),
        TrainingPath("4-bit", RlSettings, {"load_in_4bit": True}, "bitsandbytes"),
        TrainingPath("vllm", RlSettings, {"vllm": True}, "vllm", gpus=1),
        TrainingPath("two processes", RlSettings, gpus=2, launcher=(*_LAUNCH, "--multi_gpu", "-m")),
        TrainingPath("fsdp", SftSettings, whole, gpus=2, launcher=fsdp),
        TrainingPath("deepspeed", SftSettings, whole, "deepspeed", gpus=2, launcher=deepspeed),
    ]


def check_training_paths(sandbox: str = "auto") -> Iterator[PathResult]:
    """Each path's result as it ends, all within five minutes."""
    deadline = time.monotonic() + _SECONDS
    if not all(map(find_spec, ("torch", "transformers", "trl", "peft"))):
        raise SetupError("training needs the train extra. In a clone of rtlgym, run: pip install '.[train]'")
    tame_threads()
    import torch

    from rtlgym.training import toy

    with job_folder() as scratch, Grader(sandbox=sandbox) as grader:
        model, problems = Path(scratch, "model"), Path(scratch, "problems.jsonl")
        with redirect_stderr(StringIO()):
            toy.write_model(model)
        toy.write_problems(problems)
        for number, path in enumerate(_paths(str(model), str(problems))):
            if path.package and not find_spec(path.package):
                yield PathResult(path.name, None, f"needs the package {path.package}")
            elif torch.cuda.device_count() < path.gpus:
                yield PathResult(path.name, None, "needs a GPU" if path.gpus == 1 else f"needs {path.gpus} GPUs")
            elif (seconds := deadline - time.monotonic()) <= 0:
                yield PathResult(path.name, None, "the five minutes were over")
            else:
                yield try_path(path, Run(Path(scratch, str(number))), grader, sandbox, seconds)
    yield PathResult("tinker", None, "is never tried here, because its steps cost money")


def try_path(path: TrainingPath, run: Run, grader: Grader, sandbox: str, seconds: float) -> PathResult:
    """The toy model and its problems lie beside `run`."""
    start, model = time.monotonic(), str(run.path.with_name("model"))
    settings = _SMALL | {"problems": str(run.path.with_name("problems.jsonl"))} | path.settings
    try:
        if path.gpus:
            _run_command(path, settings | {"model_name": model, "log_path": run.path, "sandbox": sandbox}, seconds)
        else:
            with redirect_stderr(StringIO()):
                for steps in (1, 2):  # The second step is a resumed one.
                    train(model, path.kind.from_flags(settings | {"steps": steps}), run.path, grader)
        norms = [row.get("grad_norm") for row in run.metrics]
        if len(norms) != 2 or None in norms or not any(norms):
            raise RtlgymError(f"the norms of its gradients were {norms}")
        device = open_model(str(run.path)).network.device.type
    except Exception as error:  # Whatever a library raises here is the finding.
        lines = str(error).strip().splitlines() or [""]
        return PathResult(path.name, False, f"{type(error).__name__}: {lines[0]}")
    return PathResult(path.name, True, f"two steps on {device} in {time.monotonic() - start:.0f} s")


def _run_command(path: TrainingPath, flags: dict[str, Any], seconds: float) -> None:
    words = [f"--{name.replace('_', '-')}" + ("" if value is True else f"={value}") for name, value in flags.items()]
    status, output = run_module([*path.launcher, "rtlgym", "train", path.kind.kind, *words], seconds)
    if status is None:
        raise RtlgymError("it did not end within the five minutes")
    if status:
        lines = output.strip().splitlines() or [f"exit status {status}"]
        raise RtlgymError(next((line for line in lines if "error:" in line.lower()), lines[-1]))
