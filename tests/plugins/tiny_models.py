"""Tiny random models, and problems that they can really learn.

A whole right design is one token of their vocabulary, and a whole wrong one is another. So a random model's replies
earn different rewards from the real simulator, and a few steps of training change which it gives.
"""

import json
import re
from importlib.util import find_spec
from pathlib import Path

import pytest

INVERTER = "module top(input a, output y);\n  assign y = ~a;\nendmodule"
RIGHT = f"```verilog\n{INVERTER}\n```"
WRONG = RIGHT.replace("~a", "a")
CONTEXT_LENGTH = 96

_MARKS = re.compile(r"<[|\uff5c][\w\u2581]+[|\uff5c]?>|<\w+\|>|\[/?(?:THINK|INST)\]")
_WORDS = ["<unk>", "<eos>", "<turn>", "Invert", "one", "two"]
_TEMPLATE = (
    "{% for m in messages %}{{ m.role }} {{ m.content }}<turn>{% endfor %}"
    "{{ 'assistant ' if add_generation_prompt else '' }}"
)


def tiny_tokenizer(special=("<turn>",)):
    from tokenizers import Tokenizer, models, pre_tokenizers
    from transformers import PreTrainedTokenizerFast

    words = Tokenizer(models.WordLevel({word: index for index, word in enumerate(_WORDS)}, unk_token="<unk>"))
    words.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    tokenizer = PreTrainedTokenizerFast(
        tokenizer_object=words, unk_token="<unk>", eos_token="<eos>", extra_special_tokens=list(special)
    )
    tokenizer.add_tokens([RIGHT, WRONG])
    return tokenizer


def real_template_tokenizer(name):
    """Single bytes and the two designs, under a chat template that TRL ships, with that template's marks as tokens."""
    from tokenizers import Tokenizer, decoders, models, pre_tokenizers
    from transformers import PreTrainedTokenizerFast

    template = (Path(find_spec("trl").origin).parent / "chat_templates" / f"{name}.jinja").read_text()
    letters = ["<unk>", "<eos>", *sorted(pre_tokenizers.ByteLevel.alphabet())]
    backend = Tokenizer(models.BPE({letter: index for index, letter in enumerate(letters)}, []))
    backend.pre_tokenizer, backend.decoder = pre_tokenizers.ByteLevel(add_prefix_space=False), decoders.ByteLevel()
    special = sorted(set(_MARKS.findall(template)))
    tokenizer = PreTrainedTokenizerFast(
        tokenizer_object=backend, eos_token="<eos>", bos_token="<unk>", extra_special_tokens=special
    )
    tokenizer.add_tokens([RIGHT, WRONG, "<think>", "</think>"])
    tokenizer.chat_template = template
    return tokenizer


def save_tiny_model(folder, model_type="llama", chat=True, special=("<turn>",), template=None, **changes):
    import torch
    from transformers import AutoConfig, AutoModelForCausalLM

    if template:
        tokenizer, changes = real_template_tokenizer(template), {"max_position_embeddings": 1024} | changes
    else:
        tokenizer = tiny_tokenizer(special)
        tokenizer.chat_template = _TEMPLATE if chat else None
    tokenizer.save_pretrained(folder)
    sizes = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2}
    if model_type != "gpt2":
        sizes |= {"num_key_value_heads": 1, "intermediate_size": 32, "head_dim": 8}
    sizes |= {"vocab_size": len(tokenizer), "max_position_embeddings": CONTEXT_LENGTH, "initializer_range": 0.2}
    config = AutoConfig.for_model(model_type, bos_token_id=None, eos_token_id=1, **sizes | changes)
    torch.manual_seed(2)  # Under this seed neither architecture starts out with the right answer.
    AutoModelForCausalLM.from_config(config).save_pretrained(folder)
    return str(folder)


def write_inverters(path, count=12, **fields):
    """Problems with one solution, and prompts that differ in length and in their words.

    The twelfth has its reference written another way, so that it can be held out.
    """
    words = [" ".join(["one", "two"][int(bit)] for bit in f"{number:b}") for number in range(count)]
    references = {11: INVERTER.replace("~a", "a ? 1'b0 : 1'b1")}
    rows = [
        {"id": f"p{n}", "prompt": f"Invert {text} top(a,y)", "reference": references.get(n, INVERTER)} | fields
        for n, text in enumerate(words)
    ]
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return str(path)


@pytest.fixture(scope="session")
def tiny_model(tmp_path_factory):
    """Makes a model's folder, of a given architecture."""
    import torch

    torch.set_num_threads(1)  # On tensors this small, threads only wait for one another.
    return lambda *args, **changes: save_tiny_model(tmp_path_factory.mktemp("model"), *args, **changes)


@pytest.fixture(scope="session")
def tiny_llama(tiny_model):
    return tiny_model()


@pytest.fixture(scope="session")
def inverters(tmp_path_factory):
    return write_inverters(tmp_path_factory.mktemp("problems") / "inverters.jsonl")
