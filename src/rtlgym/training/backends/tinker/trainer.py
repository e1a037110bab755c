"""The adapter that a Tinker server trains for a stage, and one update of it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import tinker
import torch
from tinker_cookbook.supervised.common import compute_mean_nll, datum_from_model_input_weights

from rtlgym.policies.tinker.model import TinkerModel
from rtlgym.policies.tinker.weights import read_weights
from rtlgym.runs.folder import Checkpoint
from rtlgym.training.examples import Example
from rtlgym.training.plan import Plan
from rtlgym.training.settings import TrainSettings

_ADAM = {"beta1": 0.9, "beta2": 0.95, "eps": 1e-8}
"""As in the cookbook's loops."""


@dataclass(frozen=True)
class PolicyLoss:
    """Rollouts as Tinker's data, with the name and the settings of the loss to take of them."""

    data: Sequence[Any]
    name: str
    config: dict[str, float] | None


class RemoteTrainer:
    def __init__(self, model: TinkerModel, settings: TrainSettings, checkpoint: Checkpoint | None) -> None:
        self._server, service, weights = model.server, model.server.client, model.weights
        saved = read_weights(str(checkpoint.path)) if checkpoint else None
        noted = {"user_metadata": {"renderer_name": weights.renderer_name}}

        def create() -> Any:
            if saved:
                return service.create_training_client_from_state_with_optimizer(saved.state_path, **noted)
            if weights.state_path:
                return service.create_training_client_from_state(weights.state_path, **noted)
            return service.create_lora_training_client(
                weights.base_model, settings.lora_rank, settings.seed % 2**31, **noted
            )

        self.client = self._server.call(lambda: create().result())

    def update(
        self, rate: float, policy: PolicyLoss | None = None, examples: Sequence[Example] = (), weight: float = 1
    ) -> float | None:
        """Step along the sum of both losses, with `weight` on each token of the `examples`. Returns their mean loss."""
        supervised = [_datum(example, weight) for example in examples]
        if not supervised and not (policy and policy.data):
            return None

        def work() -> Any:
            # All are sent before any is awaited, so that the server takes them in one turn.
            asked = [self.client.forward_backward(supervised, "cross_entropy")] if supervised else []
            if policy and policy.data:
                asked.append(self.client.forward_backward(list(policy.data), policy.name, policy.config))
            asked.append(self.client.optim_step(tinker.AdamParams(learning_rate=rate, **_ADAM)))
            return [future.result() for future in asked]

        results = self._server.call(work)
        if not supervised:
            return None
        log_probs = [output["logprobs"] for output in results[0].loss_fn_outputs]
        return compute_mean_nll(log_probs, [_datum(example, 1).loss_fn_inputs["weights"] for example in examples])

    def sampler(self) -> Any:
        """A sampling client with the present weights."""
        return self._server.call(lambda: self.client.save_weights_and_get_sampling_client().result())


def learning_rate(plan: Plan, steps_done: float) -> float:
    """As transformers' schedules give it, so that both back ends train at the same rates."""
    settings, warmup = plan.settings, plan.warmup_steps
    if steps_done < warmup:
        return settings.learning_rate * steps_done / warmup
    progress = (steps_done - warmup) / (plan.steps - warmup)
    factors = {"constant": 1, "linear": 1 - progress, "cosine": (1 + math.cos(math.pi * progress)) / 2}
    return settings.learning_rate * factors[settings.lr_schedule]


def _datum(example: Example, weight: float) -> Any:
    weights = torch.tensor([0.0] * len(example.prompt) + [float(weight)] * len(example.reply))
    return datum_from_model_input_weights(tinker.ModelInput.from_ints([*example.prompt, *example.reply]), weights)
