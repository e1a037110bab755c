"""Turning into x whatever of a reference's trace its protocols leave open."""

from collections import deque
from collections.abc import Iterator, Sequence

from rtlgym.grading.stimulus.lanes import ONE, Bits, Lane
from rtlgym.grading.stimulus.random_inputs import HandshakeRules


def rows_of(text: bytes, width: int) -> list[bytes]:
    return [text[start : start + width] for start in range(0, len(text), width)]


def masked(text: bytes, width: int, input_bits: int, rules: HandshakeRules, settling: int) -> bytes:
    """In the first `settling` samples, the first reset has not taken hold."""
    rows, result = rows_of(text, width), bytearray(text)
    spans = [(index, Bits("", input_bits, width - input_bits)) for index in range(min(settling, len(rows)))]
    for lane in (lane for lane in rules.lanes if not lane.is_input and lane.payload):
        spans += _open_in(lane, rows, rules)
    for index, bits in spans:
        result[index * width + bits.start : index * width + bits.end] = b"x" * bits.width
    return bytes(result)


def merged(text: bytes, other: bytes) -> bytes:
    """With an x wherever the two differ."""
    differs = (int.from_bytes(text) ^ int.from_bytes(other)).to_bytes(len(text)).translate(b"\0" + b"\xff" * 255)
    mask = int.from_bytes(differs)
    return (int.from_bytes(text) & ~mask | int.from_bytes(b"x" * len(text)) & mask).to_bytes(len(text))


def open_bytes(lane: Lane, row: bytes) -> Iterator[Bits]:
    """The bytes of a transfer's data that its `keep` or `strb` leaves out."""
    if lane.strobes:
        data, enables = lane.strobes
        for byte in range(enables.width):
            if row[enables.start + byte] != ONE:
                yield Bits(data.name, data.start + 8 * byte, 8)


def _open_in(lane: Lane, rows: Sequence[bytes], rules: HandshakeRules) -> Iterator[tuple[int, Bits]]:
    request = next((other for other in lane.answers if other.write is not None), None)
    writes = _answers_a_write(lane, request, rows, rules) if request else [False] * len(rows)
    for index, row in enumerate(rows):
        if not lane.offers(row):
            yield from ((index, bits) for bits in lane.payload)
        elif writes[index] or (lane.write is not None and row[lane.write] != ONE):
            yield from ((index, bits) for bits in lane.data)
        else:
            yield from ((index, bits) for bits in open_bytes(lane, row))


def _answers_a_write(answer: Lane, request: Lane, rows: Sequence[bytes], rules: HandshakeRules) -> list[bool]:
    """For each sample, whether the oldest Wishbone request that is still open is no read."""
    pending: deque[bool] = deque()
    result = []
    for row, following in zip(rows, [*rows[1:], rows[-1]], strict=True):
        is_write = request.write is not None and row[request.write] == ONE
        result.append(pending[0] if pending else is_write or not request.offers(row))
        if request.is_edge(row, following):
            pending += [is_write] * request.passes(row)
            is_reset = any((row[column] == ONE) == level for column, level in rules.resets)
            if is_reset or (request.cycle is not None and row[request.cycle] != ONE):
                pending.clear()
            elif pending and answer.offers(row):
                pending.popleft()
    return result
