"""What happened in one run of a harness, gathered from the events that `inside` wrote."""

import contextlib
from collections.abc import Callable
from dataclasses import dataclass, field

from pydantic import BaseModel, ValidationError

from rtlgym.tools.limits import Outcome

_CANNOT_START = (4, 5, 126, 127)
"""The statuses of pytest for bad usage and for no tests, and of a shell for a command that it cannot run."""


class Event(BaseModel):
    event: str
    name: str = ""
    message: str = ""
    passed: bool = False
    count: int = 0
    code: int = 0
    log: str = ""


@dataclass
class Case:
    """One pytest function with one set of parameters, or whatever a service did outside any."""

    service: str
    name: str = ""
    events: list[Event] = field(default_factory=list)

    def all(self, *kinds: str) -> list[Event]:
        return [event for event in self.events if event.event in kinds]

    def calls(self, *tools: str) -> list[Event]:
        return [event for event in self.all("tool") if event.name in tools]

    @property
    def planned(self) -> int:
        return sum(event.count for event in self.all("plan"))

    @property
    def passed_tests(self) -> int:
        return min(self.planned, sum(event.passed for event in self.all("test")))

    @property
    def failed(self) -> bool:
        """It failed, even if the harness took no notice."""
        broke = self.all("failure", "unready", "hang") or any(call.code for call in self.calls("vvp", "yosys"))
        never_built = any(call.code for call in self.calls("iverilog")) and not self.planned
        return bool(broke) or never_built or self.passed_tests < self.planned

    @property
    def checks(self) -> tuple[int, int]:
        """Passed and total. Each cocotb test is one check, and so is a function that simulates nothing, as lint is."""
        if self.planned:
            return self.passed_tests, self.planned
        counts = self.failed or (bool(self.all("loaded", "tool")) and not self.calls("vvp") and bool(self.name))
        return int(counts and not self.failed), int(counts)

    @property
    def early_fault(self) -> str | None:
        """Why it failed before any test began, if until then nothing but a clean compile had seen the design."""
        seen = len(self.all("loaded")) > len(self.calls("iverilog", "vvp")) or self.calls("verilator", "yosys")
        if seen or self.planned or any(call.code for call in self.calls("iverilog")):
            return None
        causes = self.all("unready") if self.calls("vvp") else self.all("failure")
        if causes:
            return causes[0].message
        return "cocotb did not start in the simulator" if self.calls("vvp") and self.failed else None


@dataclass
class Record:
    cases: list[Case] = field(default_factory=list)
    outcomes: dict[str, Outcome] = field(default_factory=dict)
    """By service. One that never ran, because the verdict was settled, is missing."""

    def add(self, service: str, outcome: Outcome, read: Callable[[str], str]) -> None:
        """Add a service's run. `read` gives a file of its record."""
        cases = [Case(service)]
        for line in read("events").splitlines():
            with contextlib.suppress(ValidationError):  # a cap can cut the last line short
                event = Event.model_validate_json(line)
                if event.event == "case":
                    cases.append(Case(service, event.name))
                elif event.event == "tool" and event.code:
                    event.message = read(event.log)
                cases[-1].events.append(event)
        if outcome.code and not any(case.failed for case in cases):
            message = f"its command exited with status {outcome.code}"
            cases[0].events.append(Event(event="failure", message=message))
            if outcome.code not in _CANNOT_START:
                # A shell command may have read the design unseen.
                cases[0].events.append(Event(event="loaded"))
        self.cases += cases
        self.outcomes[service] = outcome

    def all(self, *kinds: str) -> list[Event]:
        return [event for case in self.cases for event in case.all(*kinds)]

    @property
    def lost_a_call(self) -> bool:
        """A tool's stand-in was ended before it could record the outcome, and not by the harness's own time limit."""
        timed_out = any("timeout" in event.message.lower() for event in self.all("failure"))
        return len(self.all("begun")) > len(self.all("tool")) and not timed_out

    def failed_calls(self, *tools: str) -> list[Event]:
        return [call for case in self.cases if case.failed for call in case.calls(*tools) if call.code]

    @property
    def checks(self) -> tuple[int, int]:
        return sum(case.checks[0] for case in self.cases), sum(case.checks[1] for case in self.cases)
