"""The policy of a model on a Tinker server."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import tinker

from rtlgym.policies.policy import Conversation, Reply, Sampling
from rtlgym.policies.tinker.rendering import Rendering, load_renderer
from rtlgym.policies.tinker.server import Server
from rtlgym.policies.tinker.watchdog import Watchdog
from rtlgym.policies.tinker.weights import RemoteWeights
from rtlgym.policies.token_replies import Drawn, Draws, Request, draw_replies
from rtlgym.progress import progress


class TinkerModel:
    """A `Policy` that the Tinker back end can also train."""

    def __init__(self, server: Server, weights: RemoteWeights, renderer_name: str | None, context_length: int) -> None:
        renderer_name, renderer = load_renderer(weights.base_model, renderer_name)
        self.server, self.name, self.chat = server, weights.name, Rendering(renderer, context_length)
        self.weights = replace(weights, renderer_name=renderer_name)
        self._sampler: Any = None

    def follow(self, weights: RemoteWeights, sampler: Any = None) -> None:
        """Reply with `weights` from now on: a checkpoint of this model's training, perhaps with its client."""
        self.weights, self._sampler = weights, sampler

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
        replies: dict[int, Reply] = {}
        self.reply_each(conversations, sampling, replies.__setitem__)
        return [replies[index] for index in range(len(conversations))]

    def reply_each(
        self, conversations: Sequence[Conversation], sampling: Sampling, take: Callable[[int, Reply], None]
    ) -> None:
        watchdog = Watchdog()

        def draw(requests: Sequence[Request], sampling: Sampling) -> Draws:
            asked = [self._ask(request, sampling.for_part(index)) for index, request in enumerate(requests)]
            for index, future in progress(enumerate(asked), len(asked), "Sampling replies"):
                [sequence] = future.result().sequences
                watchdog.heard()
                cut_off = sequence.stop_reason == "length"
                yield Drawn(index, tuple(sequence.tokens), cut_off, tuple(sequence.logprobs or ()))

        self.server.call(lambda: draw_replies(self.chat, draw, conversations, sampling, take), watchdog)

    def _ask(self, request: Request, sampling: Sampling) -> Any:
        parameters = tinker.SamplingParams(
            max_tokens=request.limit,
            temperature=sampling.temperature,
            top_p=sampling.top_p,
            seed=sampling.seed >> 1,  # Servers keep it in a signed 32-bit integer.
            stop=self.chat.renderer.get_stop_sequences(),
        )
        return self.sampler().sample(tinker.ModelInput.from_ints(list(request.prompt)), 1, parameters)
