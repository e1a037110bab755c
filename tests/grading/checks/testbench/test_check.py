import pytest

from rtlgym.formats.native import problem_from
from rtlgym.problem import TESTBENCH

RIGHT = "module dut(input [1:0] a, output [1:0] y); assign y = ~a; endmodule"
HALF = RIGHT.replace("~a", "{1'b1, ~a[0]}")
SILENT = RIGHT.replace("assign y = ~a;", "")


def problem(check, end="$finish;", extra="", **fields):
    testbench = f"""module tb; reg [1:0] a; wire [1:0] y; dut d(a, y); {extra}
        initial begin for (int i = 0; i < 4; i++) begin a = i; #1; {check} end {end} end endmodule"""
    return problem_from({"id": "p", "prompt": "", "testbench": testbench, **fields})


LINES = 'if (y === ~a) $display("pass %0d", i); else $display("  Failed at %0d", i);'
LAST = '$display("PASS"); $finish;'


def test_each_pass_or_fail_line_is_a_check(grader):
    right, half = grader.grade(problem(LINES), RIGHT), grader.grade(problem(LINES), HALF)
    assert (right.status, right.checks_passed, right.checks_total) == ("passed", 4, 4)
    assert (half.status, half.checks_passed, half.checks_total) == ("mismatch", 2, 4)
    assert "Failed at 2" in half.feedback


@pytest.mark.parametrize(
    "check",
    [
        'if (y !== ~a) $error("wrong %0d", y);',
        "if (y !== ~a) $error;",
        'if (y !== ~a) $fatal(1, "wrong");',
        'if (y !== ~a) $fatal("wrong");',
        "assert (y === ~a);",
        'assert (y === ~a) $write(""); else $display("oops");',
        "if (1) assert (y === ~a) else $error; else ;",
    ],
)
def test_errors_and_failed_assertions_are_failed_checks(grader, check):
    assert grader.grade(problem(check, LAST), RIGHT).passed
    assert grader.grade(problem(check, LAST), HALF).status == "mismatch"


def test_a_test_that_stops_at_its_first_failure_keeps_its_whole_total(grader):
    check = 'if (y === ~a) $display("PASS"); else $fatal;'
    verdict = grader.grade(problem(check, reference=RIGHT), HALF)
    assert (verdict.checks_passed, verdict.checks_total) == (2, 4)


def test_the_baseline_is_what_a_constant_passes(grader):
    assert grader.grade(problem(LINES, reference=RIGHT), HALF).baseline == 1


def test_a_testbench_judges_even_where_there_is_a_reference(grader):
    assert grader.grade(problem(LINES, reference=HALF), RIGHT).passed


def test_a_testbench_with_no_check_passes_nothing(grader):
    assert grader.grade(problem('$display("value %0d", y);'), RIGHT).status == "mismatch"


def test_a_pass_pattern_replaces_the_lines(grader):
    counted = problem("n += y !== ~a;", '$display("FAILURES: %0d", n);', "int n;", pass_pattern=r"FAILURES: 0$")
    assert grader.grade(counted, RIGHT).passed
    assert grader.grade(counted, HALF).status == "mismatch"


WAITS = 'wait (y === ~a); $display("PASS");'


@pytest.mark.parametrize(
    ("end", "extra"), [("", ""), ("$finish;", ""), ("$finish;", 'initial begin #99 $display("too slow"); $finish; end')]
)
def test_a_design_that_stalls_the_test_after_a_pass_earns_nothing(grader, end, extra):
    assert grader.grade(problem(WAITS, end, extra), RIGHT).passed
    verdict = grader.grade(problem(WAITS, end, extra), HALF)
    assert (verdict.status, verdict.checks_passed) == ("mismatch", 0)


def test_a_watchdog_that_looks_like_the_tests_own_end_passes_no_stalled_design(grader):
    watched = problem(WAITS, extra="int n; always #1 if (++n > 99) $finish;", reference=RIGHT)
    assert grader.grade(watched, RIGHT.replace("assign", "assign #5")).passed
    verdict = grader.grade(watched, HALF)
    assert (verdict.status, verdict.checks_passed) == ("mismatch", 0)


@pytest.mark.parametrize("fields", [{}, {"pass_pattern": "PASS"}, {"reference": RIGHT}])
def test_a_design_that_ends_the_run_by_a_program_block_earns_nothing(grader, fields):
    summary = problem("n += y !== ~a;", extra='int n; final $display("%s", n ? "FAIL" : "PASS");', **fields)
    assert grader.grade(summary, RIGHT).passed
    verdict = grader.grade(
        summary, HALF.replace("assign", "ender e(); assign") + " program ender; initial #1; endprogram"
    )
    assert (verdict.passed, verdict.checks_passed) == (False, 0)


