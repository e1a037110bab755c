from dataclasses import replace

import pytest

from rtlgym.errors import InputError
from rtlgym.formats.problems import read_problems
from rtlgym.problem import DESIGN, Problem
from rtlgym.problems.contamination import drop_contaminated, find_hits
from rtlgym.problems.generate import generate
from rtlgym.verilog.names import identifiers, rename

WORDS = (
    "A turnstile unlocks when a coin arrives and locks again once somebody pushes through. It counts the visitors "
    "in a register, which saturates at 200, and sounds an alarm whenever somebody pushes against the locked barrier."
)
CODE = """module turnstile(input clk, rst, coin, push, output reg open, output alarm, output reg [7:0] visitors);
  assign alarm = push && !open;
  always @(posedge clk)
    if (rst) begin open <= 0; visitors <= 0; end
    else if (open && push) begin open <= 0; if (visitors < 200) visitors <= visitors + 1; end
    else if (coin) open <= 1;
endmodule"""
DISGUISED = """// From the archive.
module gate(output logic [7:0] n, output logic free, output bell, input logic p, c, r, k);
always_ff @(posedge k) begin
  if (r) begin free <= 1'b0; n <= 8'd0; end
  else if (free && p) begin free <= 1'b0; if (n < 8'hC8) n <= n + 1'b1; end
  else if (c) free <= 1'b1;
end
assign bell = p & ~free;
endmodule"""
REWORDED = (
    "Build a turnstile. Pushing against the barrier while it is locked sounds an alarm. A coin unlocks it, and "
    "somebody going through locks it again. A register counts visitors, and saturates."
)
OTHER = "module inverter(input [3:0] a, output [3:0] y); assign y = ~a; endmodule"
BENCHMARK = {"bench": [Problem("turnstile", WORDS, reference={DESIGN: CODE}), Problem("blank", "")]}


def hits(problems, benchmarks=BENCHMARK):
    return [(hit.id, hit.benchmark_id, hit.by) for hit in find_hits(problems, benchmarks)]


@pytest.mark.parametrize(
    ("copy", "by"),
    [
        (Problem("p", "Make a gate.", reference={DESIGN: DISGUISED}), "code"),
        (
            Problem("p", "Make a gate.", reference={DESIGN: f"{OTHER}\n{DISGUISED}\n{OTHER.replace('~a', 'a + 3')}"}),
            "code",
        ),
        (Problem("p", "Fix it.", context={"gate.v": DISGUISED.replace("n + 1'b1", "n - 1'b1")}), "code"),
        (Problem("p", f"What's wrong here?\n```\n{DISGUISED}\n```"), "code"),
        (Problem("p", "Make a gate.", reply=f"<think>It's easy.</think><answer>{DISGUISED}</answer>"), "code"),
        (Problem("p", WORDS.upper(), reference={DESIGN: OTHER}), "prompt"),
        (Problem("p", REWORDED), "prompt"),
        (Problem("p", "Follow the specification.", context={"docs/spec.md": REWORDED}), "prompt"),
        (Problem("p", " ".join([*(problem.prompt for problem in generate(9, 0)), WORDS])), "prompt"),
    ],
)
def test_a_disguised_copy_is_found(copy, by):
    assert hits([copy]) == [("p", "turnstile", by)]


def test_other_designs_and_empty_prompts_are_no_copies():
    assert hits([*generate(100, 0), Problem("empty", " ")]) == []


def test_wording_that_a_benchmark_repeats_is_no_evidence():
    topics = ["adder", "divider", "queue", "timer", "decoder", "filter", "stack", "arbiter"]
    benchmark = {"bench": [Problem(topic, f"{WORDS} Write one {topic}.") for topic in topics]}
    rows = [Problem("new", f"{WORDS} Write one multiplier."), Problem("same", f"{WORDS} Write one timer.")]
    assert hits(rows, benchmark) == [("same", "timer", "prompt")]


def test_a_prompt_that_many_problems_share_is_no_evidence():
    benchmark = {"bench": [Problem(str(number), "Fix the bug.") for number in range(5)]}
    assert hits([Problem("p", "Fix the bug.", context={DESIGN: OTHER})], benchmark) == []


def test_each_benchmark_is_reported():
    found = find_hits([Problem("p", WORDS)], BENCHMARK | {"second": BENCHMARK["bench"]})
    assert [(hit.benchmark, hit.similarity) for hit in found] == [("bench", 1), ("second", 1)]


def test_copies_are_dropped_with_a_notice_unless_nothing_would_be_left(capsys):
    clean, copy = list(generate(3, 0)), Problem("copy", REWORDED)
    assert drop_contaminated([copy, *clean], BENCHMARK) == clean
    assert "Leaving out 1 of 4 problems that overlap bench" in capsys.readouterr().err
    assert drop_contaminated([copy], {}) == [copy]
    with pytest.raises(InputError, match="none is left"):
        drop_contaminated([copy], BENCHMARK)


@pytest.mark.parametrize("path", ["verilog-eval/dataset_spec-to-rtl", "rtllm"])
def test_every_renamed_design_of_a_real_benchmark_is_found(data, path):
    def planted(problem):
        text = problem.reference[DESIGN]
        # The lexer takes the digits of 'hff for a name.
        names = {name: f"new_{name[::-1]}" for name in identifiers(text) if name.lower().strip("0123456789abcdefxz_")}
        return replace(problem, prompt="Write it.", reference={DESIGN: rename(text, names)})

    problems = read_problems(data / path)
    assert len(hits(list(map(planted, problems)), {path: problems})) == len(problems)
