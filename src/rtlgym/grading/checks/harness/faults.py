"""The ways in which a design fails a harness outright, with no share of its tests."""

import re
import signal

from rtlgym.grading.admission.mute import ENDED_CODE
from rtlgym.grading.checks.harness.inside.record import MISSING_SIGNAL
from rtlgym.grading.checks.harness.record import Event, Record
from rtlgym.grading.checks.harness.run import SERVICE_LIMITS, TOOL_SECONDS
from rtlgym.verdict import Stage, Status, Verdict

MESSAGE_CHARS = 4000

_MISSING_AT_BUILD = re.compile(r"Unable to find the root module \"(.*)\"|parameter `(.*)` not found in `(\w+)`")


def outright_failure(record: Record) -> Verdict | None:
    return cap_met(record) or _compile_error(record) or _missing_signal(record) or _early_end(record)


def shortened(text: str, lines: int = 3, width: int = 300) -> str:
    return "\n".join(line[:width] for line in text.replace("/code/", "").strip().splitlines()[:lines])


def cap_met(record: Record) -> Verdict | None:
    if record.all("hang"):
        feedback = "The test waits for something that never comes: the design only repeats its earlier states."
        return Verdict(Status.RESOURCE_LIMIT, Stage.TEST, f"{feedback} Check its done, ready and valid outputs.")
    for call in record.failed_calls(*TOOL_SECONDS):
        if cause := _cap_on(call):
            stage = Stage.SYNTAX if call.name == "iverilog" else Stage.TEST
            return Verdict(Status.RESOURCE_LIMIT, stage, cause, messages=call.message[:MESSAGE_CHARS])
    for outcome in record.outcomes.values():
        if outcome.exceeded:
            stage = Stage.TEST if record.all("plan") else Stage.SYNTAX
            return Verdict(Status.RESOURCE_LIMIT, stage, f"The test passed its cap of {outcome.exceeded}.")
    return None


def _cap_on(call: Event) -> str | None:
    work = {"iverilog": "Compiling", "vvp": "The simulation", "verilator": "Lint", "yosys": "Synthesis"}[call.name]
    if call.code == 128 + signal.SIGPROF:
        return "The simulation stopped advancing. Look for a loop without a delay."
    if call.code == 128 + signal.SIGXCPU or "CPU time limit exceeded" in call.message:
        return f"{work} passed its cap of {TOOL_SECONDS[call.name]} s of CPU time."
    if re.search("std::bad_alloc|out of memory", call.message):
        return f"{work} passed its cap of {SERVICE_LIMITS.describe('memory')}. Look for a huge array."
    if call.code == 128 + signal.SIGXFSZ or "File size limit exceeded" in call.message:
        return f"{work} passed its cap of {SERVICE_LIMITS.describe('disk')}."
    return None


def _compile_error(record: Record) -> Verdict | None:
    for call in record.failed_calls("iverilog"):
        errors = [line for line in call.message.splitlines() if re.search("error|sorry:", line)]
        messages = call.message[:MESSAGE_CHARS]
        located = [line for line in errors if re.match(r"\S+:[1-9]\d*: ", line)]
        if not located and (missing := _MISSING_AT_BUILD.search(call.message)):
            top, parameter, module = missing.groups()
            feedback = f"The test needs a module named {top}." if top else f"{module} needs a parameter {parameter}."
            return Verdict(Status.COMPILE_ERROR, Stage.PORTS, feedback, messages=messages)
        cause = shortened("\n".join(located or errors) or call.message)
        return Verdict(Status.COMPILE_ERROR, Stage.SYNTAX, f"The design does not compile:\n{cause}", messages=messages)
    return None


def _missing_signal(record: Record) -> Verdict | None:
    for event in record.all("test", "unready"):
        if missing := MISSING_SIGNAL.match(event.message):
            feedback = f"{missing[1]} has no port, parameter or signal named {missing[2]}, which the test uses."
            return Verdict(Status.COMPILE_ERROR, Stage.PORTS, feedback)
    return None


def _early_end(record: Record) -> Verdict | None:
    for case in record.cases:
        for call in case.calls("vvp"):
            if call.code == ENDED_CODE or (call.code > 128 and not case.all("unready")):
                cause = (
                    "The design ended the simulation early." if call.code == ENDED_CODE else "The simulator crashed."
                )
                return Verdict(Status.MISMATCH, Stage.TEST, cause, messages=call.message[:MESSAGE_CHARS])
    return None
