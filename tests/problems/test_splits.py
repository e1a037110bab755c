from dataclasses import replace

import pytest

from rtlgym.formats.problems import read_problems
from rtlgym.problem import DESIGN, Problem
from rtlgym.problems.generate import generate
from rtlgym.problems.splits import design_families, hold_out
from rtlgym.problems.tasks.derive import rebuild


def problems(count, tasks=None):
    return [Problem(f"p{n}", f"task {n % (tasks or count)}") for n in range(count)]


def ids(problems):
    return {problem.id for problem in problems}


def test_a_tenth_is_held_out_up_to_the_limit():
    sizes = [len(hold_out(problems(count), 32, 0)[1]) for count in (1, 9, 10, 100, 1000)]
    assert sizes == [0, 0, 1, 10, 32]


def test_the_split_follows_the_seed_and_not_the_order_of_the_file():
    train, test = hold_out(problems(100), 32, 0)
    assert ids(train) == ids(problems(100)) - ids(test)
    assert ids(hold_out(problems(100)[::-1], 32, 0)[1]) == ids(test)
    assert ids(hold_out(problems(100), 32, 1)[1]) != ids(test)


def test_copies_of_a_task_stay_on_one_side():
    train, test = hold_out(problems(100, tasks=50), 32, 0)
    assert len(test) == 10
    assert not {problem.prompt for problem in train} & {problem.prompt for problem in test}


def labelled(count, families):
    return [replace(problem, family=f"f{n % families}") for n, problem in enumerate(problems(count))]


@pytest.mark.parametrize("seed", range(5))
def test_a_family_stays_on_one_side(seed):
    train, test = hold_out(labelled(100, 30), 32, seed)
    assert len(test) >= 8 and len(train) + len(test) == 100
    assert not {problem.family for problem in train} & {problem.family for problem in test}


def test_where_no_family_is_small_enough_the_smallest_is_held_out(capsys):
    train, test = hold_out(labelled(299, 3), 32, 0)
    assert (len(train), len(test), {problem.family for problem in test}) == (200, 32, {"f2"})
    assert "67 of them are neither trained nor tested on" in capsys.readouterr().err
    assert hold_out(labelled(100, 1), 32, 0) == (labelled(100, 1), [])


def test_designs_that_differ_only_in_names_and_numbers_are_one_family_and_so_is_a_task_that_shows_one():
    def design(name, top, value):
        return {DESIGN: f"module {name}(input [{top}:0] a, output [{top}:0] y); assign y = {value}; endmodule"}

    found = design_families(
        [
            Problem("add4", "1", reference=design("m", 3, "a + 4'd1")),
            Problem("invert", "2", reference=design("m", 3, "~a")),
            Problem("add8", "3", reference=design("n", 7, "a + 8'd5")),
            Problem("square", "4", reference=design("m", 3, "a * a"), context=design("m", 3, "~a")),
        ]
    )
    assert list(map(ids, found)) == [{"add4", "add8"}, {"invert", "square"}]


def test_a_file_of_generated_problems_holds_back_designs_with_all_their_tasks():
    origins = list(generate(60, 0, families=["mux", "counter"]))
    tasks = [rebuild(problem.id + kind) for problem in origins for kind in ("", "+fix-0", "+complete-0")]
    train, test = hold_out(tasks, 32, 0)
    assert len(test) == 18 and {problem.family for problem in train} == {"mux", "counter"}
    assert not {problem.id.partition("+")[0] for problem in train} & ids(test)


@pytest.mark.parametrize(
    ("path", "together", "apart"),
    [
        ("verilog-eval/dataset_spec-to-rtl", ["Prob127_lemmings1", "Prob155_lemmings4"], "Prob082_lfsr32"),
        ("verilog-eval/dataset_spec-to-rtl", ["Prob099_m2014_q6c", "Prob136_m2014_q6"], "Prob116_m2014_q3"),
        ("verilog-eval-v1/VerilogEval_Human.jsonl", ["count10", "count15", "countslow"], "fsm3"),
        ("rtllm", ["adder_8bit", "adder_16bit", "adder_32bit"], "asyn_fifo"),
        (
            "cvdp/cvdp_v1.0.2_agentic_code_generation_no_commercial.jsonl",
            ["cvdp_agentic_lfsr_0001", "cvdp_agentic_lfsr_0005"],
            "cvdp_agentic_rc5_0001",
        ),
    ],
)
def test_the_variants_of_a_benchmark_design_are_one_family(data, path, together, apart):
    [family] = [ids(family) for family in design_families(read_problems(data / path)) if together[0] in ids(family)]
    assert set(together) <= family and apart not in family
