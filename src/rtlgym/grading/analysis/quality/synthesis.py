"""One design through Yosys and OpenSTA. There is no placement, so wires cost nothing."""

import json
import re
from dataclasses import dataclass, replace

from rtlgym.grading.admission.design import Design
from rtlgym.grading.analysis.circuit import refusal, report, top_of, yosys_job
from rtlgym.grading.context import GradingContext
from rtlgym.grading.render import render
from rtlgym.problem import Problem
from rtlgym.tools import liberty, opensta
from rtlgym.tools.limits import MIB, Limits
from rtlgym.tools.programs import Tool
from rtlgym.tools.sandbox import Job
from rtlgym.tools.yosys import run_yosys
from rtlgym.verdict import Quality

_LIMITS = Limits(cpu_seconds=60, memory_bytes=4096 * MIB)


@dataclass(frozen=True)
class Synthesis:
    quality: Quality
    top: str = ""
    gates: str = ""
    """The design as plain gates, in Verilog."""


def synthesize(problem: Problem, design: Design, library: liberty.Library | None, context: GradingContext) -> Synthesis:
    if (top := top_of(problem, design, context)) is None:
        return Synthesis(Quality(note="Neither the problem nor the design has one top module."))
    sta = opensta.find_opensta() if library else None
    shown = [*([library.path.parent] if library else []), *(sta.folders if sta else [])]
    with yosys_job(problem, context, *shown, design=design) as job:
        job.write("job", {"stand_ins.sv": render("analysis/templates/stand_ins.sv")})
        if library:
            (job.root / "job" / "cells.lib").symlink_to(library.path)
        script = render(
            "analysis/templates/synthesis.ys", side="design", top=top, library=library, has_opensta=sta is not None
        )
        if not (outcome := run_yosys(job, script, _LIMITS)).ok:
            return Synthesis(Quality(note=f"It does not synthesize: {refusal(job, outcome)}"))
        quality = _mapped(job, top, library.name, sta) if library else _unmapped(job)
        return Synthesis(quality, top, report(job, "gates.v"))


def _unmapped(job: Job) -> Quality:
    transistors = _statistics(job)["estimated_num_transistors"].rstrip("+")
    return Quality(float(transistors), library="transistors", note=liberty.MISSING)


def _mapped(job: Job, top: str, library: str, sta: Tool | None) -> Quality:
    statistics = _statistics(job)
    # A cell that the library lacks would count as free.
    if left := [kind for kind in statistics["num_cells_by_type"] if kind.startswith("$") and kind != "$scopeinfo"]:
        return Quality(library=library, note=f"The library has no cell for {', '.join(left)}.")
    quality = Quality(round(statistics.get("area", 0.0), 4), library=library)
    if sta is None:
        delay = re.search(r"Delay *= *([\d.]+) ps", report(job, "abc.txt"))
        note = f"{opensta.MISSING} The delay is ABC's, of the logic between registers."
        return replace(quality, delay=round(float(delay[1]) / 1000, 4) if delay else 0.0, note=note)
    if not statistics["num_cells"]:
        return replace(quality, delay=0.0, power=0.0)
    said = opensta.run_opensta(job, sta, render("analysis/templates/timing.tcl", top=top), _LIMITS).output
    slack, power = re.search(r"worst slack (?:max )?(\S+)", said), re.search(r"(?m)^Total(?: +(\d\S*)){4}", said)
    if not (slack and power):
        return replace(quality, note=f"OpenSTA failed: {said.strip()[:200]}")
    return replace(quality, delay=max(0.0, -float(slack[1])), power=round(1e6 * float(power[1]), 4))


def _statistics(job: Job) -> dict:
    return dict(json.loads(report(job, "area.json"))["design"])
