"""A module's test reaches what random inputs at the default parameters do not."""

import pytest

from rtlgym.audit.module_trials import module_findings
from rtlgym.formats.problems import read_problems
from rtlgym.grading.checks.trace.module import kept
from rtlgym.grading.checks.trace.module.parameter_sets import parameter_sets
from rtlgym.grading.grader import Grader
from rtlgym.problems.export import export

LOCK = """module m(input clk, rst, input [15:0] key, output reg open); reg [2:0] step;
always @(posedge clk) if (rst) {step, open} <= 0; else case (step)
  0: if (key == 16'h1a2b) step <= 1;
  1: if (key == 16'h3c4d) step <= 2; else step <= 0;
  2: if (key == 16'h5e6f) step <= 3; else step <= 0;
  3: if (key == 16'h7081) step <= 4; else step <= 0;
  4: if (key == 16'h1a2b) open <= 1; else step <= 0;
endcase endmodule"""
QUEUE = """module m(input clk, rst, put, take, input [3:0] item, output full, output [3:0] head);
reg [3:0] slot [0:1023]; reg [10:0] back, front; assign full = (back ^ front) == 1024, head = slot[front[9:0]];
always @(posedge clk) if (rst) {back, front} <= 0; else begin
  if (put && !full) begin slot[back[9:0]] <= item; back <= back + 1; end
  if (take && back != front) front <= front + 1;
end endmodule"""
SUM = "module m(input [23:0] a, b, c, output [23:0] y); assign y = (a ^ b) + c == 24'h5a3c71 ? a - b : c; endmodule"
PARTS = """package p; typedef struct { logic [3:0] a; logic b; } pair_t; typedef enum logic {ADD, SUB} op_t; endpackage
module m(input p::pair_t pair, input p::op_t op, output logic [3:0] y [2]);
assign y[0] = op == p::ADD ? pair.a + pair.b : pair.a - pair.b; assign y[1] = pair.a; endmodule"""


@pytest.mark.parametrize(
    ("reference", "right", "wrong"),
    [
        (LOCK, "open <= 1", "open <= 0"),
        pytest.param(QUEUE, "(back ^ front) == 1024", "0", marks=pytest.mark.slow),
        pytest.param(SUM, "a - b", "a + b", marks=pytest.mark.slow),
        pytest.param(PARTS, "y[1] = pair.a", "y[1] = 0", marks=pytest.mark.slow),
    ],
    ids=["a sequence", "a full queue", "a rare sum", "struct, enum and array ports"],
)
def test_a_fault_that_is_hard_to_reach_is_caught(module, statuses, reference, right, wrong):
    assert statuses(module(reference), reference, reference.replace(right, wrong)) == ["passed", "mismatch"]


def test_parameter_sets_keep_to_the_reference_s_own_guards():
    text = """module m #(parameter DEPTH = 1024, FAST = 0, WIDE = 0, HALF = DEPTH / 2) (input [9:0] a, output y);
    reg [3:0] slot [0:DEPTH-1]; parameter IDLE = 0; reg state; always @* state = IDLE;
    initial begin if (DEPTH < 8 || WIDE) $fatal(1, "no"); end
    assign y = FAST ? slot[a] : slot[HALF]; endmodule"""
    sets = parameter_sets(text, "m", "", [{"DEPTH": 24, "HALF": 1}])
    assert sets[:4] == [{}, {"DEPTH": 8}, {"DEPTH": 8, "FAST": 1}, {"DEPTH": 24}]
    assert {name for setting in sets for name in setting} == {"DEPTH", "FAST"}


def test_a_size_of_zero_is_only_a_placeholder():
    text = "module m #(parameter N = 0) (input [N-1:0] a, output y); initial assert (N > 0); assign y = &a; endmodule"
    assert parameter_sets(text, "m", "", [])[0] == {"N": 4}


def test_a_module_whose_outputs_are_never_seen_is_a_finding(module, grader):
    text = "module m(input c, output reg p, q, output r); always @(posedge c) {p, q} <= {q, p}; assign r = c; endmodule"
    problem = module(text)
    assert "never sees p, q" in grader.submit(lambda: module_findings(problem, grader.context)).result()["unobserved"]


def test_the_search_runs_once_and_an_exported_task_needs_neither_it_nor_the_folder(
    module, grader, tmp_path, monkeypatch
):
    problem = module(LOCK)
    assert export([problem], ["write", "fix"], path := tmp_path / "out.jsonl", grader) == 2
    monkeypatch.setattr(kept, "strengthen", None)
    wrong = {"design.sv": LOCK.replace("open <= 1", "open <= 0")}
    with Grader(1, cache=False) as other:
        assert other.grade_files(problem, wrong).status == "mismatch"
        monkeypatch.setattr(kept, "cache_folder", None)
        assert [other.grade_files(task, wrong).status for task in read_problems(path)] == ["mismatch"] * 2
