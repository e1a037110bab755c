from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rtlgym.errors import InputError
from rtlgym.problem import Problem
from rtlgym.problems.mixes import Mix, Source, parse_sources


def source(name, size, weight=None):
    return Source(name, weight, [Problem(f"{name}{n}", "") for n in range(size)])


def test_a_weight_follows_the_last_at_sign_unless_that_path_exists(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "set@2").touch()
    parsed = parse_sources(["generated:mux,gates@0.5", "set@2", "a@b/c@3", "hf:owner/name@main"])
    assert [(s.name, s.weight) for s in parsed] == [
        ("generated:mux,gates", 0.5),
        ("set@2", None),
        ("a@b/c", 3),
        ("hf:owner/name@main", None),
    ]
    assert parse_sources("set@2@4") == [Source("set@2", 4)]


@pytest.mark.parametrize("specs", [["a@0"], ["a@-1"], ["a@nan"], ["a@inf"], [".@two"], ["a@1", "a@2"]])
def test_a_weight_that_means_nothing_is_refused(specs):
    with pytest.raises(InputError, match=r"weight|WEIGHT"):
        parse_sources(specs)


@given(st.lists(st.integers(1, 9), min_size=1, max_size=4), st.integers(0, 9))
def test_without_weights_an_epoch_draws_every_problem_once(sizes, seed):
    mix = Mix([source(name, size) for name, size in zip("abcd", sizes, strict=False)])
    assert sorted(p.id for p in mix.draw(sum(sizes), seed)) == sorted(p.id for p in mix.problems)


@given(st.lists(st.floats(0.01, 100), min_size=2, max_size=4), st.integers(1, 60))
def test_any_number_of_draws_has_the_shares_of_the_weights_and_more_only_add_to_them(weights, count):
    mix = Mix([source(name, 3, weight) for name, weight in zip("abcd", weights, strict=False)])
    drawn = mix.draw(count, 0)
    counts = Counter(mix.source_of[problem.id] for problem in drawn)
    assert all(abs(counts[s.name] - count * s.weight / sum(weights)) < 1.5 for s in mix.sources)
    assert mix.draw(count + 5, 0)[:count] == drawn


def test_a_source_with_no_weight_has_1_beside_one_that_has():
    assert Mix([source("a", 1, 3), source("b", 50)]).shares == [0.75, 0.25]


def test_an_id_that_two_sources_use_is_told_apart():
    one = source("a", 1)
    assert Mix([one, Source("b", None, one.problems)]).with_unique_ids().source_of == {"a0": "a", "b:a0": "b"}
