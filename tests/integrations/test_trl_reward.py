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
