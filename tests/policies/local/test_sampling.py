from collections import Counter
from itertools import product

import pytest
import torch

from rtlgym.policies.local import sampling
from rtlgym.policies.local.kv_cache import can_share_prefixes
from rtlgym.policies.local.loading import load_network
from rtlgym.policies.local.location import Weights
from rtlgym.policies.local.sampling import Request

SHARING = [("llama", {}), ("qwen2", {}), ("qwen3", {}), ("mistral", {"sliding_window": None})]
STOCK = [("gpt2", {}), ("mistral", {"sliding_window": 4})]
REQUESTS = [Request((3, 4, 5, 0, 4), 9), Request((5,), 12), Request((3, 4, 5, 0, 4), 9), Request((4, 4, 3), 2)]


def sample(*arguments):
    return [reply for _, reply in sorted(sampling.sample(*arguments))]


def next_logits(network, tokens):
    with torch.no_grad():
        return network(torch.tensor([tokens])).logits[0, -1]


@pytest.mark.parametrize(("model_type", "changes"), SHARING + STOCK)
def test_greedy_replies_are_those_of_plain_forward_passes(tiny_model, model_type, changes):
    network = load_network(Weights(tiny_model(model_type, **changes)))
    assert can_share_prefixes(network.config) == ((model_type, changes) in SHARING)
    expected = []
    for request in REQUESTS:
        reply = ()
        while len(reply) < request.limit and 1 not in reply:
            reply += (int(next_logits(network, request.prompt + reply).argmax()),)
        expected.append(reply)
    assert sample(network, REQUESTS, 0, {1}) == expected


def test_rows_that_fork_move_and_end_keep_their_own_history(tiny_llama, monkeypatch):
    network = load_network(Weights(tiny_llama))
    draw, seen = sampling._draw, []
    monkeypatch.setattr(sampling, "_draw", lambda logits, rows, t: seen.append(logits[rows]) or draw(logits, rows, t))
    torch.manual_seed(0)
    requests = sorted(REQUESTS * 4, key=lambda request: len(request.prompt))
    replies = sample(network, requests, 1.5, {1})
    assert len({len(reply) for reply in replies}) > 3
    for step, logits in enumerate(seen):
        live = [r.prompt + reply[:step] for r, reply in zip(requests, replies, strict=True) if len(reply) > step]
        torch.testing.assert_close(logits, torch.stack([next_logits(network, tokens) for tokens in live]))


@pytest.mark.parametrize("model_type", ["llama", "gpt2"])
def test_samples_follow_the_model_at_the_temperature_and_ignore_its_own_preferences(tiny_model, model_type):
    network = load_network(Weights(tiny_model(model_type)))
    network.generation_config.update(do_sample=True, top_p=0.3, repetition_penalty=5.0)
    torch.manual_seed(0)
    count, prompt = 4000, (3, 4)
    drawn = Counter(sample(network, [Request(prompt, 2)] * count, 0.7, {1}))
    first = (next_logits(network, prompt) / 0.7).softmax(-1)
    chances = {(1,): first[1]}
    for a, b in product(range(len(first)), repeat=2):
        if a != 1:
            chances[a, b] = first[a] * (next_logits(network, (*prompt, a)) / 0.7).softmax(-1)[b]
    assert set(drawn) <= set(chances)
    assert sum(abs(drawn[reply] / count - chance) for reply, chance in chances.items()) / 2 < 0.06


def test_requests_that_do_not_fit_in_memory_together_give_the_same_replies(tiny_llama, monkeypatch):
    network = load_network(Weights(tiny_llama))
    together = sample(network, REQUESTS, 0, {1})
    monkeypatch.setattr(sampling, "_CPU_CACHE_BYTES", 1)
    assert sample(network, REQUESTS, 0, {1}) == together


def test_a_long_prompt_does_not_pad_many_short_ones(tiny_llama):
    network = load_network(Weights(tiny_llama))
    short, long = Request((3,), 2), Request((4,) * 80, 2)
    assert [len(batch) for batch in sampling._batches(network, [short] * 20 + [long] * 2)] == [20, 2]


@pytest.mark.parametrize("model_type", ["llama", "gpt2"])
def test_top_p_draws_only_from_the_likeliest_tokens_that_hold_that_share(tiny_model, model_type):
    network = load_network(Weights(tiny_model(model_type)))
    chances, tokens = (next_logits(network, (3, 4)) / 0.7).softmax(-1).sort(descending=True)
    nucleus = tokens[chances.cumsum(0) - chances < 0.6].tolist()
    assert 1 < len(nucleus) < len(tokens)
    torch.manual_seed(0)
    assert {token for [token] in sample(network, [Request((3, 4), 1)] * 500, 0.7, {1}, 0.6)} == set(nucleus)


@pytest.mark.parametrize(
    ("model_type", "changes", "calls"),
    [
        *((model_type, changes, 1) for model_type, changes in STOCK),
        ("gemma2", {"sliding_window": 4}, 1),
        ("phi3", {"pad_token_id": 0}, 1),
        ("lfm2", {"layer_types": ["conv", "full_attention"]}, 1),
        ("mamba", {}, 2),
    ],
)
def test_other_models_take_different_prompts_in_one_batch(tiny_model, model_type, changes, calls, monkeypatch):
    network = load_network(Weights(tiny_model(model_type, **changes)))
    requests = [Request(prompt, 8) for prompt in ((3, 4, 5, 0, 4, 3), (5, 4), (4, 3))]
    alone = [sample(network, [request], 0, {1})[0] for request in requests]
    generate, made = network.generate, []
    monkeypatch.setattr(network, "generate", lambda **options: made.append(1) or generate(**options))
    assert (sample(network, requests, 0, {1}), len(made)) == (alone, calls)


def test_memory_that_the_allocator_has_cached_counts_as_free(monkeypatch):
    for name, value in {"mem_get_info": (10, 80), "memory_reserved": 60, "memory_allocated": 20}.items():
        monkeypatch.setattr(torch.cuda, name, lambda gpu, value=value: value)
    assert sampling.free_memory("cuda") == 50
