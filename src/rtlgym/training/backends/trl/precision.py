"""When to multiply in bf16. The weights that are trained, and the optimiser's state, stay in 32 bits."""

from typing import Any

import torch

from rtlgym.policies.local.loading import cpu_has_bf16, load_config
from rtlgym.policies.local.model import LocalModel
from rtlgym.training.settings import TrainSettings

_NARROWEST_TO_GAIN = 256
"""In a narrower model, converting the numbers costs more than multiplying them."""


def cpu_bf16_pays(model: LocalModel, settings: TrainSettings) -> bool:
    if torch.cuda.is_available() or settings.load_in_4bit or not cpu_has_bf16():
        return False
    return getattr(load_config(model.weights).get_text_config(), "hidden_size", 0) >= _NARROWEST_TO_GAIN


def uses_bf16(network: Any, settings: TrainSettings) -> bool:
    """Ask this of the network as it was loaded."""
    return network.dtype == torch.bfloat16 if network.device.type == "cuda" else bool(settings.cpu_bf16)
