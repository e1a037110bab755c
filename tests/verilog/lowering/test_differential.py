"""Icarus, after our rewrites, beside Verilator, on seeded random SystemVerilog.

Each line of `statements.txt` is the body of a module, and each `<E>` in it becomes a random expression.
"""

import re
from pathlib import Path
from random import Random

import pytest

from rtlgym.formats.native import problem_from
from rtlgym.grading.settings import GraderSettings

STATEMENTS = Path(__file__).with_name("statements.txt").read_text().splitlines()
PORTS = "input logic [7:0] a, b, input logic signed [7:0] s"
LEAVES = ["a", "b", "s", "a[2:0]", "b[7]", "a[b[1:0] +: 2]", "3'd5", "4'sd9", "(-7)", "12", "8'hf0"]
FORMS = [
    *(
        f"(@ {operator} @)"
        for operator in ["+", "-", "*", "&", "|", "^", "~^", "<", ">=", "==", "!=", "===", "&&", "||"]
    ),
    *(f"({operator}@)" for operator in ["-", "~", "!", "&", "|", "^", "~&", "~|"]),
    *("(@ >> b[1:0])", "(@ >>> b[1:0])", "(@ <<< 2)", "(@ ** 2)", "(@ / 4'sd3)", "(@ % 5)", "(@ ? @ : @)"),
    *("(a[0] ? '1 : @)", "{4'(@), 3'(@)}", "{2{3'(@)}}", "5'(@)", "12'(@)", "signed'(@)", "unsigned'(@)"),
    *("$signed(@)", "$unsigned(@)", "$bits(@)", "$countones(@)", "$onehot(@)", "$onehot0(@)", "$isunknown(@)"),
    *("(@ inside {3, [8:40]})", "(@ ==? 8'b????_?1?0)", "(@ !=? 3'b1?0)"),
]


def expression(random, depth=3):
    if not depth or random.random() < 0.1:
        return random.choice(LEAVES)
    return re.sub("@", lambda _: expression(random, depth - 1), random.choice(FORMS))


def bodies(seed, expressions):
    random = Random(seed)
    chosen = STATEMENTS + STATEMENTS[:2] * (expressions // 2)
    return [re.sub("<E>", lambda _: expression(random), statement) for statement in chosen]


def design(bodies):
    """One module with an output for each body."""
    parts = [f"module m{n}({PORTS}, output logic [15:0] y); {body} endmodule\n" for n, body in enumerate(bodies)]
    outputs = ", ".join(f"y{n}" for n in range(len(bodies)))
    instances = "".join(f"m{n} u{n}(a, b, s, y{n});\n" for n in range(len(bodies)))
    return f"{''.join(parts)}module top({PORTS}, output [15:0] {outputs});\n{instances}endmodule\n"


@pytest.mark.slow
def test_both_simulators_give_the_same_values(grader):
    text = design(chosen := bodies(seed=0, expressions=40))
    problem = problem_from({"id": "p", "prompt": "", "reference": text, "top": "top"})
    assert grader.grade(problem, text).simulator == "icarus"
    verdict = grader.with_settings(GraderSettings(simulator="verilator")).grade(problem, text)
    assert verdict.passed, [verdict.feedback, *(chosen[int(n)] for n in re.findall(r"y(\d+) is", verdict.feedback))]
