"""Samples of a trace in words, for feedback and for a terminal."""

from collections.abc import Mapping

from rtlgym.grading.checks.trace.samples import agree
from rtlgym.verdict import Mismatch


def describe(mismatch: Mismatch) -> str:
    """The inputs of the wrong sample, and the outputs that are wrong in it."""
    wrong = [
        f"{name} is {literal(mismatch.actual[name])}, expected {literal(bits)}"
        for name, bits in mismatch.expected.items()
        if _differ(bits, mismatch.actual[name])
    ]
    return f"{f', with {values(mismatch.inputs)}' if mismatch.inputs else ''}: {'; '.join(wrong[:4])}."


def values(ports: Mapping[str, str]) -> str:
    return ", ".join(f"{name}={literal(bits)}" for name, bits in list(ports.items())[:16])


def literal(bits: str) -> str:
    if len(bits) == 1:
        return bits
    digits = f"h{int(bits, 2):0{(len(bits) + 3) // 4}x}" if len(bits) > 8 and not bits.strip("01") else f"b{bits}"
    return f"{len(bits)}'{digits if len(digits) <= 65 else f'{digits[:32]}...{digits[-32:]}'}"


def window_table(mismatch: Mismatch) -> str:
    """A row for each sample around the wrong one. An output that is wrong shows what was expected beside it."""
    inputs, expected, actual = (mismatch.window[side] for side in ("inputs", "expected", "actual"))
    columns = [[name, *map(literal, samples)] for name, samples in inputs.items()]
    columns += [[name, *map(_output, samples, actual[name])] for name, samples in expected.items()]
    numbers = range(mismatch.start, mismatch.start + len(columns[0]) - 1)
    columns.insert(0, ["  sample", *(f"{'>' if number == mismatch.sample else ' '} {number}" for number in numbers)])
    padded = [[cell.ljust(max(map(len, column))) for cell in column] for column in columns]
    return "\n".join("  ".join(row).rstrip() for row in zip(*padded, strict=True))


def _output(expected: str, actual: str) -> str:
    return f"{literal(actual)} (expected {literal(expected)})" if _differ(expected, actual) else literal(actual)


def _differ(expected: str, actual: str) -> bool:
    return not agree(expected.encode(), actual.encode())
