"""Drawing tokens from a model's own distribution at a temperature and top-p, with no top-k or penalty.

Samples that are equal so far share one row of the batch, so a group's prompt is read once, and a row leaves the batch
when it ends. Models that cannot do this use transformers' `generate`.
"""

import inspect
from collections import defaultdict
from collections.abc import Collection, Generator, Iterator, Sequence
from typing import Any

import torch
from transformers import Cache, DynamicCache, GenerationConfig, TopPLogitsWarper

from rtlgym.policies.context_window import Tokens
from rtlgym.policies.local.kv_cache import KeyValueCache, cached_numbers_per_token, can_share_prefixes
from rtlgym.policies.token_replies import Request
from rtlgym.progress import progress

_Replies = Generator[tuple[int, Tokens], None, None]
"""Replies as they end, each with the index of its request."""

_CPU_CACHE_BYTES = 2 << 30


@torch.no_grad()
def sample(
    network: Any, requests: Sequence[Request], temperature: float, stops: Collection[int], top_p: float = 1.0
) -> _Replies:
    """One reply for each request, with its stop token if it wrote one."""
    draw = _sample_shared if can_share_prefixes(network.config) else _sample_stock
    order = sorted(range(len(requests)), key=lambda index: len(requests[index].prompt))
    start = 0
    for batch in _batches(network, [requests[index] for index in order]):
        for index, reply in draw(network, batch, temperature, stops, top_p):
            yield order[start + index], reply
        start += len(batch)


def free_memory(gpu: Any) -> int:
    """With what torch's allocator has cached. After a training step that is most of what the driver calls used."""
    return torch.cuda.mem_get_info(gpu)[0] + torch.cuda.memory_reserved(gpu) - torch.cuda.memory_allocated(gpu)


def _batches(network: Any, requests: Sequence[Request]) -> Iterator[Sequence[Request]]:
    """Runs of requests, which come shortest first, whose keys and values fit in memory together.

    Each new token reads the weights and the padding. So a run also ends before its padding outweighs the weights.
    """
    per_token = cached_numbers_per_token(network.config) * network.dtype.itemsize
    memory = free_memory(network.device) // 2 if network.device.type == "cuda" else _CPU_CACHE_BYTES
    limit = max((request.limit for request in requests), default=0)
    weights = network.get_memory_footprint()
    start = tokens = 0
    for index, request in enumerate(requests):
        rows, width = index - start + 1, len(request.prompt)
        tokens += width
        if rows > 1 and (per_token * rows * (width + limit) > memory or per_token * (rows * width - tokens) > weights):
            yield requests[start:index]
            start, tokens = index, width
    if requests:
        yield requests[start:]


def _sample_shared(
    network: Any, requests: Sequence[Request], temperature: float, stops: Collection[int], top_p: float
) -> _Replies:
    prompts = {prompt: row for row, prompt in enumerate(dict.fromkeys(request.prompt for request in requests))}
    width, limit = max(map(len, prompts)), max(request.limit for request in requests)
    layers = [KeyValueCache(len(requests), width, limit) for _ in range(network.config.num_hidden_layers)]
    logits = torch.cat([_prefill(network, prompt, row, layers) for prompt, row in prompts.items()])
    cache = Cache(layers=layers)
    padding = torch.tensor([width - len(prompt) for prompt in prompts], device=network.device)
    replies: list[list[int]] = [[] for _ in requests]
    row_of = {index: prompts[request.prompt] for index, request in enumerate(requests)}

    for step in progress(range(limit), limit, "Writing replies, tokens"):
        branches: dict[tuple[int, int], list[int]] = defaultdict(list)
        if top_p < 1 and temperature:
            logits = TopPLogitsWarper(top_p)(None, logits.float() / temperature) * temperature
        for (index, row), token in zip(row_of.items(), _draw(logits, [*row_of.values()], temperature), strict=True):
            replies[index].append(token)
            if token not in stops and step + 1 < requests[index].limit:
                branches[row, token].append(index)
            else:
                yield index, tuple(replies[index])
        if not branches:
            break
        assigned = _assign_rows(list(branches))
        row_of = dict(sorted((index, row) for row, branch in enumerate(assigned) for index in branches[branch]))
        parents = [parent for parent, _ in assigned]
        for layer in layers:
            layer.rearrange(parents)
        padding = padding[parents]
        logits = network(
            input_ids=torch.tensor([[token] for _, token in assigned], device=network.device),
            attention_mask=torch.arange(width + step + 1, device=network.device) >= padding[:, None],
            position_ids=(width + step - padding)[:, None],
            cache=cache,
            use_cache=True,
        ).logits[:, -1]


