"""What a testbench said on its own channel, or wrote to the files that the problem expects."""

import re
from dataclasses import dataclass

from rtlgym.formats.native import EXPECTED
from rtlgym.grading.checks.testbench import vectors
from rtlgym.grading.simulators.simulation import Run
from rtlgym.problem import Problem

_TEXT, _EVENTS = "text.log", "events.log"
_ENDINGS = ("capped", "timeout", "finish", "done")


@dataclass(frozen=True)
class Report:
    """What the testbench said."""

    passed: int
    failed: int
    first_failure: str
    ending: str | None
    time: int
    output: str


def read_report(problem: Problem, run: Run) -> Report:
    output = run.written[_TEXT].decode(errors="replace")
    events = [line.split() for line in run.written[_EVENTS].decode(errors="replace").splitlines()]
    times = {event[0]: int(event[1]) for event in events if len(event) == 2 and event[1].isdigit()}
    failed = sum(event[:1] == ["failed"] for event in events)
    lines = [line.strip() for line in output.split("\n") if line.strip()]
    complaints = [line for line in lines if line.upper().startswith(("FAIL", "ERROR", "FATAL"))]
    said = [f"The first: {line}" for line in complaints[:1]] or [f"It ended with: {line}" for line in lines[-1:]]
    if expected := expected_files(problem):
        files = [vectors.compare(name, text, run.written[name].decode(errors="replace")) for name, text in expected]
        passed, failed = sum(file[0] for file in files), sum(file[1] for file in files) or int(failed > 0)
        said = [file[2] for file in files if file[2]][:1] or said
    elif problem.pass_pattern is None:
        passed = sum(line.upper().startswith("PASS") for line in lines)
        failed += sum(line.upper().startswith("FAIL") for line in lines)
    else:
        passed = int(not failed and bool(re.search(problem.pass_pattern, output, re.MULTILINE)))
        failed = 1 - passed
    is_fatal = failed and any("FATAL:" in line for line in lines)
    ending = next((name for name in _ENDINGS if name in times), "fatal" if is_fatal else None)
    return Report(passed, failed, "".join(said), ending, times.get(ending or "", 0), output)


def expected_files(problem: Problem) -> list[tuple[str, str]]:
    """The files that the testbench must write, each with its text."""
    return [(name.removesuffix(EXPECTED), text) for name, text in problem.hidden.items() if name.endswith(EXPECTED)]


def written_files(problem: Problem) -> list[str]:
    """The files that a report is read from."""
    return [_TEXT, _EVENTS, *dict(expected_files(problem))]
