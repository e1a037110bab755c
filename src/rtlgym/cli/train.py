"""`rtlgym train`: one training stage. A kind of stage has a flag for each field of its settings."""

from dataclasses import MISSING, fields
from inspect import Parameter, Signature
from pathlib import Path
from typing import Annotated, Any

import typer

from rtlgym.cli import options, sampling
from rtlgym.cli.grader import Ray, open_grader
from rtlgym.training.backends import BackendName, backend_named
from rtlgym.training.settings import (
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
_MIX = "May repeat, and SOURCE@WEIGHT sets its share of the draws. Without weights, a source counts by its size."
_FLAGS = {
    "problems": _flag(list[str], f"{options.PROBLEMS_HELP} {_MIX}", "--problems", "--cvdp-jsonl-path"),
    "model_name": _flag(str, _MODELS),
    "log_path": _flag(Path, "The run folder."),
    "teacher_model": _flag(str, "The model to learn from, named as the student is. It must have the same tokenizer."),
    "kl_coef": _flag(float, "The weight of each token's KL to the teacher, or in rl to the starting model."),
    "backend": _flag(BackendName, "Where training runs."),
    "steps": _flag(int | None, "How many steps."),
    "epochs": _flag(float | None, "How many passes over the problems. Default: one."),
    "batch_size": _flag(int, "Problems a step."),
    "micro_batch_size": _flag(int | None, "Gradient accumulation: the most sequences in one forward pass."),
    "group_size": _flag(int | None, "Rollouts for each problem. SFT ignores it."),
    "max_tokens": _flag(int, "The longest reply that the model may write."),
    "temperature": _flag(float, "The temperature of the rollouts."),
    "top_p": sampling.TopP,
    "system_prompt": sampling.SystemPrompt,
    "port_comments": _flag(bool, "Imitate references with a comment above each port.", "--port-comments"),
    "thinking": sampling.Thinking,
    "thinking_budget": sampling.ThinkingBudget,
    "learning_rate": _flag(float, "AdamW's learning rate."),
    "lr_schedule": _flag(Schedule, "linear and cosine fall to 0 at the last step."),
    "warmup_steps": _flag(float, "Steps in which the learning rate first rises from 0. Below 1, a share of the steps."),
    "lora_rank": _flag(int, "The rank of a new adapter. A model that has one keeps it."),
    "full_finetune": _flag(bool, "Train all of the weights, and no adapter.", "--full-finetune"),
    "cpu_bf16": _flag(
        bool | None, "Multiply in bf16 on a CPU. Default: where it is faster.", "--cpu-bf16/--no-cpu-bf16"
    ),
    "load_in_4bit": _flag(bool, "Hold the base weights in 4 bits. Needs bitsandbytes.", "--load-in-4bit"),
    "load_in_bf16": sampling.LoadInBf16,
    "vllm": _flag(bool, "Sample the rollouts with vLLM, on the GPU that trains. Needs vllm.", "--vllm"),
    "vllm_url": _flag(str | None, "Sample on this vLLM server, which TRL sends the weights."),
    "vllm_memory": _flag(float | None, "vLLM's share of the GPU's memory. Default: what a step needs, up to half."),
    "trl": _flag(list[str] | None, "NAME=VALUE: any other field of TRL's SFTConfig or GRPOConfig. May repeat."),
    "loss_fn": _flag(LossFn, "The policy's loss.", "--loss-fn", "--loss-type"),
    "updates_per_step": _flag(int, "Split a step's groups over this many updates. Clipping acts on all but the first."),
    "clip_low": _flag(float | None, "How far below 1 a token's probability ratio may fall. Default: 0.2."),
    "clip_high": _flag(float | None, "How far above 1 it may rise. Default: 0.2; DAPO's clip-higher is 0.28."),
    "resample": _flag(int, "Play up to this many more batches, to replace the groups whose rewards are all equal."),
    "mask_overlong": _flag(bool, "Give no gradient to a reply that is cut off at --max-tokens.", "--mask-overlong"),
    "overlong_penalty": _flag(float, "Take this from the reward of a reply that is cut off."),
    "overlong_buffer": _flag(int, "The penalty grows from 0 over this many tokens before --max-tokens."),
    "replay": _flag(list[str] | None, "Also imitate this source's references in each update. Named as --problems is."),
    "replay_size": _flag(int | None, "Examples to replay in each update. Default: --batch-size."),
    "replay_coef": _flag(float, "The weight of their loss."),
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
    "keep_checkpoints": _flag(int | None, "Keep only this many of the newest checkpoints. Default: all."),
    "eval_every": _flag(int, "Steps between scores on the held-out problems; 0 for never."),
    "test_size": _flag(int, "The most problems to hold out of each source; 0 trains on all."),
    "seed": _flag(int, "Fixes the generated problems, the order and the samples."),
    "split_seed": _flag(int | None, "Fixes which problems are held out. Default: 0, so that all stages agree."),
    "count": _flag(int | None, "How many generated problems to train on, from each source."),
    "ids": options.Ids,
    "categories": options.Categories,
    "difficulties": options.Difficulties,
    "tasks": _flag(
        list[str] | None,
        "A kind of task: write, complete, fix, modify, optimise, restate, testbench. May repeat.",
        "--task",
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
        backend_named(settings.backend).check_setup()  # Before the grader, which may have tools to install.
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
