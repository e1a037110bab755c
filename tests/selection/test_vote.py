import json

import pytest

from rtlgym.problem import Problem
from rtlgym.selection.disagreement import disagreement, table
from rtlgym.selection.interface import prompted_ports, prompted_top
from rtlgym.selection.vote import select

HEADER = "module add(input [3:0] a, input [3:0] b, output [3:0] y);"
PROMPT = f"Add two numbers.\n\n{HEADER}"


def adder(value, header=HEADER):
    return f"```verilog\n{header} assign y = {value}; endmodule\n```"


def counter(value="q + 1", start=""):
    return f"""module count(input clk, input rst, input en, output reg [3:0] q{start});
    always @(posedge clk) if (rst) q <= 0; else if (en) q <= {value}; endmodule"""


@pytest.fixture
def choose(grader):
    return lambda replies, prompt=PROMPT: grader.submit(
        lambda: select(Problem("p", prompt), replies, grader.context)
    ).result()


RIGHT = [adder("a + b"), adder("b + a")]
LOOP = f"{HEADER} reg r = 0; always @(a) while (1) r = !r; assign y = a; endmodule"


@pytest.mark.parametrize(
    "others",
    [
        [adder("a - b"), adder("a | b")],
        [adder("'x")] * 3,
        [adder("'z")] * 3,
        [f"{HEADER} endmodule"] * 3,
        [adder("a[0] ? 'x : b[0] ? 'x : 0")] * 3,
        [adder("a +")] * 3 + ["I cannot.", ""],
        [adder("missing")] * 3,
        [adder("a - b", HEADER.replace("[3:0] y", "[4:0] y"))] * 3,
        [adder("a - b", HEADER.replace("add", "sub"))] * 3,
        [adder("a - b", HEADER.replace("(", "(input carry, "))] * 3,
        pytest.param([LOOP] * 3, marks=pytest.mark.slow),
    ],
    ids=[
        "scattered",
        "x",
        "z",
        "undriven",
        "mostly x",
        "syntax",
        "undeclared",
        "width",
        "name",
        "extra input",
        "hangs",
    ],
)
def test_two_answers_that_behave_alike_beat_others_that_are(choose, others):
    selection = choose([*others, *RIGHT])
    assert (selection.sample, selection.agreeing) == (len(others), 2)


def test_with_no_usable_answer_the_first_is_kept_and_none_agree(choose):
    selection = choose(["No.", adder("a +")])
    assert (selection.sample, selection.agreeing) == (0, 0)


def test_names_and_port_order_are_free_where_the_prompt_gives_none(choose):
    other = "module sum(output [3:0] y, input [3:0] b, input [3:0] a);"
    selection = choose([adder("a - b"), adder("a + b", other), adder("a + b")], "Add a and b.")
    assert (selection.sample, selection.agreeing) == (1, 2)


def test_a_starting_value_splits_no_group_and_a_disagreement_is_short(choose, grader):
    selection = choose([counter("q == 2 ? 0 : q + 1"), counter(start=" = 9"), counter()], "A counter.")
    assert (selection.sample, selection.agreeing) == (1, 2)
    steps = grader.submit(lambda: disagreement(*selection.groups, grader.context)).result()
    assert len(steps) <= 10 and steps[0].inputs["rst"] == "1"
    assert table(steps).endswith("4'b0011 or 4'b0000")


def test_answers_for_which_no_inputs_can_be_made_are_grouped_by_their_text(choose):
    pad = "module pad(inout p, input d); assign p = {}; endmodule"
    selection = choose([pad.format("!d"), pad.format("d"), pad.format("d /* the same */")], "A pad.")
    assert (selection.sample, selection.agreeing) == (1, 2)


@pytest.mark.parametrize(
    "prompt",
    [
        "Write the Verilog module gate(input [1:0] a, output y).\nIt is a gate (of some kind).",
        "Given module part(input x);, write this.\n\nmodule gate (\n input [1:0] a, // two (2); bits\n output y\n);",
        "Implement a module named gate with these ports.\n\n - input  a (2 bits)\n - output y (1 bit)\n",
        "Create a Verilog module named `gate` with these ports:\n- a: input, 2 bits\n- y: output, 1 bit\n",
    ],
)
def test_the_name_and_ports_are_read_from_a_header_or_a_list(prompt):
    assert prompted_top(prompt, ["other", "other", "gate"]) == "gate"
    assert list(map(str, prompted_ports(prompt, "gate"))) == ["input [1:0] a", "output y"]


def test_the_widths_of_a_module_that_is_quoted_for_repair_are_not_demanded(choose):
    buggy = adder("a + b", HEADER.replace("[3:0] y", "y"))
    assert choose([buggy, *RIGHT], f"Fix this:\n{buggy}").sample == 1


def test_the_command_ignores_the_reference_and_prints_a_line_for_each_problem(cli, tmp_path):
    problems = [
        {"id": "p", "prompt": PROMPT, "reference": f"{HEADER} assign y = a - b; endmodule"},
        {"id": "q", "prompt": "?"},
    ]
    answers = [("p", adder("a - b")), ("q", "No."), ("p", RIGHT[0]), ("p", RIGHT[1])]
    (tmp_path / "p.jsonl").write_text("\n".join(map(json.dumps, problems)))
    (tmp_path / "a.jsonl").write_text("\n".join(json.dumps({"id": id, "completion": text}) for id, text in answers))
    result = cli("select", tmp_path / "p.jsonl", tmp_path / "a.jsonl", "--json")
    assert list(map(json.loads, result.stdout.splitlines())) == [
        {"id": "p", "completion": RIGHT[0], "sample": 1, "agreeing": 2, "samples": 3},
        {"id": "q", "completion": "No.", "sample": 0, "agreeing": 0, "samples": 1},
    ]
