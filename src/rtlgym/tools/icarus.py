"""Calling Icarus Verilog's compiler from inside a job."""

import shlex

from rtlgym.tools.programs import ICARUS, find
from rtlgym.tools.sandbox import Job


def compiler_command(job: Job) -> list[str]:
    """`iverilog`, as `job` must call it."""
    path = find(ICARUS).path
    if shlex.quote(str(path)) == str(path):
        return [str(path)]
    # iverilog hands its own folder to a shell, unquoted.
    link = job.root / "tmp" / "ivl"
    if not link.is_symlink():
        link.symlink_to(path.parent.parent / "lib" / "ivl")
    return [str(path), "-B", job.inside("tmp/ivl")]
