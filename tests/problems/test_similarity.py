from hypothesis import given
from hypothesis import strategies as st

from rtlgym.problems.similarity import Index, prompt_features

SETS = st.sets(st.integers(0, 24), min_size=1)


@given(st.lists(SETS), SETS, st.sampled_from([0.35, 0.7, 1]))
def test_the_index_finds_just_what_comparing_with_every_set_finds(sets, query, share):
    expected = [(n, len(query & own)) for n, own in enumerate(sets) if len(query & own) / len(own) >= share]
    assert sorted(Index(sets, share).matches(query)) == expected


def test_case_endings_and_signal_names_do_not_change_a_prompt():
    assert prompt_features("Accumulates data_in over 4 cycles.") == prompt_features("accumulate x1 over 4\ncycles")
    assert prompt_features("Accumulate over 4 cycles.")[0] != prompt_features("Accumulate over 5 cycles.")[0]
