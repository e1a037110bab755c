"""The policy of a model on a Tinker server."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import tinker

from rtlgym.episode import StopReason
from rtlgym.policies.context_window import Tokens
from rtlgym.policies.policy import Conversation, Reply, Sampling
from rtlgym.policies.tinker.rendering import Rendering, load_renderer
from rtlgym.policies.tinker.server import Server
from rtlgym.policies.tinker.watchdog import Watchdog
from rtlgym.policies.tinker.weights import RemoteWeights
from rtlgym.progress import progress


class TinkerModel:
    """A `Policy` that the cookbook's loops can also train."""

    def __init__(self, server: Server, weights: RemoteWeights, renderer_name: str | None, context_length: int) -> None:
        renderer_name, renderer = load_renderer(weights.base_model, renderer_name)
        self.server, self.name, self.chat = server, weights.name, Rendering(renderer, context_length)
        self.weights = replace(weights, renderer_name=renderer_name)
        self._sampler: Any = None

    def follow(self, weights: RemoteWeights) -> None:
        """Reply with `weights` from now on: a checkpoint of this model's training."""
        self.weights, self._sampler = weights, None

    def sampler(self) -> Any:
        """The SDK's sampling client. Call this inside `Server.call`."""
        if self._sampler is None:
            client, weights = self.server.client, self.weights
            if weights.sampler_path:
                asked = client.create_sampling_client(model_path=weights.sampler_path)
            elif weights.state_path:
                trainer = client.create_training_client_from_state(weights.state_path).result()
                asked = trainer.save_weights_and_get_sampling_client()
            else:
                asked = client.create_sampling_client(base_model=weights.base_model)
            self._sampler = asked.result()
        return self._sampler

    def check_fit(self, conversations: Mapping[str, Conversation], max_tokens: int) -> None:
        self.chat.check_fit(conversations, max_tokens)

    def reply(self, conversations: Sequence[Conversation], sampling: Sampling) -> list[Reply]:
        prompts, watchdog = [self.chat.prompt_tokens(conversation) for conversation in conversations], Watchdog()

        def sample_all() -> list[Reply]:
            asked = [self._ask(prompt, sampling.for_part(index)) for index, prompt in enumerate(prompts)]
            replies = []
            for prompt, future in progress(zip(prompts, asked, strict=True), len(prompts), "Sampling replies"):
                if future is None:
                    replies.append(Reply("", StopReason.CONTEXT_FULL))
                    continue
                [sequence] = future.result().sequences
                watchdog.heard()
                replies.append(self.chat.reply(prompt, sequence.tokens, sequence.stop_reason == "length"))
            return replies

        return self.server.call(sample_all, watchdog)

    def _ask(self, prompt: Tokens, sampling: Sampling) -> Any:
        if not self.chat.fits(prompt, sampling.max_tokens):
            return None
        parameters = tinker.SamplingParams(
            max_tokens=min(sampling.max_tokens, self.chat.context_length - len(prompt)),
            temperature=sampling.temperature,
            seed=sampling.seed >> 1,  # Servers keep it in a signed 32-bit integer.
            stop=self.chat.renderer.get_stop_sequences(),
        )
        return self.sampler().sample(tinker.ModelInput.from_ints(list(prompt)), 1, parameters)
