import hashlib
import json
import re
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rtlgym.errors import InputError
from rtlgym.problem import DESIGN
from rtlgym.problems.families import FAMILIES
from rtlgym.problems.families._choices import SeededRandom, Style
from rtlgym.problems.generate import from_id, generate
from rtlgym.verdict import Status

HERE = Path(__file__).parent
SPLITS = ("train", "test", "unseen")
KEYWORDS = "always assign begin case default else end endcase for if input int negedge or output posedge reg wire"


def splits_of(family):
    return ["unseen"] if FAMILIES[family].unseen else ["train", "test"]


def without_names(problem):
    names = {word: word for word in KEYWORDS.split()}
    return re.sub(
        r"(?<![\w'])[A-Za-z]\w*", lambda m: names.setdefault(m[0], f"n{len(names)}"), problem.reference[DESIGN]
    )


def digest(family):
    problems = [problem for split in splits_of(family) for problem in generate(50, 0, split, [family])]
    text = json.dumps([[p.id, p.prompt, p.top, p.reference[DESIGN], p.difficulty] for p in problems])
    return hashlib.sha256(text.encode()).hexdigest()[:16]


@pytest.mark.parametrize("family", FAMILIES)
def test_an_id_keeps_its_problem_because_stored_runs_and_answers_name_it(family):
    assert digest(family) == json.loads((HERE / "families" / "digests.json").read_text()).get(family)


def test_every_family_is_checked_against_a_model_of_its_prompt():
    assert [family for family in FAMILIES if not (HERE / "families" / f"test_{family}.py").exists()] == []


def test_a_larger_count_only_adds_problems():
    assert list(generate(20, 3)) == list(generate(45, 3))[:20]


def test_another_seed_gives_other_problems():
    assert not {p.prompt for p in generate(50, 3)} & {p.prompt for p in generate(50, 4)}


def test_the_items_of_a_family_do_not_depend_on_the_other_families():
    among_all = [problem for problem in generate(100, 3) if problem.family == "counter"]
    assert among_all == list(generate(len(among_all), 3, families=["counter"]))
    assert list(generate(4, 3, families=["mux", "alu", "mux"])) == list(generate(4, 3, families=["alu", "mux"]))


@given(st.integers(-(2**64), 2**64), st.sampled_from(SPLITS), st.integers(1, 20))
def test_an_id_alone_rebuilds_its_problem(seed, split, count):
    *_, problem = generate(count, seed, split)
    assert from_id(problem.id) == problem


@pytest.mark.parametrize(
    "id",
    [
        "",
        "Prob001_zero",
        "muxx-train-0-0",
        "mux-unseen-0-0",
        "lfsr-train-0-0",
        "mux-train-0",
        "mux-train-01-0",
        "mux-train--0-0",
        "mux-train-0--1",
        "mux-train-0-0\n",
        pytest.param("mux-train-0-" + "9" * 5000, id="endless"),
    ],
)
def test_an_id_that_is_never_generated_rebuilds_nothing(id):
    assert from_id(id) is None


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((1, 0, "train", ["muxx"]), "unknown family 'muxx'; the families are accumulator, alu, "),
        ((1, 0, "train", ["lfsr"]), "only in the unseen split"),
        ((1, 0, "unseen", ["mux"]), "only in the train and test splits"),
        ((1, 0, "train", ["mux", "fifo"], ["2"]), "no problem has the difficulty '2'; there are 1, 5"),
        ((1, 0, "dev"), "the splits are train, test, unseen"),
        ((-1, 0), "negative"),
        ((1, 10**20), "more than 20 digits"),
    ],
)
def test_bad_arguments_are_refused_before_the_first_problem(arguments, cause):
    with pytest.raises(InputError, match=cause):
        generate(*arguments)


def test_the_splits_share_no_design_whatever_the_seeds_and_most_designs_differ_by_more_than_names():
    train, test, unseen = (
        {without_names(problem) for problem in generate(count, seed, split)}
        for seed, (split, count) in enumerate(zip(SPLITS, (2000, 1000, 500), strict=True))
    )
    assert not train & test and not unseen & (train | test)
    assert len(train) >= 0.9 * 2000


def test_unseen_shares_no_family_with_the_other_splits():
    train, test, unseen = ({problem.family for problem in generate(len(FAMILIES), 0, split)} for split in SPLITS)
    assert train == test == set(FAMILIES) - unseen and unseen


@pytest.mark.parametrize("split", SPLITS)
def test_every_split_has_every_difficulty(split):
    assert {problem.difficulty for problem in generate(len(FAMILIES), 0, split)} == set("12345")


@pytest.mark.parametrize(("wanted", "levels"), [(["1"], "1"), (["2, 5", "3"], "235"), (["[45]"], "45")])
def test_a_choice_of_difficulties_still_gives_the_whole_count(wanted, levels):
    problems = list(generate(100, 0, difficulties=wanted))
    assert len(problems) == 100 and {problem.difficulty for problem in problems} == set(levels)


@pytest.mark.parametrize("name", FAMILIES)
def test_two_designs_in_one_style_differ_in_behaviour_and_not_in_name(name):
    family = FAMILIES[name]
    first, second = (family.write(family.choose(SeededRandom(key)), Style("shared")) for key in ("first", "second"))
    assert first.verilog != second.verilog
    assert first.name == second.name
    assert {port.name for port in first.ports if port.kind != "input"} & {port.name for port in second.ports}


@pytest.mark.parametrize("family", FAMILIES)
def test_a_reference_passes_and_constant_outputs_fail(grader, family):
    [problem] = generate(1, 1, splits_of(family)[-1], [family])
    reference = problem.reference[DESIGN]
    header = reference.splitlines()[0].replace("output reg", "output")
    outputs = re.findall(r"output (?:\[\d+:0\] )?(\w+)", header)
    stubs = [header + "".join(f"assign {name} = '{bit};" for name in outputs) + "\nendmodule" for bit in "01"]
    verdicts = grader.grade_many([(problem, f"```verilog\n{code}\n```") for code in (reference, *stubs)])
    assert [verdict.status for verdict in verdicts] == [Status.PASSED, Status.MISMATCH, Status.MISMATCH]


def test_a_family_too_small_for_both_splits_is_refused_for_the_empty_one(monkeypatch):
    spec = FAMILIES["register"].choose(SeededRandom("any"))
    monkeypatch.setitem(FAMILIES, "small", replace(FAMILIES["register"], choose=lambda rng: spec))
    with pytest.raises(InputError, match=r"'small' has no design in the (train|test) split"):
        [problem for split in ("train", "test") for problem in generate(1, 0, split, ["small"])]
