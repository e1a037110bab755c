"""The cookbook's real renderers, over tokenizers of single bytes that have each family's special tokens."""

from functools import cache

import pytest
from tinker_cookbook.renderers import get_renderer
from tiny_models import real_template_tokenizer
from tokenizers import Tokenizer, decoders, models, pre_tokenizers
from transformers import PreTrainedTokenizerFast

from rtlgym.episode import StopReason, Turn
from rtlgym.errors import InputError
from rtlgym.policies.reasoning import split_thought
from rtlgym.policies.tinker.rendering import Rendering, choose_renderer, load_renderer

SPECIAL = {
    "llama3": "begin_of_text start_header_id end_header_id eot_id",
    "qwen3_instruct": "im_start im_end",
    "gpt_oss_no_sysprompt": "start end channel message return call",
    "role_colon": "",
}
ASK = (Turn("user", "Invert."),)
ANSWER = "```verilog\nmodule top; endmodule\n```"


@cache
def bytes_tokenizer(family):
    alphabet = sorted(pre_tokenizers.ByteLevel.alphabet())
    backend = Tokenizer(models.BPE({letter: index for index, letter in enumerate(alphabet)}, []))
    backend.pre_tokenizer, backend.decoder = pre_tokenizers.ByteLevel(add_prefix_space=False), decoders.ByteLevel()
    special = [f"<|{name}|>" for name in SPECIAL[family].split()]
    return PreTrainedTokenizerFast(tokenizer_object=backend, eos_token="<eos>", extra_special_tokens=special)


@pytest.fixture
def rendering(tmp_path):
    def make(family, renderer_name=None):
        bytes_tokenizer(family).save_pretrained(tmp_path)
        return Rendering(load_renderer(str(tmp_path), renderer_name or family)[1], 1000)

    return make


@pytest.mark.parametrize(
    ("model", "family", "renderer"),
    [
        ("meta-llama/Llama-3.1-8B-Instruct", "llama3", "llama3"),
        ("meta-llama/Llama-3.2-1B", "llama3", "role_colon"),
        ("meta-llama/Llama-3.2-3B-Instruct", "llama3", "llama3"),
        ("Qwen/Qwen3-8B", "qwen3_instruct", "qwen3"),
        ("Qwen/Qwen3-Coder-30B-A3B-Instruct", "qwen3_instruct", "qwen3_instruct"),
        ("openai/gpt-oss-20b", "gpt_oss_no_sysprompt", "gpt_oss_no_sysprompt"),
        ("someone/tuned", "gpt_oss_no_sysprompt", "gpt_oss_no_sysprompt"),
    ],
)
def test_the_renderer_is_the_cookbooks_choice_or_else_that_of_the_tokenizers_family(model, family, renderer):
    assert choose_renderer(model, bytes_tokenizer(family)) == renderer


def test_a_renderer_that_is_unknown_unfit_or_not_to_be_guessed_is_refused(rendering):
    with pytest.raises(InputError, match="unknown renderer 'qwen'"):
        rendering("llama3", "qwen")
    with pytest.raises(InputError, match="needs tokens"):
        rendering("llama3", "qwen3")
    with pytest.raises(InputError, match="give --renderer-name"):
        choose_renderer("someone/base", bytes_tokenizer("role_colon"))


@pytest.mark.parametrize(("family", "renderer"), [*((family, None) for family in SPECIAL), ("qwen3_instruct", "qwen3")])
def test_what_sft_teaches_is_read_back_as_that_reply_with_its_reasoning(rendering, family, renderer):
    chat = rendering(family, renderer)
    for text in (ANSWER, f"<think>A draft.</think>{ANSWER}"):
        prompt, tokens = chat.example(ASK, text)
        assert prompt == chat.prompt_tokens(ASK)
        assert chat.reply(prompt, tokens, cut_off=False).text == text


