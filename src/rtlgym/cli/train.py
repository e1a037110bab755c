"""`rtlgym train`: one training stage. A kind of stage has a flag for each field of its settings."""

from dataclasses import MISSING, fields
from inspect import Parameter, Signature
from pathlib import Path
from typing import Annotated, Any

import typer

from rtlgym.cli import options
from rtlgym.cli.grader import Ray, open_grader
from rtlgym.training.settings import (
    Backend,
    DistillSettings,
    LossFn,
    RlSettings,
    Schedule,
    SftSettings,
    Tracker,
    TrainSettings,
)

train = typer.Typer(help="Train a model for one stage. Run the same command again to resume.", no_args_is_help=True)


def _flag(kind: Any, text: str, *names: str) -> Any:
    return Annotated[kind, typer.Option(*names, help=text)]


_MODELS = "A model on the Hugging Face hub or on Tinker, a tinker:// path, or a model, adapter or run folder."
_FLAGS = {
    "problems": _flag(str, options.PROBLEMS_HELP, "--problems", "--cvdp-jsonl-path"),
    "model_name": _flag(str, _MODELS),
    "log_path": _flag(Path, "The run folder."),
    "teacher_model": _flag(str, "The model to learn from, named as the student is. It must have the same tokenizer."),
    "kl_coef": _flag(float, "The weight of each token's reverse KL to the teacher, beside the reward."),
    "backend": _flag(Backend, "Where training runs."),
    "steps": _flag(int | None, "How many steps."),
    "epochs": _flag(float | None, "How many passes over the problems. Default: one."),
    "batch_size": _flag(int, "Problems a step."),
    "group_size": _flag(int | None, "Rollouts for each problem. SFT ignores it."),
    "max_tokens": _flag(int, "The longest reply that the model may write."),
    "temperature": _flag(float, "The temperature of the rollouts."),
    "learning_rate": _flag(float, "AdamW's learning rate."),
    "lr_schedule": _flag(Schedule, "linear falls to 0 at the last step."),
    "lora_rank": _flag(int, "The rank of a new adapter. A model that has one keeps it."),
    "load_in_4bit": _flag(bool, "Hold the base weights in 4 bits. Needs bitsandbytes.", "--load-in-4bit"),
    "vllm": _flag(bool, "Sample the rollouts with vLLM, on the GPU that trains. Needs vllm.", "--vllm"),
    "loss_fn": _flag(LossFn, "Tinker's loss. Locally the two are the same."),
    "reward": options.RewardChoice,
    **options.COEFFICIENTS,
    "liberty": options.Liberty,
    "strict": options.Strict,
    "simulator": options.SimulatorChoice,
    "max_error_share": _flag(float, "Stop when the grader fails on more than this share of recent rollouts."),
    "max_turns": options.MaxTurns,
    "agent": options.Agent,
    "curriculum": _flag(bool, "Draw the problems that teach the most.", "--curriculum"),
    "hints": _flag(bool, "Start unsolved problems with part of the reference.", "--hints"),
    "save_every": _flag(int, "Steps between checkpoints; 0 for the last step only."),
    "eval_every": _flag(int, "Steps between scores on the held-out problems; 0 for never."),
    "test_size": _flag(int, "The most problems to hold out; 0 trains on all."),
    "seed": _flag(int, "Fixes the problems, their split and order, and a local model's samples."),
    "count": _flag(int | None, "How many generated problems to train on."),
    "ids": options.Ids,
    "categories": options.Categories,
    "difficulties": options.Difficulties,
    "tasks": _flag(
        list[str] | None, "A kind of task: write, complete, fix, modify, optimise, restate. May repeat.", "--task"
    ),
    "decontaminate": _flag(list[str] | None, "Drop the problems that overlap this benchmark. May repeat."),
    "allow_untested": _flag(bool, "Keep the problems with no test, which reward compiling.", "--allow-untested"),
    "report_to": _flag(Tracker | None, "Also send the metrics here."),
    "renderer_name": _flag(str | None, "The cookbook's renderer, on Tinker. Default: that of the model's family."),
    "server_timeout": _flag(float, "Stop when the Tinker server is silent for this many seconds."),
    "jobs": options.Jobs,
    "sandbox": options.Sandbox,
    "ray": Ray,
}
# The flags that need not be settings, with their defaults.
_ALWAYS = {"model_name": MISSING, "log_path": MISSING, "group_size": None, "jobs": None, "sandbox": "auto", "ray": None}


def _add_command(kind: type[TrainSettings], text: str) -> None:
    def command(
        context: typer.Context, model_name: str, log_path: Path, jobs: int, sandbox: str, ray: str | None, **_: Any
    ) -> None:
        settings = kind.from_flags(context.params)
        if settings.backend == "tinker":
            from rtlgym.policies.tinker.key import load_key

            load_key()  # Before the grader, which may have tools to install.
        from rtlgym.training import stage

        with open_grader(jobs, sandbox, ray, settings.grader_settings()) as grader:
            stage.train(model_name, settings, log_path, grader)

    defaults = _ALWAYS | {field.name: None if field.default == () else field.default for field in fields(kind)}
    parameters = [Parameter("context", Parameter.KEYWORD_ONLY, annotation=typer.Context)]
    for name in filter(defaults.__contains__, _FLAGS):
        default = Parameter.empty if defaults[name] is MISSING else defaults[name]
        parameters.append(Parameter(name, Parameter.KEYWORD_ONLY, default=default, annotation=_FLAGS[name]))
    command.__annotations__ = {}
    vars(command)["__signature__"] = Signature(parameters)
    train.command(kind.kind, help=text)(command)


_add_command(SftSettings, "Supervised fine-tuning: imitate each problem's reference.")
_add_command(RlSettings, "Reinforcement learning with GRPO: favour the replies that the grader rewards.")
_add_command(DistillSettings, "On-policy distillation: as rl, and also favour the tokens that a teacher would write.")
