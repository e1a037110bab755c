"""Finding valid/ready, AXI and Wishbone channels by their ports' names, and telling a model what is compared."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from rtlgym.module_test import Channel

_DIRECTION_MARK = re.compile(r"^[io]_|(?<=.)_(i|o|in|out)$")
_VALID = re.compile(r"(.*?)(?<!in)(?:valid|vld)(_.*|\d*)|(in)valid()")
_PAYLOAD_WORDS = frozenset(
    """data dat bits payload last keep strb wstrb user id dest addr adr address wdata rdata len size burst lock cache
    prot qos region resp sel result tag mask be we op opcode cmd instr insn idx index sop eop byte word value msg din
    dout cti bte""".split()  # noqa: SIM905
)
_NOT_PAYLOAD = re.compile(
    r"valid|vld|ready|rdy|clk|clock|rst|reset|flush|clear|clr|count|level|full|empty|busy|usage|wait|stall|idle|irq"
    r"|overflow|underflow|status|^(ack|en|enable|done|cyc|stb)$"
)
_AXI_RESPONSES = {"b": ("aw", "w"), "r": ("ar",)}


@dataclass(frozen=True)
class _Port:
    name: str
    is_input: bool

    @property
    def bare(self) -> str:
        """In lower case, and without the mark of its direction."""
        return _DIRECTION_MARK.sub("", self.name.lower().replace(".", "_"))


def find_channels(directions: Mapping[str, str]) -> tuple[Channel, ...]:
    """`directions` gives `input` or `output` for each port."""
    ports = [_Port(name, way == "input") for name, way in directions.items() if way in ("input", "output")]
    return (*_valid_ready(ports), *_wishbone(ports))


def _valid_ready(ports: Sequence[_Port]) -> Iterator[Channel]:
    matches = ((port, _VALID.fullmatch(port.bare)) for port in ports)
    stems = {port: (found[1] or found[3] or "", found[2] or "") for port, found in matches if found}
    taken: set[str] = set()
    for valid, (before, after) in sorted(stems.items(), key=lambda item: -len("".join(item[1]))):
        ready = _named(ports, not valid.is_input, f"{before}ready{after}", f"{before}rdy{after}")
        payload = tuple(name for name in _payload(ports, valid.is_input, before, after) if name not in taken)
        requests = [
            _named(ports, not valid.is_input, f"{before[:-1]}{request}valid{after}")
            for request in _AXI_RESPONSES.get(before[-1:], ())
        ]
        if ready or (payload and not valid.is_input):
            taken |= set(payload)
            yield Channel(valid.name, ready, payload, answers=tuple(filter(None, requests)) if all(requests) else ())


def _wishbone(ports: Sequence[_Port]) -> Iterator[Channel]:
    for cycle in (port for port in ports if port.bare.endswith("cyc")):
        before, way = cycle.bare.removesuffix("cyc"), cycle.is_input
        strobe, ack = _named(ports, way, f"{before}stb"), _named(ports, not way, f"{before}ack")
        stall = _named(ports, not way, f"{before}stall")
        if strobe and ack:
            request = Channel(strobe, stall or ack, _payload(ports, way, before, ""), bool(stall), cycle.name)
            yield replace(request, write=_named(ports, way, f"{before}we"))
            data = tuple(name for name in _payload(ports, not way, before, "") if "dat" in name.lower())
            yield Channel(ack, None, data, answers=(strobe,))


def _named(ports: Sequence[_Port], is_input: bool, *names: str) -> str | None:
    return next((port.name for port in ports if port.is_input == is_input and port.bare in names), None)


def _payload(ports: Sequence[_Port], is_input: bool, before: str, after: str) -> tuple[str, ...]:
    """After a prefix such as `out_`, any one word will do. Otherwise only the words that usually name data."""

    def is_payload(bare: str) -> bool:
        if not (f"{bare}_".startswith(before) and bare.endswith(after)):
            return False
        words = bare[len(before) : len(bare) - len(after)].split("_")
        has_stem = before.endswith("_") or after.startswith("_")
        is_known = words[0].rstrip("0123456789") in _PAYLOAD_WORDS
        return not _NOT_PAYLOAD.search(words[0]) and (is_known or (has_stem and len(words) == 1))

    return tuple(port.name for port in ports if port.is_input == is_input and is_payload(port.bare))


def what_is_compared(channels: Sequence[Channel], directions: Mapping[str, str], in_order: bool) -> str:
    """For the prompt. It is empty where there is no channel, and so nothing to add."""
    if not channels:
        return ""
    sent = [channel for channel in channels if directions[channel.valid] == "output"]
    if in_order:
        valids = ", ".join(f"`{channel.valid}`" for channel in sent)
        return (
            f"The test follows each handshake, and compares the transfers on {valids} in order, whatever their "
            "latency. A transfer that is offered must stay as it is until it is taken. No other output is compared."
        )
    lines = ["The test follows each handshake, and compares the outputs with a reference's in every cycle."]
    for channel in (channel for channel in sent if channel.payload):
        names = ", ".join(f"`{name}`" for name in channel.payload)
        verb = "is" if len(channel.payload) == 1 else "are"
        lines.append(f"{names} {verb} compared only while `{channel.valid}` is 1.")
    if any(channel.write for channel in channels):
        lines.append("Wishbone's write data is compared only in writes, and its read data only in reads.")
    return " ".join(lines)
