"""What a testbench said on its own channel, or wrote to the files that the problem expects."""

import re
from dataclasses import dataclass

from rtlgym.formats.native import EXPECTED
from rtlgym.grading.checks.testbench import vectors
from rtlgym.grading.checks.testbench.lines import new_errors, tally
from rtlgym.grading.simulators.simulation import Files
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
    lines: list[str]
    unknown: dict[int, bool]
    """The watched conditions that were ever x, each with whether that lasted beyond the start."""

    @property
    def output(self) -> str:
        return "\n".join(self.lines)


def read_report(problem: Problem, written: Files, reference: Report | None = None) -> Report:
    """With the `reference`'s report, whatever else a right design does not cause is a failure too."""
    output = written[_TEXT].decode(errors="replace")
    events = [line.split() for line in written[_EVENTS].decode(errors="replace").splitlines()]
    times = {event[0]: int(event[1]) for event in events if len(event) == 2 and event[1].isdigit()}
    raised = sum(event[:1] == ["failed"] for event in events)
    lines = [line.strip() for line in output.split("\n") if line.strip()]
    complaints = new_errors(lines, reference.lines) if reference else []
    failed = max(raised, len(complaints))  # An `$error` prints such a line too.
    if expected := expected_files(problem):
        files = [vectors.compare(name, text, written[name].decode(errors="replace")) for name, text in expected]
        passed, failed = sum(file[0] for file in files), sum(file[1] for file in files) or int(failed > 0)
        said = [file[2] for file in files if file[2]]
    elif problem.pass_pattern is None:
        counted = tally(lines, reference.lines if reference else None)
        # An `ERROR` line beside each `FAIL` line, or a count of them, tells of the same failures.
        passed, failed = counted.passed, max(raised + counted.failed, failed)
        complaints, said = complaints + counted.complaints, []
    else:
        passed = int(not failed and bool(re.search(problem.pass_pattern, output, re.MULTILINE)))
        failed, said = 1 - passed, []
    telling = set(complaints) or {line for line in lines if line.upper().startswith(("FAIL", "ERROR", "FATAL"))}
    said += [f"The first: {line}" for line in lines if line in telling][:1]
    said += [f"It ended with: {line}" for line in lines[-1:]]
    is_fatal = failed and any("FATAL:" in line for line in lines)
    ending = next((name for name in _ENDINGS if name in times), "fatal" if is_fatal else None)
    return Report(passed, failed, "".join(said[:1]), ending, times.get(ending or "", 0), lines, _unknown(events))


def _unknown(events: list[list[str]]) -> dict[int, bool]:
    """Outputs may be x until a reset or the first data reaches them, so a few at the start are no fault."""
    rows = [map(int, event[1:]) for event in events if event[:1] == ["unknown"]]
    return {site: later > 0 or 3 * first > known for site, first, later, known in rows}


def expected_files(problem: Problem) -> list[tuple[str, str]]:
    """The files that the testbench must write, each with its text."""
    return [(name.removesuffix(EXPECTED), text) for name, text in problem.hidden.items() if name.endswith(EXPECTED)]


def written_files(problem: Problem) -> list[str]:
    """The files that a report is read from."""
    return [_TEXT, _EVENTS, *dict(expected_files(problem))]
