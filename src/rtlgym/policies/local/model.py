"""The policy of a local model. Its weights load on first use, so that bad input is refused before that wait."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import Any

import torch
from peft import PeftModel
from torch.nn.attention import SDPBackend, sdpa_kernel

from rtlgym.policies.local.chat import ChatTemplate
from rtlgym.policies.local.loading import load_config, load_network, load_tokenizer
from rtlgym.policies.local.location import Weights
from rtlgym.policies.local.merging import merged
from rtlgym.policies.local.sampling import sample
from rtlgym.policies.policy import Conversation, Reply, Sampling
from rtlgym.policies.token_replies import Drawn, Draws, Request, draw_replies

# Not cuDNN, which plans anew for each shape, and each token has another.
_ATTENTION_KERNELS = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]


class LocalModel:
    """A `Policy` that a trainer can also train."""

    def __init__(self, weights: Weights, four_bit: bool = False, bf16: bool = False) -> None:
        self.weights, self.name, self._four_bit, self._bf16 = weights, weights.name, four_bit, bf16
        config = load_config(weights)
        self.chat = ChatTemplate(load_tokenizer(weights), config)

    @cached_property
    def network(self) -> Any:
        """The torch module. A trainer replaces it with the one that it trains."""
        return load_network(self.weights, self._four_bit, self._bf16)

    def stop_tokens(self) -> frozenset[int]:
        """Those of the chat template, and the model's own."""
        own = self.network.generation_config.eos_token_id or []
        return self.chat.stop_tokens.union(own if isinstance(own, list) else [own])

    def check_fit(self, conversations: Mapping[str, Conversation], max_tokens: int) -> None:
        self.chat.check_fit(conversations, max_tokens)

    def reply(self, conversations: Sequence[Conversation], sampling: Sampling) -> list[Reply]:
        replies: dict[int, Reply] = {}
        self.reply_each(conversations, sampling, replies.__setitem__)
        return [replies[index] for index in range(len(conversations))]

    def reply_each(
        self, conversations: Sequence[Conversation], sampling: Sampling, take: Callable[[int, Reply], None]
    ) -> None:
        draw_replies(self.chat, self.draw, conversations, sampling, take)

    def draw(self, requests: Sequence[Request], sampling: Sampling) -> Draws:
        stops = self.stop_tokens()
        with _for_sampling(self.network, sampling.seed) as network:
            for index, tokens in sample(network, requests, sampling.temperature, stops, sampling.top_p):
                yield Drawn(index, tokens, cut_off=tokens[-1] not in stops)


@contextmanager
def _for_sampling(network: Any, seed: int) -> Iterator[Any]:
    """The bare model in inference mode, with LoRA merged and its own random numbers. All of it is undone after."""
    training, gpus = network.training, [network.device] if network.device.type == "cuda" else []
    try:
        network.eval()
        with merged(network), sdpa_kernel(_ATTENTION_KERNELS), torch.random.fork_rng(gpus):
            torch.manual_seed(seed)
            yield network.get_base_model() if isinstance(network, PeftModel) else network
    finally:
        network.train(training)
