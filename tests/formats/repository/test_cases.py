"""Whole repositories, from reading to the verdict."""

import pytest

from rtlgym.audit.usability import audit_problems

SLOW = pytest.mark.slow


@pytest.fixture
def problems(read, case):
    return lambda name: read(case(name), "rtl")


@pytest.mark.parametrize(
    ("name", "top", "answer"),
    [
        ("deep_fifo_full", "bigq", "wrong.v"),
        ("default_params_only", "spin", "wrong.v"),
        ("register_engine", "stirrer", "wrong.v"),
        ("filelist_ignored", "wrap", "right.v"),
        ("idle_data", "hop", "right.v"),
        pytest.param("sv_audit", "in_window", "right.sv", marks=SLOW),
    ],
)
def test_right_answers_pass_and_wrong_ones_fail(problems, case, grader, name, top, answer):
    verdict = grader.grade(problems(name)[top], case(name)[answer])
    assert verdict.status == ("passed" if answer.startswith("right") else "mismatch")


@pytest.mark.parametrize(
    ("name", "top"),
    [
        ("array_and_interface_ports", "lane_sum"),
        pytest.param("array_and_interface_ports", "bump", marks=SLOW),
        ("ifdef_macro_guess", "adder"),
        ("licence_drops_spec", "rise_pulse"),
        ("opcode_never_hit", "coproc"),
        ("v2001_keyword", "flip"),
    ],
)
def test_these_modules_are_usable(problems, grader, name, top):
    (audit,) = audit_problems([problems(name)[top]], grader, mutants=0)
    assert audit.findings == []


def test_both_of_a_module_s_own_tests_are_taken(problems):
    tests = problems("own_tests_ignored")["hash8"].module_test.own_tests
    assert [test.name for test in tests] == ["tb_hash8.v", "test_hash8.py"]


def test_a_specification_outlives_its_licence_and_without_one_a_module_is_not_usable(read, problems, case, grader):
    assert "clears both pulse and the remembered level.\n\nUse" in problems("licence_drops_spec")["rise_pulse"].prompt
    text = case("licence_drops_spec")["rtl/rise_pulse.v"].partition("//\n")[2]
    (audit,) = audit_problems(list(read({"bare/rise_pulse.v": text}, "bare").values()), grader, mutants=0)
    assert list(audit.causes) == ["no-specification"]
