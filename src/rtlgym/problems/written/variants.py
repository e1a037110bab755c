"""A written problem under other names and at another width.

A name often carries part of the specification, as `cout` or `rst_n` does. So a new name always contains the old one.
"""

import re
from collections.abc import Callable, Mapping, Sequence

from rtlgym.problems.families._choices import SeededRandom
from rtlgym.problems.vocabulary import camel_case, one_of, vocabulary
from rtlgym.verilog.names import rename

_WORD = re.compile(r"(?<![\w$])(?<!\w')[A-Za-z_]\w*")
"""Not the digits of a literal such as `4'b1010`, and not the end of "it's"."""


def new_names(top: str, ports: Sequence[str], text: str, rng: SeededRandom) -> dict[str, str]:
    """New names for `top`, unless it is empty, and for `ports`. None is a word that `text` already has."""
    head, noun, tail = (one_of(vocabulary()[part], rng) for part in ("module_heads", "nouns", "module_tails"))
    module = rng.pick(f"{head}_{top}", f"{noun}_{top}", f"{top}_{tail}", f"{top}_v{rng.between(2, 9)}")
    camel = camel_case(module)
    names = {top: rng.pick(module, module, camel, camel[0].upper() + camel[1:])} if top else {}
    prefix, digit = one_of(vocabulary()["nouns"], rng)[: rng.pick(1, 2, 3, 6)], rng.between(0, 3)
    conventions: Sequence[Callable[[str], str]] = (
        str.upper,
        lambda name: camel_case(name)[0].upper() + camel_case(name)[1:],
        lambda name: f"{prefix}_{name}",
        lambda name: camel_case(f"{prefix}_{name}"),
        lambda name: f"{name}_{digit}",
    )
    convention, share = rng.pick(*conventions), rng.pick(100, 100, 50)
    names |= {port: convention(port) for port in ports if rng.chance(share)}
    taken, wanted = set(_WORD.findall(text)), list(names.values())
    return {old: new for old, new in names.items() if new not in taken and wanted.count(new) == 1}


def renamed(prompt: str, reference: str, names: Mapping[str, str]) -> tuple[str, str]:
    return _WORD.sub(lambda word: names.get(word[0], word[0]), prompt), rename(reference, names)


def resized(text: str, old: int, new: int) -> str:
    """For a prompt or a reference in which the number `old` means nothing but the width of the data."""
    pattern = rf"\[{old - 1}:0\]|\b{old}\b"
    return re.sub(pattern, lambda match: f"[{new - 1}:0]" if match[0].startswith("[") else str(new), text)
