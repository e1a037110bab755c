"""Exported tasks, held to Harbor's own models. `.ci/ecosystem` installs the library."""

import pytest

from rtlgym import load_problems
from rtlgym.integrations.harbor.export import write_tasks
from rtlgym.problem import DESIGN, CheckKind, Problem

pytest.importorskip("harbor")


def test_harbor_accepts_each_task_and_builds_its_verifier_apart_from_the_agent(tmp_path):
    from harbor.models.task.task import Task
    from harbor.models.task.verifier_mode import resolve_verifier_environment_definition

    odd = Problem("_é/1+fix", "Fix.", CheckKind.TRACE, "top", context={"rtl/a.sv": ""}, reference={DESIGN: ""})
    write_tasks([*load_problems("generated", count=3), odd], tmp_path, "binary")
    folders = list(tmp_path.iterdir())
    assert len(folders) == 4 and all(map(Task.is_valid_dir, folders))
    for task in map(Task, folders):
        verifier = resolve_verifier_environment_definition(task.config, task.paths)
        assert verifier.bundled_tests and verifier.directory == task.paths.tests_dir
        assert task.config.artifacts == ["/app/design.sv"] and "/app/design.sv" in task.instruction
