import json

import pytest

from rtlgym.errors import InputError
from rtlgym.formats.answers import read_answers
from rtlgym.problem import Problem

PROBLEMS = [
    *(Problem(id, "") for id in ("counter", "counter_12", "Prob001_zero", "lib/test_gen")),
    Problem("pair", "", targets=("rtl/a.sv", "rtl/b.sv")),
]


def read(path):
    return [(problem.id, reply) for problem, reply in read_answers(path, PROBLEMS)]


def save(folder, names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(name, encoding="utf-8-sig")
    return folder


@pytest.mark.parametrize(
    "files",
    [
        {"counter.v": "counter", "counter_2.SV": "counter", "counter_12.sv": "counter_12"},
        {"t2/counter.v": "counter", "t10/counter.v": "counter"},
        {"Prob001_zero/Prob001_zero_sample01.sv": "Prob001_zero", "Prob001_zero/samples.mk": None},
        {"counter/0.v": "counter", "counter/testbench.v": None, "counter/verified_counter.v": None},
        {"lib/test_gen.v": "lib/test_gen", "typo.v": None, "__MACOSX/._counter.v": None},
    ],
)
def test_a_file_in_a_folder_answers_the_problem_that_it_is_named_after(tmp_path, files):
    expected = [(id, f"```verilog\n{name}\n```") for name, id in files.items() if id]
    assert read(save(tmp_path, files)) == expected


def test_the_targets_of_one_problem_make_one_answer_and_other_files_are_named(tmp_path, capsys):
    [(_, reply)] = read(save(tmp_path, ["pair/rtl/a.sv", "pair/rtl/b.sv", "pear.v"]))
    assert json.loads(reply) == {"code": [{"rtl/a.sv": "pair/rtl/a.sv"}, {"rtl/b.sv": "pair/rtl/b.sv"}]}
    assert "pear.v" in capsys.readouterr().err


def test_a_folder_with_no_answer_is_refused_with_the_cause(tmp_path):
    with pytest.raises(InputError, match=r"no \.v or \.sv file"):
        read(tmp_path)
    with pytest.raises(InputError, match=r"such as other\.v, is named after"):
        read(save(tmp_path, ["other.v"]))


def test_turtles_nested_lists_name_their_problems_by_the_paths_of_the_tests(tmp_path):
    tests = ["x/dataset_spec-to-rtl/Prob001_zero_test.sv", "x/RTLLM/Control/counter_12/testbench.v"]
    rows = [[{"test_path": test, "reasoning": None, "generation": text} for text in "ab"] for test in tests]
    (tmp_path / "g.json").write_text(json.dumps(rows, indent=1))
    assert read(tmp_path / "g.json") == [(id, text) for id in ("Prob001_zero", "counter_12") for text in "ab"]


def test_a_json_list_is_read_as_its_lines_would_be(tmp_path):
    rows = [{"id": "counter", "completion": "a"}, {"id": "countr", "completion": "b"}]
    (tmp_path / "a.json").write_text(json.dumps(rows))
    with pytest.raises(InputError, match="row 2: no problem has the id 'countr'; did you mean 'counter'"):
        read(tmp_path / "a.json")
