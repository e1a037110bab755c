import pytest
from hypothesis import given
from hypothesis import strategies as st

from rtlgym.grading.checks.testbench.lines import new_errors, tally


@pytest.mark.parametrize(
    ("lines", "passed", "failed"),
    [
        ("PASS|PASS|FAIL: vector 2", 2, 1),
        ("Failures: 0|PASS", 1, 0),
        ("Failures: 3|PASS", 1, 3),
        ("Passed: 0|Errors: 200", 0, 200),
        ("Passed: 200|Errors: 0", 200, 0),
        ("PASSED: 9, FAILED: 1, TOTAL: 10", 9, 1),
        ("PASS: 12|FAIL: 0", 12, 0),
        ("pass_count = 7|fail_count = 0", 7, 0),
        ("Passed 7 of 10 tests", 7, 3),
        ("PASS 1|FAIL 0|PASS 2", 2, 1),
        ("Passed: 1|Failed: 0|Passed: 2", 2, 1),
        ("FAIL: 0", 0, 1),
        ("FAILED: 0 is not 1", 0, 1),
        ("PASS 0|PASS 1|PASS 2|Failed tests: 0", 3, 0),
    ],
)
def test_counts_are_told_from_checks(lines, passed, failed):
    counted = tally(lines.split("|"), None)
    assert (counted.passed, counted.failed) == (passed, failed)


@pytest.mark.parametrize(
    ("lines", "reference", "fails"),
    [
        ("Passed: 150", "Passed: 200", True),
        ("Passed: 190|Failed: 0", "Passed: 200|Failed: 0", False),
        ("Failed: 0|PASS", "PASS", True),
    ],
)
def test_the_references_lines_settle_what_a_count_leaves_open(lines, reference, fails):
    assert bool(tally(lines.split("|"), reference.split("|")).failed) == fails


def test_only_error_lines_beyond_the_references_are_new():
    lines = ["Error injected at 70", "[90] ERROR: y is 3", "error=1 state=ERROR", "Errors: 0", "time 9: ERROR! late"]
    assert new_errors(lines, ["Error injected at 50"]) == [lines[1], lines[4]]


@given(
    st.lists(st.booleans(), min_size=4, max_size=20),
    st.sampled_from(["", "{word} {index}", "{word}ED: {index}", "{word}: vector {index}"]),
    st.sampled_from(["Passed: {good}|Failed: {bad}", "PASS: {good} FAIL: {bad}", "Passed {good}/{total}"]),
)
def test_a_run_passes_only_if_every_check_did(results, each, summary):
    words = ["PASS" if result else "FAIL" for result in results]
    lines = [each.format(word=word, index=index) for index, word in enumerate(words) if each]
    lines += summary.format(good=sum(results), bad=results.count(False), total=len(results)).split("|")
    counted = tally(lines, None)
    assert (counted.passed > 0 and counted.failed == 0) == all(results)
