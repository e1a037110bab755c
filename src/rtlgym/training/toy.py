"""A tiny random model, and problems that it can learn, made on the spot. This needs the `train` extra.

A whole right design is one token of its vocabulary, and a whole wrong one is another. So its replies earn different
rewards from the real simulator, and two steps are enough to see a gradient.
"""

import json
from pathlib import Path

import torch
from tokenizers import Tokenizer, models, pre_tokenizers
from transformers import LlamaConfig, LlamaForCausalLM, PreTrainedTokenizerFast

_BUFFER = "module top(input a, output y); assign y = a; endmodule"
_WORDS = ("<unk>", "<eos>", "first", "second")


def write_model(folder: Path) -> None:
    words = Tokenizer(models.WordLevel({word: index for index, word in enumerate(_WORDS)}, unk_token="<unk>"))
    words.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    tokenizer = PreTrainedTokenizerFast(tokenizer_object=words, unk_token="<unk>", eos_token="<eos>")
    tokenizer.add_tokens([f"```verilog\n{design}\n```" for design in (_BUFFER, _BUFFER.replace("= a", "= ~a"))])
    tokenizer.save_pretrained(folder)
    # vLLM's attention kernels and 4-bit blocks need heads as wide as a real model's.
    sizes = {"hidden_size": 128, "intermediate_size": 128, "num_attention_heads": 2, "num_hidden_layers": 2}
    config = LlamaConfig(vocab_size=len(tokenizer), bos_token_id=None, eos_token_id=1, **sizes)
    torch.manual_seed(0)
    LlamaForCausalLM(config).save_pretrained(folder)


def write_problems(path: Path) -> None:
    rows = [{"id": word, "prompt": f"{word} top(a,y) copies a to y", "reference": _BUFFER} for word in _WORDS[2:]]
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
