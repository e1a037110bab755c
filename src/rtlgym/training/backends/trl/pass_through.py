"""`--trl NAME=VALUE`: any field of TRL's configuration that rtlgym does not set itself, or would leave unused."""

import json
from contextlib import suppress
from dataclasses import fields
from difflib import get_close_matches
from tempfile import gettempdir
from typing import Any

import torch
from pydantic import PydanticUserError, TypeAdapter, ValidationError
from trl import GRPOConfig, SFTConfig

from rtlgym.errors import InputError
from rtlgym.training.settings import RlSettings, TrainSettings

_FLAG_FOR = {
    "output_dir": "--log-path",
    "max_steps": "--steps",
    "num_train_epochs": "--epochs",
    "learning_rate": "--learning-rate",
    "warmup_steps": "--warmup-steps",
    "seed": "--seed",
    "per_device_train_batch_size": "--micro-batch-size",
    "gradient_accumulation_steps": "--batch-size with --micro-batch-size",
    "generation_batch_size": "--batch-size",
    "steps_per_generation": "--updates-per-step",
    "num_generations": "--group-size",
    "max_completion_length": "--max-tokens",
    "temperature": "--temperature",
    "top_p": "--top-p",
    "beta": "--kl-coef",
    "mask_truncated_completions": "--mask-overlong",
    "chat_template_kwargs": "--thinking or --no-thinking",
    "use_vllm": "--vllm",
    "vllm_mode": "--vllm-url",
    "report_to": "--report-to",
    "save_total_limit": "--keep-checkpoints",
    **dict.fromkeys(("save_strategy", "save_steps"), "--save-every"),
    **dict.fromkeys(("eval_strategy", "eval_steps", "do_eval"), "--eval-every"),
}
# rtlgym loads the model, makes the tokens, keeps the log and resumes.
_UNUSED = (
    *("model_init_kwargs", "trust_remote_code", "chat_template_path", "dataset_kwargs", "dataset_text_field"),
    *("max_length", "packing", "padding_free", "completion_only_loss", "assistant_only_loss", "shuffle_dataset"),
    *("train_sampling_strategy", "logging_steps", "logging_strategy", "logging_first_step", "resume_from_checkpoint"),
)
_ONLY_WITH_VLLM = ("top_k", "min_p", "repetition_penalty", "generation_kwargs")
_WORDS = {"true": True, "false": False, "none": None}


def check(settings: TrainSettings) -> None:
    """Let TRL check the values. That resets accelerate's state, so no trainer may exist yet."""
    if values := read(settings):
        try:
            _config_class(settings)(gettempdir(), **{"use_cpu": not torch.cuda.is_available(), "bf16": False} | values)
        except (ValueError, TypeError) as error:
            raise InputError(f"TRL refuses --trl {' '.join(settings.trl)}: {error}") from None


def read(settings: TrainSettings) -> dict[str, Any]:
    """The values by name, each of its field's type."""
    config_class = _config_class(settings)
    types, values = {field.name: field.type for field in fields(config_class) if field.init}, {}
    for item in settings.trl:
        name, equals, text = item.partition("=")
        name = name.strip().replace("-", "_")
        if not equals:
            raise InputError(f"--trl {item}: write it as NAME=VALUE")
        if name not in types:
            hint = "".join(f"; did you mean {close}?" for close in get_close_matches(name, types, 1))
            raise InputError(f"--trl {item}: {config_class.__name__} has no such field{hint}")
        if cause := _why_not(name, settings):
            raise InputError(f"--trl {item}: {cause}")
        values[name] = _value(text, types[name], item)
    return values


def _config_class(settings: TrainSettings) -> Any:
    return GRPOConfig if isinstance(settings, RlSettings) else SFTConfig


def _why_not(name: str, settings: TrainSettings) -> str | None:
    if name in _FLAG_FOR:
        return f"use {_FLAG_FOR[name]} for this"
    if name in _UNUSED:
        return "rtlgym does this itself, so the field would have no effect"
    if isinstance(settings, RlSettings) and not settings.uses_vllm and name in _ONLY_WITH_VLLM:
        return "only vLLM's sampling has this; add --vllm"
    return None


def _value(text: str, kind: Any, item: str) -> Any:
    """JSON, Python's spelling of its three words, or else the text as it is."""
    readings = [_WORDS[text.lower()]] if text.lower() in _WORDS else []
    with suppress(ValueError):
        readings.append(json.loads(text))
    for value in (*readings, text):
        try:
            return TypeAdapter(kind).validate_python(value)
        except PydanticUserError:  # A type of the library's own, which its configuration checks.
            return value
        except ValidationError as error:
            cause = error.errors()[0]["msg"]
    raise InputError(f"--trl {item}: {cause}")
