"""`python vllm_stand_in.py ARGUMENT...` is `rtlgym`, with a stand-in where TRL's own code calls vLLM.

It samples from a copy of the model that learns only what TRL sends it.
"""

import sys
import tempfile
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import MagicMock

import torch
from transformers import AutoModelForCausalLM, GenerationConfig

from rtlgym.cli import main

GAP = 0.05
"""By how much the stand-in's log-probabilities are off, as a real engine's rounding would make them."""

_MODULES = ("", ".sampling_params", ".utils.network_utils")
_MODULES += (".distributed.weight_transfer.nccl_common", ".distributed.weight_transfer.packed_tensor")


class LLM:
    def __init__(self, model, **options):
        print(f"length {options['max_model_len']}, memory {options['gpu_memory_utilization']}")
        self.network, self.llm_engine = AutoModelForCausalLM.from_pretrained(model), MagicMock()
        self.network.generation_config = GenerationConfig()  # Offline, vLLM too follows only what it is sent.
        self.llm_engine.model_executor.driver_worker.model_runner.model = self

    def load_weights(self, weights):
        assert not self.network.load_state_dict(dict(weights), strict=False).unexpected_keys

    def reset_prefix_cache(self):
        print("new weights")

    def generate(self, prompts, sampling_params, use_tqdm):
        return list(self._each(prompts, sampling_params))

    def _each(self, prompts, sampling_params):
        for prompt in (row["prompt_token_ids"] for row in prompts):
            written = self.network.generate(
                torch.tensor([prompt]),
                do_sample=sampling_params.temperature > 0,
                temperature=sampling_params.temperature or 1.0,
                return_dict_in_generate=True,
                output_scores=True,
                max_new_tokens=sampling_params.max_tokens,
                eos_token_id=sampling_params.stop_token_ids,
            )
            print("sampled at {temperature}, {top_p}, {repetition_penalty}".format_map(vars(sampling_params)))
            tokens = written.sequences[0, len(prompt) :].tolist()
            logprobs = [
                {token: SimpleNamespace(rank=1, logprob=scores[0].log_softmax(-1)[token].item() - GAP)}
                for token, scores in zip(tokens, written.scores, strict=True)
            ]
            output = SimpleNamespace(token_ids=tokens, logprobs=logprobs)
            yield SimpleNamespace(prompt_token_ids=prompt, outputs=[output])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as site:
        Path(site, "vllm-0.30.0.dist-info").mkdir()
        Path(site, "vllm-0.30.0.dist-info", "METADATA").write_text("Name: vllm\nVersion: 0.30.0\n")
        sys.path.append(site)
        for name in (f"vllm{part}" for part in _MODULES):
            sys.modules[name] = MagicMock(__spec__=ModuleSpec(name, None), LLM=LLM, SamplingParams=SimpleNamespace)
        main()