@pytest.mark.parametrize(
    ("family", "renderer", "end"),
    [
        ("llama3", None, "assistant<|end_header_id|>\n\n```ver"),
        ("qwen3_instruct", "qwen3", "assistant\n<think>\n\n</think>\n\n```ver"),
        ("gpt_oss_no_sysprompt", None, "assistant<|channel|>final<|message|>```ver"),
    ],
)
def test_a_hint_stands_where_the_answer_begins(rendering, family, renderer, end):
    chat = rendering(family, renderer)
    assert chat.tokenizer.decode(chat.prompt_tokens((*ASK, Turn("assistant", "```ver")))).endswith(end)
    rest = chat.tokenizer.encode("ilog") + chat.renderer.get_stop_sequences()[:1]
    assert chat.reply((), rest, cut_off=False).text == "ilog"


def test_a_draft_in_reasoning_that_was_cut_off_is_not_an_answer(rendering):
    chat = rendering("gpt_oss_no_sysprompt")
    reply = chat.reply((), chat.tokenizer.encode(f"<|channel|>analysis<|message|>{ANSWER}"), cut_off=True)
    assert (reply.text, reply.stop_reason) == (f"<think>{ANSWER}</think>", StopReason.MAX_TOKENS)


@pytest.mark.parametrize("family", SPECIAL)
def test_a_hint_and_the_rest_of_its_reply_are_one_message_in_later_turns(rendering, family):
    chat, repair = rendering(family), Turn("user", "Fix it.")
    hinted = (*ASK, Turn("assistant", ANSWER[:12]), Turn("assistant", ANSWER[12:], trained=True), repair)
    assert chat.prompt_tokens(hinted) == chat.prompt_tokens((*ASK, Turn("assistant", ANSWER), repair))


THINKERS = {
    "qwen3": "qwen3",
    "qwen3_5": "qwen3_5_think",
    "nemotron3": "nemotron_3_nano",
    "deepseekv3_thinking": "deepseekv3",
    "gpt_oss_no_sysprompt": "gptoss",
}
REASONED = f"<think>\nA draft.\n</think>\n\n{ANSWER}"


def thinker(renderer, template=None):
    tokenizer = real_template_tokenizer(template or THINKERS[renderer])
    tokenizer.add_tokens(["<\uff5cbegin\u2581of\u2581sentence\uff5c>"])
    return Rendering(get_renderer(renderer, tokenizer), 1000)


@pytest.mark.parametrize("renderer", THINKERS)
def test_an_example_follows_the_generation_prompt_and_only_a_closed_thought_has_an_answer(renderer):
    chat = thinker(renderer)
    for reply in (ANSWER, REASONED):
        prompt, tokens = chat.example(ASK, reply)
        assert prompt == chat.prompt_tokens(ASK)
        assert split_thought(chat.reply(prompt, tokens, cut_off=False).text) == split_thought(reply)
    thinking = tokens[: tokens.index(chat.encode(".")[0]) + 1]
    assert not split_thought(chat.reply(prompt, thinking + chat.encode(ANSWER), cut_off=True).text)[1]
    closed = thinking + chat.closing_tokens(prompt, thinking)
    assert closed + chat.encode(ANSWER) == tokens[:-1]
    assert chat.closing_tokens(prompt, closed) == ()


@pytest.mark.parametrize("renderer", THINKERS)
def test_with_thinking_off_the_answer_comes_first(renderer):
    chat = thinker(renderer)
    prompt, tokens = chat.example((Turn("user", "Invert.", thinking=False),), REASONED)
    assert chat.decode(tokens[:-1]) == chat.reply(prompt, tokens, cut_off=False).text == ANSWER


def test_a_renderer_that_turns_thinking_off_does_not_drop_reasoning_in_silence():
    chat = thinker("deepseekv3", "deepseekv3")
    with pytest.raises(InputError, match="--no-thinking to leave"):
        chat.example(ASK, REASONED)
    with pytest.raises(InputError, match="--renderer-name"):
        chat.prompt_tokens((Turn("user", "Invert.", thinking=True),))
