import hashlib
import json
from dataclasses import replace

import pytest

from rtlgym.audit.usability import usable_for_training
from rtlgym.episodes.prompts import prompt_turns, reference_reply
from rtlgym.errors import InputError
from rtlgym.problem import DESIGN, TESTBENCH, CheckKind, Problem
from rtlgym.problems.families import FAMILIES
from rtlgym.problems.generate import generate, neighbours
from rtlgym.problems.tasks.derive import derive, rebuild
from rtlgym.verdict import Status


def adder(width, name="add"):
    ports = f"input [{width - 1}:0] a, b, output [{width - 1}:0] y, output [{width - 1}:0] spare"
    reference = (
        f"module {name}({ports});\n  assign y = a + b;\n  assign spare = (a & b) ^ (a - 3) ^ (b >> 1);\nendmodule\n"
    )
    testbench = f"""module tb; reg [{width - 1}:0] a, b; wire [{width - 1}:0] y; {name} dut(.a(a), .b(b), .y(y));
      initial repeat (40) begin {{a, b}} = $random; #1 if (y === a + b) $display("PASS"); else $display("FAIL"); end
    endmodule"""
    files = {"reference": {DESIGN: reference}, "hidden": {TESTBENCH: testbench}}
    return Problem(name, f"{name} adds {width}-bit a and b into y.", CheckKind.TESTBENCH, name, **files)


def start(task):
    return f"```verilog\n{task.context[DESIGN]}\n```"


@pytest.fixture(scope="module")
def tasks(grader):
    return derive(
        list(generate(3, 0, "test", ["mux", "fifo", "block_chain"])), ["write,complete,fix,modify"], grader, 0
    )


def test_ids_tell_the_origin_and_the_kind_and_rebuild_the_task(tasks):
    kinds = ["mux-test-0-0", "mux-test-0-0+complete", "mux-test-0-0+fix", "mux-test-0-0+modify"]
    assert len(tasks) == 12 and all(task.id.startswith(kind) for task, kind in zip(tasks[8:], kinds, strict=True))
    assert [rebuild(task.id) for task in tasks] == tasks


def test_the_reference_passes_and_the_starting_file_does_not(tasks, grader):
    for task in (task for task in tasks if task.context):
        assert grader.grade(task, reference_reply(task)).passed
        verdict = grader.grade(task, start(task))
        assert not verdict.passed and (verdict.status is Status.MISMATCH or "+fix" not in task.id)
        shown = prompt_turns(task)[-1].text
        assert task.context[DESIGN].strip() in shown and task.reference[DESIGN].strip() not in shown


def test_a_bug_or_a_gap_is_only_put_where_the_test_looks(grader):
    made = [task for seed in range(3) for task in derive([adder(8)], ["fix,complete"], grader, seed)]
    assert len(made) == 6 and len({task.id for task in made}) > 2
    assert all("assign y = a + b;" not in task.context[DESIGN] for task in made)


def test_a_modify_task_starts_from_another_member_of_the_family_under_the_new_name(grader, capsys):
    alone = replace(
        adder(4, "lone"),
        reference={DESIGN: "module lone(input [3:0] a, b, output [3:0] y); assign y = b + a; endmodule"},
    )
    # The wide adder passes the narrow one's test, so there would be nothing to change.
    [wide] = derive([adder(4, "add4"), adder(8, "add8"), alone], ["modify"], grader, 0)
    assert wide.context == adder(4, "add8").reference
    assert "2 with no similar design in its family" in capsys.readouterr().err


def test_a_train_task_never_shows_a_test_design():
    def bodies(texts):
        return {text.partition("[")[2].replace("\n", "").translate(dict.fromkeys(range(65, 123))) for text in texts}

    train, test = (list(generate(150, 0, split, ["bit_fields"])) for split in ("train", "test"))
    shown = bodies(text for problem in train for text in neighbours(problem.id))
    assert shown & bodies(problem.reference[DESIGN] for problem in train)
    assert not shown & bodies(problem.reference[DESIGN] for problem in test)


def test_a_file_that_the_prompt_leans_on_is_still_shown(grader):
    earlier = adder(4).reference[DESIGN]
    [task] = derive([replace(adder(8), context={DESIGN: earlier}, reply="My reasoning.")], ["fix"], grader, 0)
    assert earlier.strip() in task.prompt and "[7:0]" in task.context[DESIGN] and task.reply is None


@pytest.mark.parametrize(
    ("problem", "kind", "cause"),
    [
        (adder(8), "debug", "unknown task kind 'debug'; the kinds are write, complete, fix, modify"),
        (replace(adder(8), reference={}), "fix", "1 with no reference"),
        (replace(adder(8), unsupported="it needs a licence"), "fix", "1 with no test that can run"),
        (replace(adder(8), reference=adder(4).reference), "fix", "1 with a reference that fails"),
        (replace(adder(8), check=CheckKind.TRACE, hidden={}, top="absent"), "fix", "1 with no test that can run"),
    ],
)
def test_what_cannot_be_derived_is_refused_with_its_cause(grader, problem, kind, cause):
    with pytest.raises(InputError, match=cause):
        derive([problem], [kind], grader, 0)


@pytest.mark.parametrize("end", ["+fix", "+fix-01", "+fix-9999", "+write-0", "+debug-0", "+fix-0+fix-0"])
def test_an_id_that_is_never_derived_rebuilds_nothing(end):
    assert rebuild("mux-train-0-0" + end) is None and rebuild("accu+fix-0") is None


@pytest.mark.parametrize(
    ("kind", "digest"), [("complete", "47bae75feb586267"), ("fix", "d70bd3bb01f4293d"), ("modify", "52bcc3becdf099ce")]
)
def test_every_family_has_each_kind_and_an_id_keeps_its_task(kind, digest):
    origins = [f"{name}-{'unseen' if family.unseen else 'train'}-0-0" for name, family in FAMILIES.items()]
    assert all(rebuild(f"{origin}+{kind}-0") for origin in origins)
    pinned = [rebuild(f"{name}-train-0-0+{kind}-{n}") for name in ("fifo", "ram", "uart_tx") for n in range(60)[::2]]
    text = json.dumps([task and [task.prompt, task.context] for task in pinned])
    assert hashlib.sha256(text.encode()).hexdigest()[:16] == digest


def test_an_optimise_task_starts_from_a_design_that_passes_and_is_usable_all_the_same(grader):
    [task] = derive(list(generate(1, 0, "test", ["mux"])), ["optimise"], grader)
    assert task.context == task.reference
    assert rebuild(task.id) == task
    assert usable_for_training([task], grader) == [task]


def test_a_module_with_no_specification_gives_only_tasks_that_show_what_is_wrong(grader):
    [task] = derive([replace(adder(8), specified=False)], ["fix", "testbench"], grader)
    assert "+fix-" in task.id and task.prompt.endswith(grader.grade_files(task, task.unchanged).feedback)
