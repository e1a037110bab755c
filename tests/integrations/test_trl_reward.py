import pickle
import subprocess
import sys

import pytest

import rtlgym
from rtlgym.errors import InputError

INV = "module inv(input a, output y); assign y = ~a; endmodule"
TOP = "module top(input a, output y); inv i(a, y); endmodule"


def test_every_native_column_may_be_one_value_or_a_list():
    columns = {"id": 1, "prompt": "p", "reference": TOP, "top": "top", "context": {"inv.sv": INV, "other.sv": None}}
    columns |= {"testbench": None, "pass_pattern": float("nan"), "family": "f", "difficulty": 2, "reply": None}
    completions = [TOP, TOP.replace("inv i", "buf i").replace("(a, y)", "(y, a)")]
    assert rtlgym.verilog_reward_func(completions, **columns) == [1, 0]
    assert rtlgym.verilog_reward_func(completions, **{name: [cell] * 2 for name, cell in columns.items()}) == [1, 0]


def test_a_rows_compare_column_frees_data_while_valid_is_low():
    reference = "module m(input a, b, output y_valid, y_data); assign y_valid = a, y_data = b; endmodule"
    reward, answer = rtlgym.reward_func("binary"), reference.replace("= b", "= a & b")
    assert reward([answer] * 2, reference=reference, compare=["protocol", None]) == [1, 0]


def test_the_prompts_that_trl_passes_choose_among_several_tops():
    both = INV + "\n" + INV.replace("inv", "same").replace("~", "")
    prompts = [[{"role": "user", "content": f"Write:\n{name}"}] for name in ("inv", "same", "something")]
    assert rtlgym.verilog_reward_func([INV] * 3, prompts=prompts, reference=both) == [1, 0, None]


@pytest.mark.parametrize("reference", [[[INV]], [{"a": [INV]}]])
def test_a_column_that_is_not_text_is_named(reference):
    with pytest.raises(InputError, match="`reference`"):
        rtlgym.verilog_reward_func([INV], reference=reference)


@pytest.mark.parametrize(("column", "notices"), [("solution", 1), ("reference", 0)])
def test_rows_without_a_test_get_one_notice(column, notices):
    code = f"import rtlgym\nfor _ in range(2): rtlgym.verilog_reward_func([{INV!r}], {column}={INV!r})"
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert result.stderr.count("no `reference` or `testbench`") == notices


def fenced(design):
    return f"```verilog\n{design}\n```"


def test_reward_func_takes_a_name_coefficients_and_the_graders_settings():
    replies = [fenced(INV), fenced(INV.replace("~", "")), "No."]
    assert rtlgym.reward_func("staged")(replies, reference=INV) == [1.4, 0.4, 0]
    assert rtlgym.reward_func("staged", test_coef=2)(completions=replies, prompts=["p"] * 3, reference=INV)[0] == 2.4
    assert rtlgym.reward_func("binary", strict=True).scoring.grader.settings.strict


def test_it_has_a_name_for_trls_log_and_survives_pickling():
    function = rtlgym.reward_func("pass-rate")
    function([INV], reference=INV)
    copy = pickle.loads(pickle.dumps(function))
    assert (copy.__name__, copy([INV], reference=INV)) == ("rtlgym_pass_rate", [1])


@pytest.mark.parametrize(
    ("name", "settings"), [("stagd", {}), ("staged", {"tset_coef": 1}), ("staged", {"simulator": "x"})]
)
def test_a_wrong_name_or_setting_is_refused_at_once(name, settings):
    with pytest.raises(InputError, match="choose from"):
        rtlgym.reward_func(name, **settings)


@pytest.mark.parametrize(
    "prompt",
    ["<|Assistant|><think>\n", [{"role": "user", "content": "Go."}, {"role": "assistant", "content": "<think>"}]],
)
def test_a_draft_inside_a_thought_that_the_prompt_opened_is_no_answer(prompt):
    replies = [f"Perhaps\n{fenced(INV)}\nbut", f"Yes.\n</think>\n{fenced(INV)}"]
    assert rtlgym.verilog_reward_func(replies, prompts=[prompt] * 2, prompt="Go.", reference=INV) == [0, 1]


def test_one_completions_stray_tag_costs_its_neighbours_nothing():
    prompts = [[{"role": "user", "content": "Go."}]] * 2
    assert rtlgym.verilog_reward_func([fenced(INV), f"</think>\n{fenced(INV)}"], prompts=prompts, reference=INV) == [
        1,
        1,
    ]


def test_a_chat_prompt_makes_the_same_problem_as_its_text(monkeypatch):
    monkeypatch.setattr("rtlgym.integrations.trl_reward.listeners", [(heard := []).append])
    text = 'Write "inv".\nIt inverts.'
    system = {"role": "system", "content": "Use parameters."}
    chats = [[system, {"role": "user", "content": content}] for content in (text, [{"type": "text", "text": text}])]
    rtlgym.verilog_reward_func([INV] * 3, prompts=[text, *chats], reference=INV)
    assert [problem.prompt for problem in heard[0].problems] == [text] * 3


@pytest.mark.parametrize(
    ("name", "family", "warnings"),
    [("pass-rate", "sequence_detector", 1), ("pass-rate", "lane_swap", 0), ("staged", "sequence_detector", 0)],
)
def test_pass_rate_warns_once_where_a_constant_earns_most_of_it(name, family, warnings):
    code = (
        f"import rtlgym; [design] = rtlgym.load_problems('generated:{family}', count=1)[0].reference.values()\n"
        f"for _ in range(2): rtlgym.reward_func({name!r})([design], reference=design)"
    )
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert result.stderr.count("constant") == warnings