def test_an_extra_port_cannot_read_the_expected_value_through_a_wildcard(grader):
    testbench = problem(LINES, extra="wire [1:0] want = ~a;").hidden[TESTBENCH].replace("d(a, y)", "d(.*)")
    wild = problem_from({"id": "p", "prompt": "", "testbench": testbench, "reference": RIGHT})
    assert grader.grade(wild, RIGHT).passed
    verdict = grader.grade(wild, RIGHT.replace(" a,", " a, want,").replace("~a", "want"))
    assert (verdict.status, verdict.stage) == ("compile_error", "ports")


def test_waiting_for_ever_under_a_running_clock_meets_the_cap_on_simulated_time(grader):
    verdict = grader.grade(problem(WAITS, extra="reg clk = 0; always #1 clk = ~clk;", reference=RIGHT), SILENT)
    assert verdict.status == "resource_limit"
    assert "reference's time" in verdict.feedback


def test_a_design_that_does_not_fit_is_a_ports_error(grader):
    verdict = grader.grade(problem(LINES), RIGHT.replace("dut", "other"))
    assert (verdict.status, verdict.stage) == ("compile_error", "ports")
    assert "dut" in verdict.feedback


@pytest.mark.parametrize("reference", [None, RIGHT])
def test_a_broken_testbench_is_an_error_and_not_the_answers_fault(grader, reference):
    assert grader.grade(problem("a = = 1;", reference=reference), RIGHT).status == "error"
    assert grader.grade(problem("undeclared = 1;", reference=reference), RIGHT).status == "error"


def test_a_signal_that_the_testbench_looks_for_inside_is_the_designs_to_have(grader):
    peeking = problem('if (d.inner === a) $display("PASS");')
    assert grader.grade(peeking, RIGHT.replace("assign", "wire [1:0] inner = a; assign")).passed
    assert grader.grade(peeking, RIGHT).status == "compile_error"


def test_a_bus_that_both_sides_drive_may_be_an_inout(grader):
    bus = problem(LINES, extra="assign y = a === 'x ? 0 : 2'bzz;")
    assert grader.grade(bus, RIGHT.replace("output", "inout")).passed


@pytest.mark.parametrize("reference", [None, RIGHT])
def test_a_misfit_cannot_dodge_its_reward_where_the_testbench_names_the_instance(grader, reference):
    dumping = problem(LINES, extra="initial $dumpvars(0, d);", reference=reference)
    assert grader.grade(dumping, RIGHT).passed
    assert grader.grade(dumping, RIGHT.replace("dut", "other")).status == "compile_error"


def own(*blocks):
    testbench = f"module tb; reg [1:0] a, want [4]; wire [1:0] y; dut d(a, y); {' '.join(blocks)} endmodule"
    return problem_from({"id": "p", "prompt": "", "testbench": testbench})


STEPS = f"for (int i = 0; i < 4; i++) begin a = i; #1; {WAITS} end"


@pytest.mark.parametrize(
    "blocks",
    [
        (
            f"task run; {STEPS} endtask initial begin run; $finish; end",
            'initial begin #10000; $display("The test took far too long"); $finish; end',
        ),
        (f"initial begin {'want[0] = 3; want[1] = 2; ' * 9} end", f"initial begin {STEPS} $finish; end"),
        (f"initial begin {STEPS} end", "initial begin wait (want[0] === 1); $finish; end"),
    ],
)
def test_the_tests_own_end_is_found_whichever_block_is_longest(grader, blocks):
    assert grader.grade(own(*blocks), RIGHT).passed
    assert grader.grade(own(*blocks), HALF).status == "mismatch"


@pytest.mark.parametrize("file", ["1", "32'h8000_0001", "STDERR"])
def test_a_print_to_the_terminals_descriptor_is_a_check(grader, file):
    printing = problem(LINES.replace("$display(", f"$fdisplay({file}, "), extra="integer STDERR = 32'h8000_0002;")
    assert grader.grade(printing, RIGHT).passed
    assert grader.grade(printing, HALF).checks_passed == 2


def test_a_testbench_that_calls_an_unknown_task_is_an_error(grader):
    verdict = grader.grade(problem(LINES, extra="initial $fsdbDumpvars;"), RIGHT)
    assert (verdict.status, "$fsdbDumpvars" in verdict.feedback) == ("error", True)
