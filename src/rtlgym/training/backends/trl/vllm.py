"""Replies from the vLLM engine that TRL runs beside a trainer or reaches as a server, and gives the new weights."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import torch

from rtlgym.episodes.dialogue import Dialogue, Task
from rtlgym.policies.local.kv_cache import cached_numbers_per_token
from rtlgym.policies.local.model import LocalModel
from rtlgym.policies.policy import Policy, Sampling
from rtlgym.policies.token_replies import Drawn, Draws, Request
from rtlgym.training.plan import Plan
from rtlgym.training.process_group import join_processes
from rtlgym.training.settings import RlSettings

_TOKENS_BETWEEN_REPLIES = 2048
"""Room for feedback, a tool's output or a hint."""
_ENGINE_BYTES = 3 << 30
_MOST_MEMORY = 0.5
"""Of a GPU's. Training needs the rest."""


def vllm_config(model: LocalModel, plan: Plan, settings: RlSettings) -> dict[str, Any]:
    """For `GRPOConfig`. The engine rounds otherwise than the trainer, so TRL corrects for its probabilities."""
    config: dict[str, Any] = {
        "use_vllm": True,
        # The default, which masks a whole reply for the product of its ratios, would drop most long ones.
        "vllm_importance_sampling_mode": "token_truncate",
        "generation_kwargs": {"stop_token_ids": sorted(model.stop_tokens())},
        # Said outright, so that nothing comes from the model's own preferences.
        **{"top_p": 1.0, "top_k": 0, "min_p": 0.0, "repetition_penalty": 1.0},
    }
    if settings.vllm_url:
        return config | {"vllm_mode": "server", "vllm_server_base_url": settings.vllm_url}
    length = _longest_episode(model, plan, settings)
    tokens = length * plan.batch_size * settings.group_size // join_processes().size
    config |= {"vllm_mode": "colocate", "vllm_max_model_length": length}
    if settings.vllm_memory or torch.cuda.is_available():
        config["vllm_gpu_memory_utilization"] = settings.vllm_memory or _memory_share(model.network, tokens)
    return config


def _longest_episode(model: LocalModel, plan: Plan, settings: RlSettings) -> int:
    """The engine will not start without room for one sequence of this length, by default the model's whole context."""
    episodes = settings.episode_settings
    openings = (Dialogue(Task(problem), episodes).conversation for problem in (*plan.train, *plan.test))
    prompt = max(len(model.chat.prompt_tokens(opening)) for opening in openings)
    between = (episodes.max_turns - 1 + settings.hints) * _TOKENS_BETWEEN_REPLIES
    return min(model.chat.context_length, prompt + episodes.max_turns * settings.max_tokens + between)


def _memory_share(network: Any, tokens: int) -> float:
    """What the engine needs for its weights, and for the keys and values of `tokens`, all in 16 bits."""
    needed = 2 * (network.num_parameters() + cached_numbers_per_token(network.config) * tokens) + _ENGINE_BYTES
    return min(_MOST_MEMORY, round(needed / torch.cuda.mem_get_info()[1], 3))


@contextmanager
def on_vllm(trainer: Any, model: LocalModel) -> Iterator[Policy]:
    """`model` on the trainer's engine, which has its newest weights.

    A server, or an engine that spans GPUs, must be called by all processes at once. So one that has finished its
    episodes goes on calling, with no prompts, until the others have too.
    """
    engine = trainer.vllm_generation
    if trainer._last_loaded_step != trainer.state.global_step:
        engine.sync_weights()
        trainer._last_loaded_step = trainer.state.global_step
    if trainer.args.vllm_max_model_length:
        model.chat.context_length = min(model.chat.context_length, trainer.args.vllm_max_model_length)
    yield _OnVllm(model, engine)
    while _generate(engine, [], None) is not None:
        pass


def _generate(engine: Any, requests: Sequence[Request], sampling: Sampling | None) -> Any:
    """The replies and their log-probabilities, or None if no process has a request."""
    own = [(max(request.limit for request in requests), sampling)] if requests else []
    if not (asked := join_processes().gather(own)):
        return None
    engine.max_completion_length = max(limit for limit, _ in asked)
    engine.temperature, engine.top_p = next((s.temperature, s.top_p) for _, s in asked if s)
    prompts = [list(request.prompt) for request in requests]
    return engine.generate(prompts=prompts, images=None, num_generations=1)[1:3]


class _OnVllm(LocalModel):
    """The engine has random numbers of its own."""

    def __init__(self, model: LocalModel, engine: Any) -> None:
        self.name, self.chat, self.network, self._engine = model.name, model.chat, model.network, engine

    def draw(self, requests: Sequence[Request], sampling: Sampling) -> Draws:
        stops, (replies, log_probs) = self.stop_tokens(), _generate(self._engine, requests, sampling)
        for index, (request, reply) in enumerate(zip(requests, replies, strict=True)):
            tokens = tuple(reply[: request.limit])
            told = (math.nan if values[0] is None else values[0] for values in log_probs[index][: request.limit])
            yield Drawn(index, tokens, tokens[-1] not in stops, tuple(told))
