"""The log-probabilities that TRL's trainers ask a model for, computed with less work.

Sequences are packed into one row as a prefix tree: a token that several share is computed once, nothing is padded, and
a mask lets each token see only its own ancestors. The output head runs on the scored tokens alone.
"""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, field
from typing import Any

import torch
from peft import PeftModel
from trl.data_utils import common_prefix_length
from trl.models.utils import disable_gradient_checkpointing
from trl.trainer.utils import add_fused_lm_head

from rtlgym.policies.local.kv_cache import can_share_prefixes
from rtlgym.training.backends.trl.sharding import is_sharded

# Attention over a packed row costs the square of its length, so a tree stops growing where that outweighs the sharing.
# A GPU loses more by several small passes.
_TREE_TOKENS = {"cpu": 400, "cuda": 4096}
_CPU_ACTIVATION_BYTES = 3 << 30
_BYTES_PER_HIDDEN_UNIT = 110


@dataclass
class _Tree:
    """Tokens in depth-first order. `paths` gives the nodes of each sequence, by its row in the batch."""

    tokens: list[int] = field(default_factory=list)
    depths: list[int] = field(default_factory=list)
    paths: dict[int, list[int]] = field(default_factory=dict)

    def mask(self, dtype: Any) -> Any:
        """In depth-first order a node's descendants are the nodes after it, up to the end of its last path."""
        last = torch.zeros(len(self.tokens), dtype=torch.long)
        for path in self.paths.values():
            last[path] = path[-1]
        nodes = torch.arange(len(self.tokens))
        visible = (nodes <= nodes[:, None]) & (nodes[:, None] <= last)
        return torch.zeros(visible.shape, dtype=dtype).masked_fill(~visible, torch.finfo(dtype).min)[None, None]


def can_pack(network: Any) -> bool:
    return can_share_prefixes(network.config) and not is_sharded()


def untempered_log_probs(model: Any, network: Any, input_ids: Any, present: Any, scored: Any) -> Any:
    """As `packed_log_probs`, for any model, and at temperature 1 whatever the trainer's."""
    size = len(input_ids) if can_pack(network) else 1  # One row needs no mask.
    parts = zip(input_ids.split(size), present.split(size), scored.split(size), strict=True)
    with _untempered_head(_bare(network)):
        return torch.cat([packed_log_probs(model, network, *part)[0] for part in parts])


@contextmanager
def _untempered_head(bare: Any) -> Iterator[None]:
    forward = bare.forward
    add_fused_lm_head(bare, temperature=1.0, outputs=("log_probs",))
    try:
        yield
    finally:
        bare.forward = forward


def _bare(network: Any) -> Any:
    return network.get_base_model() if isinstance(network, PeftModel) else network


def packed_log_probs(model: Any, network: Any, input_ids: Any, present: Any, scored: Any) -> tuple[Any, Any]:
    """The log-probability and entropy of each `scored` token, and 0 elsewhere, in the shape of `input_ids`.

    `model` is what the trainer calls, with TRL's fused head, and `network` the model inside it.
    """
    sequences = [row[keep].tolist() for row, keep in zip(input_ids, present, strict=True)]
    trees = list(_trees(sequences, _TREE_TOKENS[network.device.type]))
    log_probs, entropies = (torch.zeros(input_ids.shape, device=input_ids.device) for _ in range(2))
    with recompute_if_large(network, sum(len(tree.tokens) for tree in trees)):
        for tree in trees:
            rows, columns, picks = [], [], []
            edges: dict[tuple[int, int], int] = {}
            for row, path in tree.paths.items():
                places = present[row].nonzero().flatten().tolist()
                for depth in scored[row][present[row]].nonzero().flatten().tolist():
                    rows.append(row)
                    columns.append(places[depth])
                    picks.append(edges.setdefault((path[depth - 1], sequences[row][depth]), len(edges)))
            output = _score(model, network, tree, list(edges))
            log_probs[rows, columns] = output.log_probs[0, picks]
            if output.entropy is not None:  # A reference model's head gives none.
                entropies[rows, columns] = output.entropy[0, picks].detach()
    return log_probs, entropies


def recompute_if_large(network: Any, tokens: int) -> AbstractContextManager[Any]:
    """Activation checkpointing costs a third more time, so a CPU does without it while the activations are small."""
    config = network.config.get_text_config()
    size = tokens * config.num_hidden_layers * config.hidden_size * _BYTES_PER_HIDDEN_UNIT
    if torch.is_grad_enabled() and network.device.type == "cpu" and size < _CPU_ACTIVATION_BYTES:
        network.disable_input_require_grads()  # Each switch back would add one more hook to the embeddings.
        return disable_gradient_checkpointing(network)
    return nullcontext()


def _trees(sequences: Sequence[list[int]], most_tokens: int) -> Iterator[_Tree]:
    tree, previous, path = _Tree(), list[int](), list[int]()
    for row in sorted(range(len(sequences)), key=sequences.__getitem__):
        sequence = sequences[row]
        shared = common_prefix_length(previous, sequence)
        if tree.paths and len(tree.tokens) + len(sequence) - shared > max(most_tokens, len(sequence) + shared):
            yield tree
            tree, shared = _Tree(), 0
        path = path[:shared] + list(range(len(tree.tokens), len(tree.tokens) + len(sequence) - shared))
        tree.tokens += sequence[shared:]
        tree.depths += range(shared, len(sequence))
        tree.paths[row], previous = path, sequence
    yield tree


def _score(model: Any, network: Any, tree: _Tree, edges: Sequence[tuple[int, int]]) -> Any:
    """Run the tree, and score each (node, next token) pair."""

    def keep_scored(module: Any, args: Any, output: Any) -> None:
        output.last_hidden_state = output.last_hidden_state[:, [node for node, _ in edges]]

    def row(values: Sequence[int]) -> Any:
        return torch.tensor([values], device=network.device)

    # A lone sequence needs no mask, and attention kernels are faster without one.
    mask = tree.mask(network.dtype).to(network.device) if len(tree.paths) > 1 else None
    with _bare(network).base_model.register_forward_hook(keep_scored):
        return model(
            input_ids=row(tree.tokens),
            position_ids=row(tree.depths),
            attention_mask=mask,
            shift_labels=row([token for _, token in edges]),
            fused_lm_head=True,
        )
