import json

import pytest

from rtlgym.evaluation.failures import cause_of
from rtlgym.evaluation.samples import episode_of_answer
from rtlgym.formats.native import problem_from

REFERENCE = """module top(input clk, input reset, input [3:0] a, input [3:0] b, output [3:0] y);
  reg [3:0] sum, late;
  always @(posedge clk) if (reset) sum <= 0; else sum <= a + b;
  always @(posedge clk) if (reset) late <= 0; else late <= sum;
  assign y = sum;
endmodule"""
PROBLEM = problem_from({"id": "adder", "prompt": "Add.", "reference": REFERENCE})

FAULTS = [
    (None, "a + b", "b + a"),
    ("no code", REFERENCE, "I would use an adder."),
    ("syntax error", "y = sum;", "y = sum"),
    ("syntax error", "if (reset) sum <= 0;", "if (reset) begin sum <= 0;"),
    ("undeclared name", "a + b", "a + c"),
    ("undeclared name", "late <= sum", "later <= sum"),
    ("declared twice", "sum, late;", "sum, late; reg [3:0] sum;"),
    ("wrong kind of assignment", "assign y = sum", "always @* y = sum"),
    ("wrong kind of assignment", "assign y = sum", "assign sum = 1; assign y = sum"),
    ("unknown module", "assign y = sum", "buffer inner(sum, y)"),
    ("wrong ports", "module top", "module adder"),
    ("wrong ports", "output [3:0] y", "output [4:0] y"),
    ("rejected", "assign y = sum", 'initial $system("ls"); assign y = sum'),
    ("reset behaviour", "sum <= 0", "sum <= 1"),
    ("reset behaviour", "posedge clk) if (reset) sum", "posedge clk or posedge reset) if (reset) sum"),
    ("a cycle late", "y = sum", "y = late"),
    ("a cycle early", "y = sum", "y = a + b"),
    ("x on an output", "assign y = sum;", ""),
    ("wrong logic", "a + b", "a - b"),
    ("resource limit", "assign y = sum", "initial forever late = late + 1; assign y = sum"),
]


@pytest.mark.parametrize(("cause", "old", "new"), FAULTS)
def test_an_injected_fault_is_named(grader, cause, old, new):
    reply = REFERENCE.replace(old, new)
    row = json.loads(json.dumps(episode_of_answer(PROBLEM, reply, grader.grade(PROBLEM, reply)).to_dict()))
    assert cause_of(row) == cause, row["feedback"]


def test_failures_are_grouped_with_examples(cli, inverters, tmp_path):
    rows = [{"id": f"p{n}", "completion": "module top(" if n else "\x1b[2JNo."} for n in range(4)]
    (tmp_path / "answers.jsonl").write_text("\n".join(map(json.dumps, rows)))
    cli("eval", inverters, "--answers", tmp_path / "answers.jsonl", "-o", tmp_path / "out")
    groups = [json.loads(line) for line in cli("failures", tmp_path / "out", "--json").stdout.splitlines()]
    assert [(g["cause"], g["count"], len(g["examples"])) for g in groups] == [("syntax error", 3, 2), ("no code", 1, 1)]
    assert cli("failures", tmp_path).returncode == 2
