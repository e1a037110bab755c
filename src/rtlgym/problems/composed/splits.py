"""Which designs are for training, which for testing, and which are withheld because a benchmark has them too."""

from functools import cache
from pathlib import Path

from rtlgym.problems.composed.design import Design, Operation, nodes
from rtlgym.problems.families._choices import stable_hash

WITHHELD = Path(__file__).with_name("withheld.txt")
"""Fingerprints, which `benchmarks/withhold.py` writes. They let a training run stay clean without the benchmarks."""

_ONE_TEST_DESIGN_IN, _ONE_RL_DESIGN_IN = 8, 5


def fingerprint(design: Design) -> str:
    """Of a design's parts and their widths, and not of how they are wired, named or told.

    So designs that differ only in the order of their operands or of their blocks have the same one.
    """
    parts = [f"{type(block).__name__} {block.target.width}" for block in design.blocks]
    for node in (node for block in design.blocks for node in nodes(block)):
        detail = f"{node.operator} {node.amount}" if isinstance(node, Operation) else getattr(node, "value", "signal")
        parts.append(f"{detail} {node.width}")
    parts += [str(state.successors) for block in design.blocks for state in getattr(block, "states", ())]
    if design.clocking and design.clocking.reset:
        parts.append(f"reset {design.clocking.asynchronous} {design.clocking.active_low}")
    return f"{stable_hash(','.join(sorted(parts))):064x}"[:10]


def split_of(design: Design) -> str:
    return "train" if _is_elementary(design) or int(fingerprint(design), 16) % _ONE_TEST_DESIGN_IN else "test"


def part_of(design: Design) -> str:
    return "sft" if _is_elementary(design) or int(fingerprint(design), 16) % _ONE_RL_DESIGN_IN else "rl"


def _is_elementary(design: Design) -> bool:
    """Single gates and flip-flops of one bit are too few to divide."""
    return (design.size <= 2 or bool(design.title)) and all(port.width == 1 for port in design.ports)


def is_withheld(design: Design) -> bool:
    return fingerprint(design) in _withheld()


@cache
def _withheld() -> frozenset[str]:
    return frozenset(WITHHELD.read_text(encoding="ascii").split())
