import pytest
from hypothesis import given
from hypothesis import strategies as st
from tiny_models import RIGHT, WRONG

from rtlgym.integrations.server.decoded_text import after_prompt, reply_of

PROMPT = (
    f"<s>[INST] Fix this cafe\u0301 , it 's wrong \u2603:\n{WRONG}\nKeep the ports as they are , and say why . [/INST]"
)


@pytest.mark.parametrize(
    "decoded",
    [
        PROMPT,
        f"<s> {PROMPT}",
        PROMPT.replace(" ,", ",").replace(" .", ".").replace("e\u0301", "\u00e9"),
        PROMPT[20:],
        f"\ufffd{PROMPT[45:]}",
    ],
)
def test_the_prompt_is_found_after_a_round_trip_through_a_tokenizer(decoded):
    assert after_prompt(PROMPT, f"{decoded} {RIGHT}") == f" {RIGHT}"


def test_a_prompt_that_lost_a_character_is_found_by_its_ends():
    prompt = f"{PROMPT} \u2603 {PROMPT[::-1]}"
    assert after_prompt(prompt, f"{PROMPT} <unk> {PROMPT[::-1]}{RIGHT}") == RIGHT


def test_a_query_without_the_prompt_is_all_reply():
    assert after_prompt(PROMPT, WRONG) == WRONG


@given(st.text(), st.text())
def test_any_reply_follows_any_prompt(prompt, reply):
    assert after_prompt(prompt, prompt + reply) == reply


@pytest.mark.parametrize("ending", ["", "<|im_end|>\n<|endoftext|>", "</s>", "<\uff5cend\u2581of\u2581sentence\uff5c>"])
def test_end_tokens_are_not_part_of_the_reply(ending):
    assert reply_of("", RIGHT + ending) == RIGHT
