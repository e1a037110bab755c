"""A model's configuration, tokenizer and weights. Code that comes with a model is never run."""

from pathlib import Path
from typing import Any

import torch
import transformers
from peft import PeftModel
from transformers import AutoConfig, AutoModelForCausalLM, AutoTokenizer, BitsAndBytesConfig

from rtlgym.errors import InputError
from rtlgym.policies.local.location import Weights, loading


def load_config(weights: Weights) -> Any:
    with loading(weights.base):
        config = AutoConfig.from_pretrained(weights.base, trust_remote_code=False)
    encoder = type(config) in transformers.MODEL_FOR_MASKED_LM_MAPPING and not getattr(config, "is_decoder", False)
    if encoder or config.is_encoder_decoder or type(config) not in transformers.MODEL_FOR_CAUSAL_LM_MAPPING:
        raise InputError(f"{weights.base} is a {config.model_type} model; rtlgym needs a causal language model")
    return config


def load_tokenizer(weights: Weights) -> Any:
    has_own = weights.adapter and Path(weights.adapter, "tokenizer_config.json").exists()
    source = weights.name if has_own else weights.base
    with loading(source):
        tokenizer = AutoTokenizer.from_pretrained(source, trust_remote_code=False)
    if tokenizer.eos_token is None or not tokenizer.encode("module", add_special_tokens=False):
        raise InputError(f"{source} has no usable tokenizer: its files are missing, or it has no end-of-text token")
    return tokenizer


def cpu_has_bf16() -> bool:
    """Without instructions for it, bf16 is far slower than 32 bits."""
    return torch.cpu._is_avx512_bf16_supported()


def load_network(weights: Weights, four_bit: bool = False, bf16: bool = False) -> Any:
    """The model, on the GPU if there is one. An adapter stays apart and trainable.

    It is in bf16 on a GPU that has that, and on a CPU that has it only if `bf16` asks for it.
    """
    gpu = torch.cuda.is_available()
    narrow = torch.cuda.is_bf16_supported(including_emulation=False) if gpu else bf16 and cpu_has_bf16()
    dtype = torch.bfloat16 if narrow else torch.float32
    options: dict[str, Any] = {"dtype": dtype, "trust_remote_code": False}
    if four_bit:
        nf4 = BitsAndBytesConfig(load_in_4bit=True, bnb_4bit_quant_type="nf4", bnb_4bit_compute_dtype=dtype)
        options |= {"quantization_config": nf4, "device_map": {"": torch.cuda.current_device() if gpu else "cpu"}}
    with loading(weights.base):
        # The download keeps its bar; the bar for reading the weights is noise.
        hook = transformers.logging.set_tqdm_hook(lambda bar, args, options: bar(*args, **options | {"disable": True}))
        try:
            network = AutoModelForCausalLM.from_pretrained(weights.base, **options)
        finally:
            transformers.logging.set_tqdm_hook(hook)
    if four_bit:
        _keep_differentiable(network)
    if weights.adapter:
        with loading(weights.adapter):
            network = PeftModel.from_pretrained(network, weights.adapter, is_trainable=True)
    return network.to("cuda" if gpu else "cpu")


def _keep_differentiable(network: Any) -> None:
    """On a CPU with AVX512-BF16, sampling would move bitsandbytes' layers for good to a kernel with no gradient."""
    for layer in network.modules():
        if hasattr(layer, "support_avx512bf16_for_cpu"):
            layer.support_avx512bf16_for_cpu = False
