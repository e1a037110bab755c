"""Guessing why a design is wrong from where its trace differs: around resets, by a shift in time, or anywhere.

Two causes can leave the same trace. A counter that starts one too high is also a counter that is a cycle early.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from rtlgym.verdict import Pattern

CARED = bytes.maketrans(b"01zx", b"\xff\xff\xff\x00")

_SHIFTS = ((1, Pattern.LATE), (-1, Pattern.EARLY), (2, Pattern.LATE), (-2, Pattern.EARLY))
_WAKE_SAMPLES = 20


@dataclass(frozen=True)
class Excerpt:
    """A stretch of two traces, as one entry a sample."""

    expected: Sequence[bytes]
    actual: Sequence[bytes]
    high: Sequence[bool]
    """The clock is 1, or there is none."""
    asserted: Sequence[bool]
    """Some reset is asserted."""


def pattern_of(excerpt: Excerpt) -> Pattern:
    # Each bit is a byte, so that 0, 1, x and z all differ.
    numbers = {bits: int.from_bytes(bits) for bits in {*excerpt.expected, *excerpt.actual}}
    masks = {bits: int.from_bytes(bits.translate(CARED)) for bits in set(excerpt.expected)}
    expected, actual = ([numbers[bits] for bits in side] for side in (excerpt.expected, excerpt.actual))
    cared = [masks[bits] for bits in excerpt.expected]
    errors = [(want ^ got) & mask for want, got, mask in zip(expected, actual, cared, strict=True)]
    # Of the four characters, only x and z have the bit 0x40.
    unknown_bits = int.from_bytes(b"\x40" * len(excerpt.expected[0]))
    unknown = [bool(error & got & unknown_bits) for error, got in zip(errors, actual, strict=True)]
    wrong = len(errors) - errors.count(0)
    if 2 * sum(unknown) > wrong:
        return Pattern.UNKNOWN_VALUE
    edges = _edges_in_reset(excerpt)
    resetting = [bool(count) or now for count, now in zip(edges, excerpt.asserted, strict=True)]
    if shift := _shift(excerpt.high, resetting, errors, expected, actual, cared):
        # A counter with the wrong reset value is shifted too, but it is wrong even after a long reset.
        settled = [error for error, count in zip(errors, edges, strict=True) if count > 1]
        return Pattern.RESET if len(settled) > 2 and len(set(settled)) == 1 and settled[0] else shift
    # A design that is not reset is x in reset. One with the wrong polarity moves only then.
    moves = len({got for got, near in zip(actual, resetting, strict=True) if not near}) > 1
    if any(is_unknown and count for is_unknown, count in zip(unknown, edges, strict=True)) or (
        len(set(actual)) > 1 and not moves
    ):
        return Pattern.RESET
    is_inverted = len(set(errors) - {0}) == 1 and wrong == len(cared) - cared.count(0)
    return Pattern.RESET if not is_inverted and _follows_reset(errors, edges, resetting) else Pattern.LOGIC


def _edges_in_reset(excerpt: Excerpt) -> list[int]:
    """For each sample, how many of the last rising edges in a row found a reset asserted."""
    counts = [0]
    for (was_high, is_high), asserted in zip(pairwise(excerpt.high), excerpt.asserted, strict=False):
        counts.append((counts[-1] + 1) * asserted if is_high and not was_high else counts[-1])
    return counts


def _shift(
    high: Sequence[bool],
    resetting: list[bool],
    errors: list[int],
    expected: list[int],
    actual: list[int],
    cared: list[int],
) -> Pattern | None:
    """Whether the bits that go wrong are right a cycle or two away, just before each rising edge."""
    ever_wrong = 0
    for error in set(errors):
        ever_wrong |= error
    samples = [at for at in range(4, len(errors) - 4) if not high[at] and not any(resetting[at - 4 : at + 5])]
    wrong = sum(errors[at] != 0 for at in samples)
    for cycles, pattern in _SHIFTS:
        left = sum((expected[at] ^ actual[at + 2 * cycles]) & cared[at] & ever_wrong != 0 for at in samples)
        if wrong > 1 and 10 * left < wrong:
            return pattern
    return None


def _follows_reset(errors: list[int], edges: list[int], resetting: list[bool]) -> bool:
    """Whether the design is wrong in reset as often as anywhere, or starts to go wrong only at or just after one."""
    inside = [error != 0 for error, count in zip(errors, edges, strict=True) if count]
    outside = [error != 0 for error, near in zip(errors, resetting, strict=True) if not near]
    if inside and outside and sum(inside) / len(inside) >= max(0.9, sum(outside) / len(outside)):
        return True
    starts = [at for at, (before, error) in enumerate(pairwise([0, *errors])) if error and not before]
    if sum(resetting[at] for at in starts) > 0.7 * len(starts):
        return True
    # The wrong state may take a few cycles to show, and some more to be forgotten.
    wake = [any(resetting[max(0, at - _WAKE_SAMPLES) : at + 1]) for at in range(len(errors))]
    in_wake = [wake[at] for at, error in enumerate(errors) if error]
    was_right_for_long = starts[0] > 3 * _WAKE_SAMPLES
    return sum(wake) < len(wake) / 2 and (in_wake[0] if was_right_for_long else sum(in_wake) > 0.95 * len(in_wake))
