"""The probe, which stands between a stimulus and a design and writes the trace."""

from collections.abc import Collection, Mapping, Sequence

from rtlgym.grading.render import render
from rtlgym.grading.simulators.simulation import Run, SideBySide, Test
from rtlgym.grading.stimulus.random_inputs import Stimulus
from rtlgym.verilog.clocks import InputRoles
from rtlgym.verilog.ports import Port

TRACE = "trace.txt"


def probe_test(
    top: str,
    inputs: Sequence[Port],
    outputs: Sequence[Port],
    roles: InputRoles,
    stimulus: Stimulus,
    parameters: Mapping[str, object] | None = None,
    floating: Collection[str] = (),
) -> Test:
    """The test that writes the trace of `top` under `stimulus`. The `floating` outputs should be z at times."""
    ports = {"top": top, "inputs": inputs, "outputs": outputs, "roles": roles, "parameters": parameters}

    def text(tops: Sequence[str]) -> str:
        probe = render("checks/trace/probe.sv", **ports, tops=tops, skipped=stimulus.skipped, floating=floating)
        return f"`timescale 1ps/1ps\n{stimulus.text}{probe}"

    several = SideBySide(text, *(sum(port.width for port in side) for side in (inputs, outputs)))
    return Test(text(()), stimulus.tops, stimulus.files, [TRACE], expects_z=bool(floating), side_by_side=several)


def trace_text(run: Run) -> bytes:
    """What the probe wrote, with an x for each bit that was not the same in every rerun."""
    text = run.written[TRACE]
    for other in {files[TRACE] for files in run.rewritten} - {text}:
        text = bytes(bit if bit == again else ord("x") for bit, again in zip(text, other, strict=False))
    return text
