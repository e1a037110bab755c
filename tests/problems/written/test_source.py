import pytest

from rtlgym.audit.usability import usable_for_training
from rtlgym.errors import InputError
from rtlgym.formats.problems import read_problems
from rtlgym.problems.contamination import find_hits
from rtlgym.problems.sources import load_problems
from rtlgym.problems.splits import apart_from, design_families
from rtlgym.problems.tasks.derive import rebuild
from rtlgym.problems.written.source import TOPICS, originals


def test_there_are_two_thousand_and_no_two_share_a_design_or_a_prompt():
    everything = [problem for split in ("train", "test") for problem in load_problems("written", split=split)]
    assert len(everything) == len(originals()) == len(design_families(everything)) >= 2000
    assert {original.author for original in originals().values()} == {"model-written"}


def test_none_copies_a_free_form_problem():
    assert list(find_hits(load_problems("written"), {"free-form": load_problems("free-form")})) == []


def test_the_files_are_in_the_native_format():
    problems = read_problems(TOPICS / "counters.jsonl")
    assert problems == [rebuild(problem.id) for problem in problems]


def test_the_parts_for_sft_and_rl_divide_the_split():
    sft, rl = ({problem.id for problem in load_problems(f"written:{part},counters")} for part in ("sft", "rl"))
    assert sft and rl and not sft & rl
    assert sft | rl == {problem.id for problem in load_problems("written:counters")}


def test_variants_follow_the_originals_and_stay_with_them():
    first = load_problems("written:gates", seed=4)
    more = load_problems("written:gates", seed=4, count=3 * len(first))
    assert more[: len(first)] == first
    assert len({problem.prompt for problem in more}) > 2.7 * len(first)
    assert [rebuild(problem.id) for problem in more] == more
    assert apart_from(first, more) == []


def test_variants_pass_the_audit(grader):
    resizable = [original.id for original in originals().values() if original.widths]
    variants = [rebuild(f"{id}.0.1") for id in (*resizable[::40], *list(originals())[::400])]
    assert usable_for_training(variants, grader) == variants


@pytest.mark.parametrize("id", ["written-train-no-such", "{}.0.0", "{}.01.1", "{}.0.-1", "{}.1"])
def test_other_ids_name_nothing(id):
    assert rebuild(id.format(next(iter(originals())))) is None


def test_an_unknown_topic_is_refused():
    with pytest.raises(InputError, match=r"unknown family 'fifo'; the families are accumulators, "):
        load_problems("written:fifo")
