"""A key-value cache whose rows fork and end cheaply, and the models that it suits.

transformers' own cache copies itself whole for each new token, and again when a row is dropped. On a CPU that costs
more than the model does. This one reserves its room once and copies only the rows that move.
"""

from typing import Any

import torch
from transformers import DynamicCache
from transformers.cache_utils import DynamicLayer

_SHARING_MODEL_TYPES = frozenset({"llama", "mistral", "qwen2", "qwen3"})


def can_share_prefixes(config: Any) -> bool:
    """Whether the model takes the order of its tokens from a mask and positions alone.

    Sliding windows, recurrent layers and distance biases do not. Each listed type is tested against the stock path.
    """
    return config.model_type in _SHARING_MODEL_TYPES and all(
        type(layer) is DynamicLayer for layer in DynamicCache(config=config).layers
    )


def cached_numbers_per_token(config: Any) -> int:
    """How many numbers the keys and values of all layers hold for one token."""
    config = config.get_text_config()
    heads = getattr(config, "num_attention_heads", 1)
    size = getattr(config, "head_dim", None) or config.hidden_size // heads
    return 2 * (getattr(config, "num_key_value_heads", None) or heads) * size * config.num_hidden_layers


class KeyValueCache(DynamicLayer):
    """One layer's keys and values for up to `most_rows` sequences, with prompts padded on the left to `width`."""

    def __init__(self, most_rows: int, width: int, most_new_tokens: int) -> None:
        super().__init__()
        self._most_rows, self._most_tokens, self._length = most_rows, width + most_new_tokens, width
        self._store: Any = None

    def load(self, row: int, prompt: DynamicLayer) -> None:
        """Start `row` from the cache of one prompt. Rows are loaded in order."""
        _, heads, length, size = prompt.keys.shape
        if self._store is None:
            self._store = prompt.keys.new_empty(2, self._most_rows, heads, self._most_tokens, size)
            self.is_initialized = True
        start = self._length - length
        self._store[:, row, :, :start] = 0  # Masked, but a NaN left in memory would spread all the same.
        self._store[:, row, :, start : self._length] = torch.cat([prompt.keys, prompt.values])
        self._show(row + 1)

    def rearrange(self, parents: list[int]) -> None:
        """Make row `i` continue what was row `parents[i]`."""
        if moved := [row for row, parent in enumerate(parents) if row != parent]:
            self._store[:, moved, :, : self._length] = self._store[
                :, [parents[row] for row in moved], :, : self._length
            ]
        self._show(len(parents))

    def update(self, keys: Any, values: Any, *args: Any, **kwargs: Any) -> tuple[Any, Any]:
        rows, _, new, _ = keys.shape
        self._store[0, :rows, :, self._length : self._length + new] = keys
        self._store[1, :rows, :, self._length : self._length + new] = values
        self._length += new
        self._show(rows)
        return self.keys, self.values

    def _show(self, rows: int) -> None:
        self.keys, self.values = self._store[:, :rows, :, : self._length]
