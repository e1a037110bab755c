"""Traces as a VCD file, for a waveform viewer."""

import io
from collections.abc import Mapping, Sequence

from vcd import VCDWriter

from rtlgym.grading.checks.trace.samples import Trace


def vcd_of_traces(reference: Trace, written: bytes) -> bytes:
    """The inputs, the reference's outputs, and those in the trace that a design has `written`."""
    actual = Trace.of(reference.inputs, reference.outputs, written)
    inputs, expected = zip(*reference.samples(), strict=True)
    sides = {"inputs": inputs, "expected": expected, "actual": [outputs for _, outputs in actual.samples()]}
    return vcd_of({side: {name: [row[name] for row in rows] for name in rows[0]} for side, rows in sides.items()})


def vcd_of(sides: Mapping[str, Mapping[str, Sequence[str]]], start: int = 0) -> bytes:
    """A scope for each side, and a nanosecond for each sample, so that the time is the sample's number."""
    file = io.StringIO()
    writer = VCDWriter(file, "1 ns", date="", init_timestamp=start)
    signals = {
        writer.register_var(side, name, "wire", len(samples[0])): samples
        for side, ports in sides.items()
        for name, samples in ports.items()
    }
    time = start
    for time, row in enumerate(zip(*signals.values(), strict=False), start):
        for signal, bits in zip(signals, row, strict=True):
            writer.change(signal, time, bits)
    writer.close(time + 1)
    return file.getvalue().encode()
