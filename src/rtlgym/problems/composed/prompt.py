"""A whole prompt: a telling of the behaviour and a layout of the ports, in somebody's voice."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from rtlgym.problems.composed.behaviour import MARK, Narrator, pick_telling
from rtlgym.problems.composed.design import Design, Signal
from rtlgym.problems.composed.interface import BLOCKS, PROSE, Interface
from rtlgym.problems.composed.names import Names
from rtlgym.problems.composed.phrases import capitalised, say, wording
from rtlgym.problems.families._choices import SeededRandom

_VOICES = {"request": 68, "ticket": 6, "letter": 5, "exercise": 6, "datasheet": 7, "chat": 8}


@dataclass(frozen=True)
class Prompt:
    text: str
    ports: tuple[Signal, ...]
    """In the order that the text suggests for declaring them."""
    telling: str
    layout: str
    voice: str


def write_prompt(design: Design, names: Names, rng: SeededRandom) -> Prompt:
    telling, layout, voice = pick_telling(design, rng), rng.weighted(BLOCKS | PROSE), rng.weighted(_VOICES)
    interface, sentences = Interface(design, names, rng), Narrator(design, names, telling, rng).sentences()
    if layout == "inline":
        sentences = interface.introduced(sentences)
    elif layout in PROSE:
        sentences.insert(0 if rng.chance(80) else len(sentences), interface.sentence(layout))
    if design.parameter:
        sentences.insert(0, say("notes.parameter", rng, name=names.parameter, n=design.parameter))
    if names.setting:
        sentences.insert(0, say("notes.setting", rng, x=names.setting))

    # Names go in last, so that none is given a capital.
    cased = str if voice == "chat" else capitalised
    body = _paragraph([cased(sentence) for sentence in sentences], rng)
    if layout in BLOCKS:
        lead, lines = interface.block(layout)
        block = cased(lead) + rng.pick("\n", "\n\n") * bool(lead) + lines
        body = f"{block}\n\n{body}" if rng.chance(75) else f"{body}\n\n{block}"
    gap = "\n\n" if "\n" in body else " "
    frame = wording(f"voices.{voice}", rng)
    frame.template = re.sub(r"[^~\n]+", lambda part: cased(part[0]), frame.template).replace("~", gap)
    frame.template = frame.template.replace("$body ", f"$body{gap}").replace(" $body", f"{gap}$body")
    quote = rng.pick("", "", "", "", "", "`", "`", '"', "'") if telling != "formulas" else ""
    module = rng.pick(quote, quote, "").join(["", names.module, ""])
    text = frame.substitute(body=body, name=module, number=rng.between(1, 60))
    by_number = {str(signal.number): name for signal, name in names.signals.items()}
    quote *= quote == "`" or rng.chance(30)
    text = re.sub(MARK + r"(\[\S+?\])?", lambda mark: f"{quote}{by_number[mark[1]]}{mark[3] or ''}{quote}", text)
    return Prompt(re.sub(r" +\n", "\n", text), tuple(interface.order), telling, layout, voice)


def _paragraph(sentences: Sequence[str], rng: SeededRandom) -> str:
    if len(sentences) > 2 and not any("\n" in sentence for sentence in sentences) and rng.chance(20):
        marker = rng.pick("-", "{}.", "R{}:")
        return "\n".join(f"{marker.format(number)} {sentence}." for number, sentence in enumerate(sentences, 1))
    text = "".join(f"\n{sentence}\n\n" if "\n" in sentence else f"{sentence}. " for sentence in sentences)
    return text.strip().replace("\n\n\n", "\n\n")
