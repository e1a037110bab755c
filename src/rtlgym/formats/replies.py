"""Finding the code in a reply: in fences, in `<answer>` tags, in CVDP's JSON, or bare among prose."""

import json
import re
from dataclasses import dataclass
from pathlib import PurePosixPath

from rtlgym.verilog.names import ends_unit, unit_spans
from rtlgym.verilog.syntax import Source

_LANGUAGES = ("", "verilog", "systemverilog", "system_verilog", "system-verilog", "sv", "v", "svh", "vh")
_FENCE = re.compile(r"(?P<fence>`{3,}|^[ \t]*~{3,})[ \t]*(?P<label>[\w+#.-]*)(?P<info>[^\n`]*)", re.MULTILINE)
_QUOTED_TAG = re.compile(r"(?<!`)`(?:</?think>)+`(?!`)")
_MAX_PREAMBLE_LINES = 100


@dataclass(frozen=True)
class Block:
    """A stretch of a reply that may be code."""

    text: str
    closed: bool = True
    """It is inside a closed fence or answer tag."""
    fenced: bool = True
    caption: str = ""
    """The words just before it and its first line, where a file's name may be."""


def code_blocks(reply: str) -> list[Block]:
    """The blocks of the reply's final answer, in order. What is inside `<think>` is a draft."""
    text = reply.replace("\r\n", "\n").replace("\ufeff", "").replace("\0", " ")
    text = _QUOTED_TAG.sub("", text).rpartition("</think>")[2].partition("<think>")[0]
    _, opened, answer = text.rpartition("<answer>")
    answer, closed, _ = answer.partition("</answer>")
    tagged = _blocks(answer, bool(closed)) if opened else []
    return tagged if any(has_code(block.text) for block in tagged) else _blocks(text, closed=False)


def _blocks(text: str, closed: bool) -> list[Block]:
    if files := _json_files(text):
        return files
    fenced = _fenced(text, closed)
    return fenced if any(has_code(block.text) for block in fenced) else [Block(text, closed, fenced=False)]


def _fenced(text: str, closed: bool) -> list[Block]:
    blocks, position = [], 0
    while opening := _FENCE.search(text, position):
        fence, label = opening["fence"].strip(), opening["label"].lower()
        if opening.start() and text[opening.start() - 1] == " " and opening[0].rstrip().endswith((".", ":", "!", "?")):
            position = opening.end()  # A sentence that speaks of a fence.
            continue
        # Code may start on the fence's own line.
        start = opening.end() + 1
        if label == "module" or opening["info"].lstrip().startswith("module "):
            label, start = ("", opening.start("label")) if label == "module" else (label, opening.start("info"))
        end = _closing(text, fence, start)
        code = text[start:end] if end >= 0 else text[start:]
        if label in _LANGUAGES or label.endswith((".v", ".sv")):
            before = text[position : opening.start()].strip().rpartition("\n")[2]
            first = code.lstrip().partition("\n")[0]
            caption = f"{before} {opening['label']}{opening['info']} {first if first.startswith('/') else ''}"
            blocks.append(Block(code, closed or end >= 0, caption=caption))
        position = end + len(fence) if end >= 0 else len(text)
    return blocks


def _closing(text: str, fence: str, start: int) -> int:
    """Where the fence closes, or -1. Backticks in the middle of a comment do not close it."""
    found = re.compile(rf"(//[^\n`]*`+(?=[ \t]*\w)[^\n]*)|{fence}").finditer(text, start)
    return next((match.start() for match in found if not match[1]), -1)


def _json_files(text: str) -> list[Block]:
    """The files of CVDP's `{"code": [{"<file>": "<text>"}]}`."""
    starts = list(re.finditer(r'\{\s*"code"\s*:', text))
    try:
        code = json.JSONDecoder(strict=False).raw_decode(text, starts[-1].start())[0]["code"] if starts else []
    except (ValueError, RecursionError):
        return []
    entries = code if isinstance(code, list) else [code]
    files = [file for entry in entries if isinstance(entry, dict) for file in entry.items()]
    return [Block(content, caption=name) for name, content in files if isinstance(content, str)]


def names_file(block: Block, target: str) -> bool:
    return PurePosixPath(target).name in re.findall(r"[\w.-]*\w", block.caption)


def has_code(text: str) -> bool:
    """The text starts or ends a module or package."""
    return bool(unit_spans(text)) or ends_unit(text)


def without_prose(text: str) -> str:
    """A bare reply's modules, each with the lines before it that are Verilog too."""
    if _is_verilog(text):
        return text
    spans = unit_spans(text)
    pieces, position = [], 0
    for _, start, end in [span for span in spans if span[2]] or spans[-1:]:
        lines = text[position:start].split("\n")[-_MAX_PREAMBLE_LINES:]
        tails = ("\n".join(lines[skipped:]) for skipped in range(len(lines) + 1))
        pieces += [next(tail for tail in tails if _is_verilog(tail)), text[start:end], "\n"]
        position = end or len(text)
    return "".join(pieces)


def _is_verilog(text: str) -> bool:
    """An included file is not at hand yet, so its line is taken on trust."""
    lines = (line for line in text.split("\n") if not line.lstrip().startswith("`include"))
    return not Source("\n".join(lines)).errors()
