import json

import pytest

from rtlgym.formats.problems import read_problems
from rtlgym.problem import DESIGN
from rtlgym.problems.generate import generate
from rtlgym.problems.tasks.derive import rebuild


def test_the_file_holds_the_generated_problems_and_is_the_same_in_every_process(cli, tmp_path):
    files = [tmp_path / "first.jsonl", tmp_path / "second.jsonl"]
    for hash_seed, file in enumerate(files):
        env = {"PYTHONHASHSEED": str(hash_seed)}
        result = cli("generate", "--count", 30, "--seed", 7, "--split", "test", "-o", file, env=env)
        assert (result.returncode, result.stdout) == (0, ""), result.stderr
    assert files[0].read_bytes() == files[1].read_bytes()
    rows = [json.loads(line) for line in files[0].read_text().splitlines()]
    assert [(row["id"], row["prompt"], row["reference"], row["top"], row["family"]) for row in rows] == [
        (p.id, p.prompt, p.reference[DESIGN], p.top, p.family) for p in generate(30, 7, "test")
    ]


def test_families_may_be_repeated_or_listed(cli, tmp_path):
    file = tmp_path / "problems.jsonl"
    cli("generate", "--count", 3, "--family", "mux,fifo", "--family", "counter", "-o", file)
    assert [json.loads(line)["family"] for line in file.read_text().splitlines()] == ["counter", "fifo", "mux"]


@pytest.mark.parametrize(("family", "cause"), [("muxx", "the families are accumulator, "), ("lfsr", "unseen")])
def test_a_wrong_family_is_named_and_leaves_the_file_alone(cli, tmp_path, family, cause):
    file = tmp_path / "problems.jsonl"
    file.write_text("earlier work")
    result = cli("generate", "--count", 3, "--family", family, "-o", file)
    assert result.returncode == 2
    assert family in result.stderr and cause in result.stderr and "Traceback" not in result.stderr
    assert file.read_text() == "earlier work"


def test_derived_tasks_fill_the_count_and_read_back_as_they_were_made(cli, tmp_path):
    file = tmp_path / "tasks.jsonl"
    result = cli("generate", "--count", 5, "--difficulty", 1, "--task", "fix,modify", "--task", "write", "-o", file)
    assert result.returncode == 0, result.stderr
    tasks = read_problems(file)
    assert [task.id.partition("+")[2].partition("-")[0] for task in tasks] == ["fix", "modify", "", "fix", "modify"]
    assert tasks == [rebuild(task.id) for task in tasks] and {task.difficulty for task in tasks} == {"1"}
