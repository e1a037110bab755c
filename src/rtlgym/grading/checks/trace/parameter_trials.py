"""A design must have the parameters that its prompt asks for, and work at other values than their defaults."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from rtlgym.grading.admission.design import Design
from rtlgym.grading.checks.design_check import reference_design
from rtlgym.grading.checks.further_tests import failure, introduced
from rtlgym.grading.checks.trace.comparison import compare, is_comparable, port_faults
from rtlgym.grading.checks.trace.parameter_choice import ParameterChoice, choose_parameters
from rtlgym.grading.checks.trace.reference_run import Trial
from rtlgym.grading.context import GradingContext
from rtlgym.problem import Problem
from rtlgym.tools.worker import WorkerFailed
from rtlgym.verdict import Verdict
from rtlgym.verilog.parameters import default_parameters
from rtlgym.verilog.ports import ports_under


def parameter_choice(problem: Problem, context: GradingContext) -> ParameterChoice:
    def choose() -> ParameterChoice:
        reference = reference_design(problem, context) if problem.reference else None
        if reference is None or reference.ports is None or not ("parameter" in reference.text or "#" in reference.text):
            return ParameterChoice({}, [])
        chosen = context.parse(choose_parameters, reference.text, str(problem.top), problem.prompt)
        if problem.parameter_values is None:
            return chosen
        settings = [dict(setting) for setting in problem.parameter_values]
        return ParameterChoice({name: chosen.asked.get(name) for setting in settings for name in setting}, settings)

    return context.cached(problem, "parameter choice", choose)


def spelled(setting: Mapping[str, object]) -> str:
    return ", ".join(f"{name}={value}" for name, value in setting.items())


def parameter_verdicts(
    problem: Problem, design: Design, context: GradingContext, passed: Verdict, trial: Trial | None
) -> Iterator[Verdict]:
    """The ports are checked at each setting. The outputs are too, as in `trial`, if there is one."""
    choice, top = parameter_choice(problem, context), str(problem.top)
    if not choice.asked:
        return
    reference = reference_design(problem, context)
    shared = {port.name for port in set(reference.ports or ()) & set(design.ports or ())}
    try:
        own = context.worker().call(default_parameters, design.text, top)
        if missing := [name for name in choice.asked if name not in own]:
            yield failure(
                f"{top} needs the parameter {', '.join(missing)}, which the prompt asks for.", passed.checks_total
            )
        for setting in choice.settings:
            values, heading = {**(trial.parameters if trial else {}), **setting}, f"With {spelled(setting)}"
            expected = [
                port for port in context.parse(ports_under, reference.text, top, values) or () if port.name in shared
            ]
            if faults := port_faults(expected, context.worker().call(ports_under, design.text, top, values)):
                yield failure(f"{heading}, the ports are wrong: {'; '.join(faults[:5])}.", passed.checks_total)
            if trial and is_comparable(problem, context, varied := replace(trial, further=True, parameters=values)):
                yield introduced(compare(problem, design, context, varied), heading)
    except WorkerFailed as error:
        yield failure(f"The design cannot be elaborated with other parameters: {error}.")
