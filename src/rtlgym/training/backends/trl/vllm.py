"""Rollouts from the vLLM engine that TRL runs beside a trainer, and gives the new weights before each step."""

from collections.abc import Sequence
from typing import Any

from rtlgym.policies.local.model import LocalModel
from rtlgym.policies.local.sampling import Ended, Request
from rtlgym.policies.policy import Sampling


def vllm_config(model: LocalModel) -> dict[str, Any]:
    """For `GRPOConfig`. Episodes keep no probabilities, so TRL cannot correct for the engine's other rounding."""
    return {
        "use_vllm": True,
        "vllm_mode": "colocate",
        "vllm_importance_sampling_correction": False,
        "generation_kwargs": {"stop_token_ids": sorted(model.stop_tokens())},
    }


class OnVllm(LocalModel):
    """`model`, with its tokens drawn by `engine`. That has the stage's temperature, and random numbers of its own."""

    def __init__(self, model: LocalModel, engine: Any) -> None:
        self.name, self.chat, self.network, self._engine = model.name, model.chat, model.network, engine

    def write(self, requests: Sequence[Request], sampling: Sampling) -> Ended:
        prompts = [list(request.prompt) for request in requests]
        replies = self._engine.generate(prompts=prompts, images=None, num_generations=1)[1]
        for index, (request, reply) in enumerate(zip(requests, replies, strict=True)):
            yield index, tuple(reply[: request.limit])
