"""Replies and examples under the real chat templates that TRL ships."""

from dataclasses import replace
from functools import cache

import pytest
from tiny_models import RIGHT, real_template_tokenizer
from transformers import LlamaConfig

from rtlgym.episode import StopReason, Turn
from rtlgym.errors import InputError
from rtlgym.formats.replies import code_blocks, has_code
from rtlgym.policies.local.chat import ChatTemplate
from rtlgym.policies.policy import Sampling
from rtlgym.policies.token_replies import Drawn, draw_replies

ASK = Turn("user", "Invert.")
REASONED = f"<think>\nA draft.\n</think>\n\n{RIGHT}"
R1_END, FINAL = "<\uff5cend\u2581of\u2581sentence\uff5c>", "<|channel|>final<|message|>"
TARGETS = {
    "deepseek_r1_distill": (f"A draft.\n</think>\n\n{RIGHT}{R1_END}", f"\n</think>\n\n{RIGHT}{R1_END}"),
    "deepseek_r1_distill_v2": (f"{REASONED}{R1_END}", f"{RIGHT}{R1_END}"),
    "qwen3": (f"{REASONED}<|im_end|>", f"<think>\n\n</think>\n\n{RIGHT}<|im_end|>"),
    "qwen3_thinking_2507": (f"A draft.\n</think>\n\n{RIGHT}<|im_end|>", f"\n</think>\n\n{RIGHT}<|im_end|>"),
    "gptoss": (
        f"<|channel|>analysis<|message|>A draft.<|end|><|start|>assistant{FINAL}{RIGHT}<|return|>",
        f"{FINAL}{RIGHT}<|return|>",
    ),
    "smollm2": (f"{REASONED}<|im_end|>", f"{RIGHT}<|im_end|>"),
}
REASONING = [
    *list(TARGETS)[:-1],
    *("qwen3_5_think", "qwen3_5_nothink", "deepseekv3_v5", "glm4_7", "glm4moe", "gemma4", "gemma4_v10"),
    *("nemotron_3_nano", "olmo3_think", "mistral_medium_3_5"),
]


@cache
def chat_of(template):
    return ChatTemplate(real_template_tokenizer(template), LlamaConfig(max_position_embeddings=4096))


def has_answer(text):
    return any(has_code(block.text) for block in code_blocks(text))


@pytest.mark.parametrize("template", TARGETS)
def test_an_example_is_the_generation_prompt_and_exactly_what_should_follow_it(template):
    chat = chat_of(template)
    asked = chat.tokenizer.apply_chat_template([{"role": "user", "content": ASK.text}], add_generation_prompt=True)
    for reply, expected in zip((REASONED, RIGHT), TARGETS[template], strict=True):
        prompt, tokens = chat.example((ASK,), reply)
        assert (list(prompt), chat.decode(tokens)) == (asked["input_ids"], expected)


@pytest.mark.parametrize("template", REASONING)
def test_a_draft_is_no_answer_until_the_thought_closes(template):
    chat = chat_of(template)
    prompt, tokens = chat.example((ASK,), f"<think>Try {RIGHT} Wait.</think>{RIGHT}")
    draft_end = tokens.index(chat.encode(RIGHT)[0]) + 2
    assert not has_answer(chat.reply(prompt, tokens[:draft_end], cut_off=True).text)
    whole = chat.reply(prompt, tokens, cut_off=False).text
    assert "".join(whole.split()) == "".join(f"<think>Try {RIGHT} Wait.</think>{RIGHT}".split())


@pytest.mark.parametrize("template", REASONING)
def test_with_thinking_off_the_answer_comes_first_and_reasoning_is_not_trained(template):
    chat = chat_of(template)
    prompt, tokens = chat.example((replace(ASK, thinking=False),), REASONED)
    assert prompt != chat.prompt_tokens((replace(ASK, thinking=True),))
    assert chat.decode(tokens).startswith(RIGHT)
    assert chat.reply(prompt, tokens, cut_off=False).text == RIGHT


@pytest.mark.parametrize("template", REASONING)
@pytest.mark.parametrize("reply", [REASONED, RIGHT])
def test_a_hint_and_its_continuation_make_an_answer(template, reply):
    chat, ask = chat_of(template), replace(ASK, thinking=True)
    hint = "<think>\nA" if reply == REASONED else "Here:"
    prompt = chat.prompt_tokens((ask, Turn("assistant", hint)))
    whole = sum(chat.example((ask,), reply if reply == REASONED else hint + reply), ())
    assert whole[: len(prompt)] == prompt
    assert has_answer(hint + chat.reply(prompt, whole[len(prompt) :], cut_off=False).text)


@pytest.mark.parametrize("template", REASONING)
def test_the_budget_closes_only_a_thought_that_is_still_open(template):
    chat, ask = chat_of(template), replace(ASK, thinking=True)
    scripts = [chat.example((ask,), f"<think>{words}</think>{'Here. ' * 20}{RIGHT}")[1] for words in ("Hm " * 99, "A")]
    rounds = iter([scripts, [chat.encode(RIGHT), scripts[1][80:]]])

    def draw(requests, sampling):
        for index, (request, tokens) in enumerate(zip(requests, next(rounds), strict=True)):
            kept = tokens[: request.limit]
            yield Drawn(index, kept, kept != tokens, (-1.0,) * len(kept))

    replies = {}
    draw_replies(chat, draw, [(ask,)] * 2, Sampling(300, 1.0, 0, thinking_budget=80), replies.__setitem__)
    assert all(has_answer(reply.text) and reply.stop_reason is StopReason.FINISHED for reply in replies.values())
    forced = replies[0].forced
    assert (forced.start, chat.decode(replies[0].tokens[80 : forced.stop])) == (80, chat.thought_end)
    assert replies[0].logprobs == (-1.0,) * 80 + (0.0,) * len(forced) + (-1.0,)
    assert (replies[1].tokens, len(replies[1].forced)) == (scripts[1], 0)


def test_a_later_turn_keeps_the_switch_for_thinking():
    chat, ask = chat_of("qwen3"), replace(ASK, thinking=False)
    prompt, tokens = chat.example((ask,), RIGHT)
    turns = (replace(ask, tokens=prompt), Turn("assistant", RIGHT, True, tokens), Turn("user", "Again."))
    assert chat.decode(chat.prompt_tokens(turns)).endswith("<think>\n\n</think>\n\n")


def test_a_system_prompt_is_rendered_or_refused_with_the_cause():
    conversation = (Turn("system", "Be brief."), ASK)
    assert "system\nBe brief." in chat_of("qwen3").decode(chat_of("qwen3").example(conversation, RIGHT)[0])
    with pytest.raises(InputError, match="leave --system-prompt out"):
        chat_of("gemma").prompt_tokens(conversation)


@pytest.mark.parametrize("template", REASONING)
def test_an_empty_thought_is_not_written_twice(template):
    chat, ask = chat_of(template), (Turn("user", "Invert."),)
    empty = chat.example(ask, f"<think>\n\n</think>\n\n{RIGHT}")
    assert chat.decode(sum(empty, ())).count(chat.thought_end.strip()) == 1
