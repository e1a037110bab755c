"""A module's strengthened test, made once and kept on disk. Tasks that are derived from one problem share it."""

import hashlib
import json
from contextlib import suppress
from dataclasses import asdict, replace

from filelock import FileLock
from pydantic import TypeAdapter, ValidationError

from rtlgym.atomic_write import atomic_write
from rtlgym.grading.checks.design_check import reference_design
from rtlgym.grading.checks.trace.module.parameter_sets import parameter_sets
from rtlgym.grading.checks.trace.module.strengthening import strengthen
from rtlgym.grading.context import GradingContext
from rtlgym.module_test import KeptInputs, KeptTest, ModuleTest
from rtlgym.problem import DESIGN, Problem
from rtlgym.tools.install import cache_folder
from rtlgym.tools.worker import WorkerFailed

_FORMAT_VERSION = 1
"""Raise it when a seed comes to stand for other inputs."""
_KEPT = TypeAdapter(KeptTest)


def kept_test(problem: Problem, context: GradingContext) -> KeptTest:
    module = problem.module_test or ModuleTest()
    return module.kept or context.cached(problem, "kept test", lambda: _kept(problem, module, context))


def _kept(problem: Problem, module: ModuleTest, context: GradingContext) -> KeptTest:
    settings = _settings(problem, module, context)
    if module.in_order:
        return KeptTest(tuple(map(KeptInputs, settings)))
    data = {name: text for name, text in problem.context.items() if name != DESIGN}
    facts = [_FORMAT_VERSION, problem.top, problem.reference, data, problem.defines, problem.input_limits, settings]
    facts.append(asdict(replace(module, own_tests=())))
    key = hashlib.sha256(json.dumps(facts, sort_keys=True, default=dict).encode()).hexdigest()
    path, kept = cache_folder() / "made-tests" / f"{key}.json", None
    # A cache that cannot be used only makes the search run again.
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(path.with_suffix(".lock")):
            with suppress(FileNotFoundError, ValidationError):
                return _KEPT.validate_json(path.read_bytes())
            kept = strengthen(problem, context, settings)
            with atomic_write(path) as draft:
                draft.write_bytes(_KEPT.dump_json(kept))
    return kept or strengthen(problem, context, settings)


def _settings(problem: Problem, module: ModuleTest, context: GradingContext) -> list[dict[str, int]]:
    if problem.parameter_values is not None:
        return [{}, *(dict(setting) for setting in problem.parameter_values if setting)]
    reference = reference_design(problem, context)
    if reference.refusal or "parameter" not in "".join(reference.files.values()):
        return [{}]
    try:
        arguments = (reference.text, str(problem.top), problem.prompt, module.parent_parameters)
        return context.worker().call(parameter_sets, *arguments)
    except WorkerFailed:
        return [{}]
