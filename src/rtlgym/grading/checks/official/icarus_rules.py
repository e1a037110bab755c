"""The benchmarks that compile an answer with a Verilog testbench: their commands, and how they read the output."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from rtlgym.grading.context import GradingContext
from rtlgym.grading.simulators import Build
from rtlgym.grading.simulators.compilation import MESSAGE_CHARS
from rtlgym.grading.simulators.icarus import SIMULATOR as ICARUS
from rtlgym.tools.limits import Limits
from rtlgym.verdict import Stage, Status, Verdict

_ANSWER = "answer.sv"
_VERILOG_EVAL_FLAGS = ("-Wall", "-Winfloop", "-Wno-timescale", "-stb")
_V2_FAILURES = (
    *("error", "TIMEOUT", "is declared here as wire", "Unknown module type", "Unable to bind wire/reg"),
    *("always_comb process has no sensitivities", "found no sensitivities so it will never trigger"),
)


@dataclass(frozen=True)
class IcarusRule:
    files: Callable[[str, Mapping[str, str]], dict[str, str]]
    """From the answer and the benchmark's files to the job's files, in the order in which they are compiled."""
    flags: tuple[str, ...]
    seconds: int
    """The benchmark's time limit. We count CPU time, so that a busy machine changes no verdict."""
    fault: Callable[[str, str], str | None]
    """Why an answer fails, given what the compiler and the simulator print."""

    def judge(self, answer: str, test: Mapping[str, str], context: GradingContext) -> Verdict:
        files = self.files(answer, test)
        build = Build([name for name in files if name.endswith((".v", ".sv"))], flags=self.flags)
        with context.sandbox.job(ICARUS.folders()) as job:
            job.write("job", files)
            outcomes = ICARUS.run(job, build, Limits(cpu_seconds=self.seconds))
        compiled, last = outcomes[0], outcomes[-1]
        stage = Stage.TEST if compiled.ok else Stage.SYNTAX
        if last.exceeded:
            return Verdict(Status.RESOURCE_LIMIT, stage, f"The test passed its cap of {last.exceeded}.")
        if not compiled.ok:
            feedback = f"The design does not compile with the testbench:\n{_first_error(compiled.output)}"
            return Verdict(Status.COMPILE_ERROR, stage, feedback, messages=compiled.output[:MESSAGE_CHARS])
        if fault := self.fault(compiled.output, last.output):
            messages = (compiled.output + last.output)[-MESSAGE_CHARS:]
            return Verdict(Status.MISMATCH, stage, fault, checks_total=1, messages=messages)
        return Verdict(Status.PASSED, stage, "The benchmark's own rule passes it.", checks_passed=1, checks_total=1)


def _first_error(log: str) -> str:
    return _line_with(("error", "sorry"), log) or log[:300]


def _line_with(words: tuple[str, ...], log: str) -> str | None:
    return next((line[:300] for line in log.splitlines() if any(word in line for word in words)), None)


def _count(output: str) -> str:
    return _line_with(("Mismatches:",), output) or "The testbench printed no count of mismatches."


def _v1_fault(compiled: str, output: str) -> str | None:
    if compiled:
        return f"The benchmark fails an answer on any warning: {compiled.strip().partition(chr(10))[0][:300]}"
    first = re.search(r"Mismatches: (\d+) in \d* samples", output)
    return None if first and int(first[1]) == 0 else _count(output)


def _v2_fault(compiled: str, output: str) -> str | None:
    if line := _line_with(_V2_FAILURES, f"{compiled}\n{output}"):
        return f"The benchmark fails an answer on this line of output: {line}"
    return None if re.search(r"^Mismatches: 0+ in \d+ samples$", output, re.MULTILINE) else _count(output)


def _rtllm_fault(_: str, output: str) -> str | None:
    return None if "Pass" in output or "pass" in output else "The testbench did not say that the design passed."


ICARUS_RULES = {
    "verilog-eval-v1": IcarusRule(
        lambda answer, test: {_ANSWER: "\n".join([*test.values(), answer])}, _VERILOG_EVAL_FLAGS, 30, _v1_fault
    ),
    "verilog-eval-v2": IcarusRule(lambda answer, test: {_ANSWER: answer, **test}, _VERILOG_EVAL_FLAGS, 30, _v2_fault),
    # RTLLM runs VCS, which is commercial. The first file stands for its flag `-timescale=1ns/1ns`.
    "rtllm": IcarusRule(
        lambda answer, test: {"timescale.v": "`timescale 1ns/1ns\n", _ANSWER: answer, **test}, (), 8, _rtllm_fault
    ),
}
