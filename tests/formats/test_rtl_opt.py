import pytest

from rtlgym.errors import InputError
from rtlgym.formats import rtl_opt
from rtlgym.formats.problems import read_problems

DOUBLE = "module {}(input [3:0] a, output [4:0] y); assign y = {}; endmodule\n"


def write(folder, expert="double_ref"):
    for name, text in {
        "double": DOUBLE.format("double", "a + a"),
        "double_ref": DOUBLE.format(expert, "a << 1"),
    }.items():
        (folder / "benchmark" / name).mkdir(parents=True)
        (folder / "benchmark" / name / f"{name}.v").write_text(text)


def test_the_model_sees_the_design_and_is_compared_with_the_experts_version(tmp_path, grader):
    write(tmp_path)
    [problem] = read_problems(tmp_path)
    assert problem.context == {"double.v": DOUBLE.format("double", "a + a")}
    assert problem.reference == {"double.v": DOUBLE.format("double", "a << 1")}
    assert grader.grade(problem, DOUBLE.format("double", "{a, 1'b0}")).passed
    assert grader.grade(problem, DOUBLE.format("double", "a")).status == "mismatch"


def test_a_file_without_its_module_is_named(tmp_path):
    write(tmp_path, expert="other")
    with pytest.raises(InputError, match=r"double_ref\.v: .* module double_ref"):
        read_problems(tmp_path)


def test_one_such_pair_in_a_tree_of_other_folders_is_not_the_benchmark(tmp_path):
    write(tmp_path)
    (tmp_path / "benchmark" / "uart").mkdir()
    assert not rtl_opt.designs(tmp_path)
