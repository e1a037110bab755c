"""FSDP and DeepSpeed, as `accelerate launch` sets them up. Each forward pass then needs every process to take part.

So a sharded stage takes none of the short cuts whose number of passes depends on the data, and samples with vLLM.
"""

import os

from rtlgym.errors import InputError
from rtlgym.training.plan import Plan
from rtlgym.training.settings import RlSettings


def is_sharded() -> bool:
    return _is_on("ACCELERATE_USE_FSDP") or _is_on("ACCELERATE_USE_DEEPSPEED")


def check(plan: Plan) -> None:
    settings = plan.settings
    if not is_sharded():
        return
    if isinstance(settings, RlSettings) and not settings.uses_vllm:
        raise InputError("a model that FSDP or DeepSpeed holds cannot sample by itself; add --vllm or --vllm-url")
    if not isinstance(settings, RlSettings) and plan.scores_after(0):
        raise InputError(
            "a model that FSDP or DeepSpeed holds cannot answer the held-out problems; add --eval-every 0, and score "
            "its checkpoints with `rtlgym eval`"
        )
    if _is_on("ACCELERATE_USE_FSDP") and os.environ.get("FSDP_STATE_DICT_TYPE") != "FULL_STATE_DICT":
        raise InputError("a checkpoint must hold the whole model; launch with --fsdp_state_dict_type FULL_STATE_DICT")
    zero_3 = os.environ.get("ACCELERATE_DEEPSPEED_ZERO_STAGE") == "3"
    if zero_3 and not _is_on("ACCELERATE_DEEPSPEED_ZERO3_SAVE_16BIT_MODEL"):
        raise InputError("a checkpoint must hold the whole model; launch with --zero3_save_16bit_model true")


def _is_on(variable: str) -> bool:
    return os.environ.get(variable, "").lower() == "true"
