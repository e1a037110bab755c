"""Merging LoRA into a copy of the weights while a model samples, which saves two products a layer for each token."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
from peft.tuners.lora import Linear

from rtlgym.policies.local.sampling import free_memory


@contextmanager
def merged(network: Any) -> Iterator[None]:
    """Unmerging by subtraction would leave rounding errors in the base weights, so the originals are put back."""
    layers = [layer for layer in network.modules() if isinstance(layer, Linear) and not layer.merged]
    originals = [(weight, weight.data) for layer in layers for weight in layer.base_layer.parameters()]
    if network.device.type == "cuda" and sum(data.nbytes for _, data in originals) > free_memory(network.device) / 2:
        layers, originals = [], []  # The keys and values need that room more.
    generator = torch.Generator(network.device).manual_seed(0)
    try:
        for layer in layers:
            weights = list(layer.base_layer.parameters())
            dtypes = [weight.dtype for weight in weights]
            for weight in weights:
                weight.data = weight.data.to(torch.float32, copy=True)
            layer.merge()
            for weight, dtype in zip(weights, dtypes, strict=True):
                weight.data = _rounded(weight.data, dtype, generator)
        yield
    finally:
        for weight, data in originals:
            weight.data = data
        for layer in layers:
            layer.merged_adapters.clear()


def _rounded(weight: Any, dtype: Any, generator: Any) -> Any:
    """Stochastic rounding, which is right on average. The nearest bf16 would lose the small changes that RL makes."""
    if dtype != torch.bfloat16:
        return weight.to(dtype)
    noise = torch.randint(1 << 16, weight.shape, dtype=torch.int32, device=weight.device, generator=generator)
    return ((weight.view(torch.int32) + noise) & -(1 << 16)).view(torch.float32).to(dtype)
