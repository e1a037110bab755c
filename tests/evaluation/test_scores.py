from itertools import combinations
from statistics import fmean

import pytest

from rtlgym.evaluation.scores import pass_at_k, summarise
from rtlgym.evaluation.summary_text import describe
from rtlgym.problem import Problem


def rows(id, *statuses):
    row = {"id": id, "stage": "test", "stop_reason": "finished", "mismatch": None}
    return [row | {"status": status, "passed": status == "passed"} for status in statuses]


def problems(ids, **labels):
    return [Problem(id, "", **labels) for id in ids]


@pytest.mark.parametrize(
    ("samples", "passed", "k", "by_hand"), [(5, 2, 1, 2 / 5), (5, 2, 2, 7 / 10), (10, 1, 5, 1 / 2), (10, 3, 5, 11 / 12)]
)
def test_pass_at_k_matches_values_worked_out_by_hand(samples, passed, k, by_hand):
    assert pass_at_k(samples, passed, k) == pytest.approx(by_hand)


@pytest.mark.parametrize("passed", range(8))
def test_pass_at_k_is_the_share_of_all_draws_of_k_that_hold_a_pass(passed):
    samples = [True] * passed + [False] * (7 - passed)
    for k in range(1, 8):
        assert pass_at_k(7, passed, k) == pytest.approx(fmean(any(draw) for draw in combinations(samples, k)))


def test_k_goes_as_far_as_the_problem_with_the_fewest_samples_allows():
    summary = summarise(problems("ab"), rows("a", "passed", *["mismatch"] * 9) + rows("b", *["mismatch"] * 5))
    assert summary["pass@1"] == pytest.approx(0.05)
    assert summary["pass@5"] == pytest.approx(0.25)
    assert "pass@10" not in summary


def test_every_problem_is_in_the_denominator_and_the_ungraded_are_shown_apart():
    summary = summarise(problems("abcd"), rows("a", "passed") + rows("b", "error") + rows("c", "unsupported"))
    assert summary["pass@1"] == 0.25
    assert (summary["error"], summary["unsupported"], summary["unanswered"]) == (1, 1, 1)
    assert describe(summary).count("Counted as failed: 1 ") == 3


def test_scores_are_split_by_category_and_by_difficulty():
    chosen = problems("ab", category="fsm", difficulty="easy") + problems("c", family="mux", difficulty="easy")
    summary = summarise(chosen, rows("a", "passed") + rows("c", "passed"))
    assert {name: group["pass@1"] for name, group in summary["by_category"].items()} == {"fsm": 0.5, "mux": 1}
    assert summary["by_difficulty"]["easy"]["pass@1"] == pytest.approx(2 / 3)


def test_missing_samples_fail_in_the_lower_bound_and_pass_in_the_upper():
    summary = summarise(problems("ab"), rows("a", "passed", *["mismatch"] * 4) + rows("b", *["mismatch"] * 3), 5)
    assert summary["bounds"] == {"pass@1": pytest.approx([0.1, 0.3]), "pass@5": pytest.approx([0.5, 1])}
    assert "INCOMPLETE: 2 samples" in describe(summary)
