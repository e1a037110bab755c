"""The `--protocol` flag, which `grade` and `eval` share."""

from typing import Annotated

import typer

from rtlgym.grading.settings import Protocol

ProtocolChoice = Annotated[
    Protocol,
    typer.Option("--protocol", help="rtlgym: the truest verdict. official: the benchmark's own, faults included."),
]