def _prefill(network: Any, prompt: Tokens, row: int, layers: Sequence[KeyValueCache]) -> Any:
    """Read one prompt, with no padding, into `row`. Returns the logits of the reply's first token."""
    cache = DynamicCache(config=network.config)
    tokens = torch.tensor([prompt], device=network.device)
    logits = network(input_ids=tokens, cache=cache, use_cache=True, logits_to_keep=1).logits
    for layer, filled in zip(layers, cache.layers, strict=True):
        layer.load(row, filled)
    return logits[:, -1]


def _draw(logits: Any, rows: list[int], temperature: float) -> list[int]:
    """One independent token for each entry of `rows`, from that row of `logits`."""
    if temperature == 0:
        return logits.argmax(-1)[rows].tolist()
    # Inverting the cumulative distribution takes one random number; `multinomial` takes one per vocabulary entry.
    totals = (logits.float() / temperature).softmax(-1).cumsum(-1)[rows]
    points = (1 - torch.rand(len(rows), 1, device=logits.device)) * totals[:, -1:]
    return torch.searchsorted(totals, points).flatten().tolist()


def _assign_rows(branches: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """Order (row, token) pairs so that as many as possible stay in their row, and need no copying."""
    staying = {branch[0]: branch for branch in branches if branch[0] < len(branches)}
    moving = (branch for branch in branches if staying.get(branch[0]) != branch)
    return [staying.get(row) or next(moving) for row in range(len(branches))]


def _sample_stock(
    network: Any, requests: Sequence[Request], temperature: float, stops: Collection[int], top_p: float
) -> _Replies:
    """One `generate` call for each limit, and also for each length of prompt if the model cannot take padding."""
    pads = {"attention_mask", "position_ids"} <= inspect.signature(network.forward).parameters.keys()
    groups: dict[tuple[int, int], list[int]] = defaultdict(list)
    for index, request in enumerate(requests):
        groups[request.limit, 0 if pads else len(request.prompt)].append(index)
    style = {"do_sample": True, "temperature": temperature, "top_k": 0, "top_p": top_p} if temperature else {}
    # `generate` fills what we leave unset from the model's own preferences, such as a repetition penalty.
    preferences, network.generation_config = network.generation_config, GenerationConfig()
    try:
        for (limit, _), group in progress(groups.items(), len(groups), "Writing replies, batches"):
            prompts = [requests[index].prompt for index in group]
            width = max(map(len, prompts))
            padded = [prompt[:1] * (width - len(prompt)) + prompt for prompt in prompts]
            mask = [[0] * (width - len(prompt)) + [1] * len(prompt) for prompt in prompts]
            written = network.generate(
                input_ids=torch.tensor(padded, device=network.device),
                attention_mask=torch.tensor(mask, device=network.device),
                max_new_tokens=limit,
                eos_token_id=sorted(stops),
                pad_token_id=min(stops),
                use_cache=True,
                **style,
            )
            for index, tokens in zip(group, written[:, width:].tolist(), strict=True):
                end = next((at for at, token in enumerate(tokens, 1) if token in stops), len(tokens))
                yield index, tuple(tokens[:end])
    finally:
        network.generation_config = preferences
