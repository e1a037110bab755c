from hypothesis import given
from hypothesis import strategies as st

from rtlgym.formats.replies import code_blocks, has_code
from rtlgym.policies.reasoning import join_thought, opened_elsewhere, split_thought, with_opening

DESIGN = "```verilog\nmodule top; endmodule\n```"
WORDS = st.lists(st.sampled_from(["Hm", " ", "\n", "<answer>", "`", f"\n{DESIGN}\n", "<", ">"])).map("".join)


@given(WORDS, WORDS)
def test_a_thought_and_its_answer_come_apart_as_they_were_joined(thought, answer):
    assert split_thought(join_thought(thought, answer)) == (thought.strip(), answer.lstrip() or None)


@given(WORDS)
def test_no_draft_is_an_answer_after_a_prompt_that_opens_the_thought(draft):
    assert not any(has_code(block.text) for block in code_blocks(with_opening("assistant\n<think>\n", draft)))


def test_a_tag_in_a_comment_or_in_backticks_closes_no_thought():
    assert opened_elsewhere(f"Hm.\n</think>{DESIGN}")
    assert not opened_elsewhere("module top; // </think>\nendmodule")
    assert not opened_elsewhere(f"No `</think>` here. {DESIGN}")
