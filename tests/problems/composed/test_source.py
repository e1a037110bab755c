import hashlib
import re
from collections import Counter

import pytest

from rtlgym.errors import InputError
from rtlgym.problems.composed.compose import KINDS
from rtlgym.problems.composed.interface import BLOCKS, PROSE
from rtlgym.problems.composed.source import composition_of
from rtlgym.problems.composed.splits import fingerprint, is_withheld
from rtlgym.problems.sources import load_problems
from rtlgym.problems.tasks.derive import derive, rebuild


@pytest.fixture(scope="module")
def sample():
    return [composition_of(problem.id) for problem in load_problems("composed", count=600)]


def test_an_id_rebuilds_its_problem_whatever_chose_it():
    chosen = load_problems("composed:counter,2,logic,3", count=20, seed=-3, split="test")
    assert {(problem.family, problem.difficulty) for problem in chosen} == {
        (kind, level) for kind in ("counter", "logic") for level in "23"
    }
    assert [rebuild(problem.id) for problem in chosen] == chosen


def test_released_ids_keep_their_meaning():
    problems = [rebuild(f"composed-{split}-0-{index}") for split in ("train", "test") for index in range(150)]
    text = "".join(problem.prompt + problem.reference["design.sv"] for problem in problems)
    assert hashlib.sha256(text.encode()).hexdigest()[:16] == "ec29f94b095e8761"


def test_no_test_design_is_a_train_design_or_a_withheld_one(sample):
    tests = [composition_of(problem.id).design for problem in load_problems("composed", count=100, split="test")]
    assert not set(map(fingerprint, tests)) & {fingerprint(one.design) for one in sample}
    assert not any(is_withheld(one.design) for one in sample)
    assert any(is_withheld(composition_of(f"composed-train-0-{index}").design) for index in range(50))


def test_the_parts_for_sft_and_rl_share_no_design():
    sft, rl = (
        {fingerprint(composition_of(problem.id).design) for problem in load_problems(f"composed:{part},1", count=60)}
        for part in ("sft", "rl")
    )
    assert len(rl) > 20 and not sft & rl


def test_every_kind_level_telling_and_layout_occurs(sample):
    assert {one.problem.family for one in sample} == set(KINDS)
    assert {one.prompt.layout for one in sample} == {*BLOCKS, *PROSE}
    assert {one.prompt.telling for one in sample} == {"words", "formulas", "title", "truth_table", "waveform"}
    assert min(Counter(one.problem.difficulty for one in sample)[level] for level in "12345") >= 10
    widths = [port.width for one in sample for port in (*one.design.inputs, *one.design.outputs)]
    assert 0.4 < widths.count(1) / len(widths) < 0.6


def test_a_prompt_names_every_port_and_keeps_nothing_of_its_grammar(sample):
    for one in sample:
        assert {one.problem.top, *map(one.names.get, one.design.ports)} <= set(re.findall(r"\w+", one.prompt.text))
        assert not re.search(r"@\d|\$(?!countones)|\{[a-z ]+\|[a-z ]*\}|None\b(?! of)", one.prompt.text)


def test_a_derived_task_is_rebuilt_from_its_id(grader):
    [task] = derive(load_problems("composed:counter", count=1), ["fix"], grader)
    assert rebuild(task.id) == task


@pytest.mark.parametrize(
    ("spec", "options", "message"),
    [
        ("composed:fifo", {}, "unknown family 'fifo'; the families are logic, "),
        ("composed", {"split": "unseen"}, "the splits are train, test in `composed`"),
        ("composed:hierarchy", {"difficulties": ["1"]}, "hardly any design of hierarchy has the difficulty 1"),
    ],
)
def test_what_cannot_be_composed_is_refused(spec, options, message):
    with pytest.raises(InputError, match=message):
        load_problems(spec, **options)


def test_a_folder_that_has_the_sources_name_keeps_it(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "composed").write_text('{"id": "mine", "prompt": "p"}\n')
    assert [problem.id for problem in load_problems("composed")] == ["mine"]
