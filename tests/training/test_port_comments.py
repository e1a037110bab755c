"""References with a comment above each port."""

from dataclasses import replace

import pytest

from rtlgym import load_problems
from rtlgym.training import plan
from rtlgym.training.port_comments import commented, with_port_comments
from rtlgym.training.settings import RlSettings, SftSettings

HELPER = "module helper(input p, output q); assign q = p; endmodule\n"


def test_each_port_of_the_top_gets_its_name_and_width():
    header = "module top #(parameter N = 7) (\n  input en, // é\n  input [2*N-1:0] a, b,\n  output [0:3] y\n);"
    assert commented(f"{HELPER}{header} endmodule", "top") == (
        f"{HELPER}module top #(parameter N = 7) (\n"
        "  // en: 1 bit\n  input en, // é\n"
        "  // a: 14 bits\n  input [2*N-1:0] a, // b: 14 bits\n  b,\n"
        "  // y: 4 bits\n  output [0:3] y\n); endmodule"
    )


@pytest.mark.parametrize(
    "text",
    [
        "module top(input pkg::word_t a); endmodule",
        "module top(a); input [3:0] a; endmodule",
        "module top; endmodule",
        "`define WIDTH 4",
        HELPER,
    ],
)
def test_ports_that_the_header_does_not_settle_get_none(text):
    assert commented(text, "top") == text


def test_a_teachers_reply_is_left_alone(grader):
    [problem] = load_problems("written", count=1)
    taught = replace(problem, reply="<think>One.</think> The design")
    assert with_port_comments(taught, grader.context) == taught


def test_only_the_reply_changes_and_it_still_passes(grader):
    for problem in load_problems("written", count=4):
        changed = with_port_comments(problem, grader.context)
        verdict = grader.grade(problem, changed.reply)
        assert verdict.passed
        assert verdict.well_formed
        assert replace(changed, reply=None) == problem


def test_sft_and_replay_imitate_the_comments_and_nothing_else_has_them(grader):
    def planned(kind, **settings):
        settings = kind(problems="composed", count=2, test_size=1, port_comments=True, **settings)
        return plan.split_problems(plan.read_problems(settings), settings, grader, plan.read_replay(settings))

    sft, rl = planned(SftSettings), planned(RlSettings, replay=("written",))
    assert [" bit" in problem.reply for problem in (*sft.train, *rl.replay.problems)] == [True] * 4
    assert [problem.reply for problem in (*sft.test, *rl.train)] == [None] * 3
