import json

import pytest
from chat_server import completion

HEADER = "module pick(input s, input a, input b, output reg y);"
SPEC = f"y is a or b, by s.\n{HEADER}"
TESTBENCH = """module tb; reg s, a = 0, b = 1; wire y; pick dut(.*);
initial begin #1 s = 1;
#1 if (y === b) $display("PASS"); else $display("FAIL: s = 1 picks b"); $finish; end endmodule"""


def design(body):
    return f"// As asked.\n{HEADER}\n  always @* {body};\nendmodule\n"


RIGHT, SWAPPED = design("y = s ? b : a"), design("y = s ? a : b")


@pytest.fixture
def ask(cli, chat_server):
    def run(first, *flags, repaired=RIGHT, spec=SPEC):
        replies = iter(first)
        chat_server.answer = lambda said: completion(
            f"Here:\n```verilog\n{repaired if 'Fix it' in said else next(replies)}```"
        )
        return cli("ask", spec, "--model", "m", "--base-url", chat_server.url, "--samples", len(first), *flags)

    return run


def test_the_majority_is_written_and_the_disagreement_and_what_was_not_checked_are_said(ask, tmp_path):
    (tmp_path / "spec.md").write_text(SPEC, encoding="utf-8-sig")
    result = ask([SWAPPED, RIGHT + TESTBENCH, RIGHT], "--no-lint", "-o", tmp_path / "a.sv", spec=tmp_path / "spec.md")
    assert (result.returncode, result.stdout) == (0, "")
    assert "y = s ? b : a" in (written := (tmp_path / "a.sv").read_text()) and "module tb" not in written
    assert "2 of 3 samples agree" in result.stderr and "Not checked: that it meets the spec" in result.stderr
    assert result.stderr.splitlines()[-2].split() == ["a", "b", "s", "y"] and " or " in result.stderr.splitlines()[-1]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("broken", "told"),
    [
        (design("y = missing"), "missing"),
        (design("if (s) y = b"), "latch"),
        (RIGHT.replace("input a", "input [1:0] a"), "ports"),
    ],
)
def test_errors_are_repaired_from_the_tools_messages(ask, chat_server, broken, told):
    result = ask([broken])
    assert (result.returncode, result.stdout) == (0, RIGHT)
    assert told in chat_server.requests[-1]["messages"][-1]["content"] and "after 1 repair" in result.stderr


def test_the_users_testbench_drives_repairs_and_the_exit_status(ask, chat_server, tmp_path):
    (tmp_path / "tb.sv").write_text(TESTBENCH)
    flags = ("--no-lint", "--testbench", tmp_path / "tb.sv", "--json")
    mended = json.loads(ask([SWAPPED], *flags).stdout)
    assert (mended["design"], mended["passed"], mended["repairs"]) == (RIGHT, True, 1)
    assert "s = 1 picks b" in chat_server.requests[-1]["messages"][-1]["content"]
    stubborn = ask([SWAPPED], *flags, repaired=SWAPPED)
    assert stubborn.returncode == 1 and "FAILS your testbench" in stubborn.stderr


def test_nothing_is_written_if_no_sample_compiles(ask, tmp_path):
    result = ask(["module"], "--no-lint", "-o", tmp_path / "a.sv", repaired="module")
    assert result.returncode == 1 and not (tmp_path / "a.sv").exists()


@pytest.mark.parametrize(("spec", "cause"), [("missing.md", "missing.md: No such file"), (" ", "is empty")])
def test_a_bad_specification_is_refused_before_the_model_is_asked(ask, chat_server, spec, cause):
    result = ask([RIGHT], spec=spec)
    assert result.returncode == 2 and cause in result.stderr and not chat_server.requests
