"""The record of one service's run: one JSON object a line, which `tool.sh` appends to as well."""

import json
import os
import re
from pathlib import Path
from typing import Any

MISSING_SIGNAL = re.compile(r"^(?:Attribute|Key)Error: '?(\w+) contains no (?:child )?object named (\w+)")


def is_control_run() -> bool:
    """This run has no design. It only counts the tests, and shows whether the harness can reach them."""
    return "RTLGYM_CONTROL_RUN" in os.environ


def is_official_run() -> bool:
    """This run is judged by exit status alone, as CVDP judges it."""
    return "RTLGYM_OFFICIAL" in os.environ


def note(event: str, log: str = "events", **facts: object) -> None:
    with Path(os.environ["RTLGYM_RECORD"], log).open("a") as file:
        file.write(json.dumps({"event": event, **facts}) + "\n")


def this_case() -> list[dict[str, Any]]:
    """The events since pytest last started a test function."""
    events = Path(os.environ["RTLGYM_RECORD"], "events").read_text()
    lines = events.rpartition('{"event": "case"')[2].splitlines()[1:]
    return [json.loads(line) for line in lines]
