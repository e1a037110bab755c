"""CVDP's own rule: every service exits 0."""

import pytest

from rtlgym.grading.settings import GraderSettings


@pytest.fixture
def official(grader):
    return grader.with_settings(GraderSettings(protocol="official"))


def test_only_the_exit_status_counts(official, inc):
    statuses = [official.grade(inc.problem(), inc.reply(body)).status for body in (inc.right, inc.wrong, "assign y;")]
    assert statuses == ["passed", "mismatch", "compile_error"]
    assert official.grade(inc.problem(commands=[f"sh -c '{inc.pytest} || true'"]), inc.reply(inc.wrong)).passed
    assert not official.grade(inc.problem(commands=[inc.pytest, "false"]), inc.reply(inc.right)).passed


def test_our_rules_for_a_design_do_not_apply(grader, official, inc):
    forcing = inc.reply("initial force a = 0; assign y = 1;")
    assert grader.grade(inc.problem(), forcing).status == "rejected"
    assert official.grade(inc.problem(), forcing).passed


def test_each_of_several_targets_gets_its_own_block(official, inc):
    env = inc.env.replace("/code/rtl/inc.sv", "/code/rtl/inc.sv /code/rtl/one.sv")
    problem = inc.problem(files={"src/.env": env}, targets=("rtl/inc.sv", "rtl/one.sv"))
    helper = "```verilog\nmodule one(output [3:0] n); assign n = 1; endmodule\n```\n"
    assert official.grade(problem, helper + inc.reply("wire [3:0] n; one u(n); assign y = a + n;")).passed
