from dataclasses import replace

import pytest

from rtlgym.errors import InputError
from rtlgym.problems.generate import generate, module_of
from rtlgym.problems.tasks.derive import derive, rebuild


def test_every_port_is_named_without_a_header_and_the_id_rebuilds_the_task(grader):
    problems = list(generate(74, 0))
    tasks = derive(problems, ["restate"], grader)
    assert {task.id[-1] for task in tasks} == set("0123")
    for problem, task in zip(problems, tasks, strict=True):
        module = module_of(problem.id)
        _, ports, behaviour = task.prompt.split("\n\n", 2)
        assert (behaviour, task.reference, rebuild(task.id)) == (module.behaviour, problem.reference, task)
        assert module.signature not in task.prompt
        assert all(port.name in ports and (port.width == 1 or str(port.width) in ports) for port in module.ports)


@pytest.mark.parametrize(
    ("layout", "ports"),
    [
        (0, "- input x (4 bits)\n- output flag"),
        (1, "Inputs: x (4 bits)\nOutputs: flag"),
        (2, "Port | Direction | Bits\nx | input | 4\nflag | output | 1"),
        (3, "x: 4-bit input\nflag: 1-bit output"),
    ],
)
def test_a_layout_keeps_its_number(layout, ports):
    assert rebuild(f"comparator-train-0-0+restate-{layout}").prompt.split("\n\n")[1] == ports


def test_only_generated_prompts_can_be_restated(grader):
    [problem] = generate(1, 0)
    assert rebuild(f"{problem.id}+restate-4") is None
    with pytest.raises(InputError, match="2 with a prompt that is not generated"):
        derive([replace(problem, id="mine"), replace(problem, prompt="Edited.")], ["restate"], grader)
