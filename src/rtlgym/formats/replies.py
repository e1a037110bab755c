"""Finding the code in a reply: in fences, in `<answer>` tags, in CVDP's JSON, or bare among prose.

Blocks are returned as they were written. Models break Markdown's rules too often for a Markdown parser to serve.
"""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from rtlgym.formats.prose import blanked, find_units, without_prose
from rtlgym.formats.skeletons import is_skeleton
from rtlgym.verilog.names import ends_unit, unit_spans

_LANGUAGES = ("", "verilog", "systemverilog", "system_verilog", "system-verilog", "sv", "v", "svh", "vh")
_SUFFIXES = (".v", ".sv", ".vh", ".svh")
_FENCE = re.compile(r"(?P<fence>`{3,}|^[ \t]*~{3,})[ \t]*(?P<label>[\w+#.-]*)(?P<info>[^\n`]*)", re.MULTILINE)
_OPENS_AGAIN = re.compile(r"(?:system-?)?(?:verilog|sv)[ \t]*\n", re.IGNORECASE)
_CODE_ON_FENCE_LINE = re.compile(r"[ \t]*(?:\[BEGIN\][ \t]*)?(?:module|package|interface|typedef) ")
_COMMENT_OR_STRING = r'(?<!:)//[^\n]*|(?<![\w.])/\*(?:(?!/\*|\n[ \t]*```).)*?\*/|"[^"\n]*"'
_QUOTED_TAG = re.compile(r"(?<!`)`(?:</?think(?:ing)?>)+`(?!`)|(?<=\w )</?think(?:ing)?>(?= (?:tags?|blocks?)\b)")
_BLOCK_QUOTE = re.compile(r"(?:^[ \t]*(?:[-*+] |\d+[.)] )?>[^\n]*\n?)+", re.MULTILINE)
_QUOTE_MARK = re.compile(r"^[ \t]*(?:[-*+] |\d+[.)] )?>(?:[ \t]*>)* ?", re.MULTILINE)


@dataclass(frozen=True)
class Block:
    """A stretch of a reply that may be code."""

    text: str
    closed: bool = True
    """It is inside a closed fence or answer tag."""
    fenced: bool = True
    caption: str = ""
    """The words just before it and its first line, where a file's name may be."""
    is_file: bool = True
    """It was given as a file's whole text, so nothing in it is prose."""


def final_answer(reply: str) -> str:
    """The reply without its reasoning. Reasoning that never ends leaves nothing after it."""
    text = _QUOTED_TAG.sub("", reply.replace("\r\n", "\n").replace("\ufeff", "").replace("\0", " "))
    for tag in ("think", "thinking"):
        start, end = f"<{tag}>", f"</{tag}>"
        if ends := _tags(text, end):
            text = text[ends[-1] + len(end) :]
        # Reasoning may end on a line that looks like a comment.
        if (starts := _tags(text, start)) and end in text[starts[0] :]:
            text = text[starts[0] :].partition(end)[2]
            starts = _tags(text, start)
        text = text[: starts[0]] if starts else text
    return text


def code_blocks(reply: str) -> list[Block]:
    """The blocks of the reply's final answer. Of two that hold the same module, the later one counts."""
    text = _BLOCK_QUOTE.sub(_unquoted, final_answer(reply))
    if starts := _tags(text, "<answer>"):
        answer = text[starts[-1] + len("<answer>") :]
        end = min(_tags(answer, "</answer>"), default=answer.rfind("</answer>"))
        tagged = _blocks(answer[:end], closed=True) if end >= 0 else _blocks(answer, closed=False)
        if any(has_code(block.text) for block in tagged):
            return tagged
    return _blocks(text, closed=False)


def only_code(block: Block) -> Block:
    """The block without the prose, markers and examples around its units."""
    return block if block.is_file else replace(block, text=without_prose(block.text, block.fenced))


def without_skeletons(blocks: Sequence[Block]) -> Iterator[Block]:
    """The blocks without the skeletons and cut-off copies of a unit that they have already given in full."""
    versions: dict[str, str] = {}
    for block in blocks:
        pieces, done = [], 0
        for unit in () if block.is_file else find_units(block.text):
            text = block.text[unit.start : unit.end]
            is_cut_off = not (unit.is_whole or block.closed)
            if unit.name in versions and (is_cut_off or (unit.is_whole and is_skeleton(text, versions[unit.name]))):
                pieces += [block.text[done : unit.start], blanked(text)]
                done = unit.end
            elif unit.is_whole:
                versions[unit.name] = text
        yield replace(block, text="".join([*pieces, block.text[done:]]))


def names_file(block: Block, target: str) -> bool:
    return PurePosixPath(target).name in re.findall(r"[\w.-]*\w", block.caption)


def has_code(text: str) -> bool:
    """The text starts or ends a module or package."""
    return bool(unit_spans(text)) or ends_unit(text) or bool(_whole_units(text))


def _tags(text: str, tag: str) -> list[int]:
    """Where the tag stands, other than in a comment or a string."""
    found = re.finditer(f"{_COMMENT_OR_STRING}|({tag})", text, re.DOTALL) if tag in text else ()
    return [match.start() for match in found if match[1]]


def _unquoted(quote: re.Match[str]) -> str:
    """A line of Verilog may start with `>` too, but such lines never hold a fence or a whole module."""
    plain = _QUOTE_MARK.sub("", quote[0])
    return plain if re.search(r"^[ \t]*(```|~~~)", plain, re.MULTILINE) or _whole_units(plain) else quote[0]


def _whole_units(text: str) -> set[str]:
    return {unit.name for unit in find_units(text) if unit.is_whole}


def _blocks(text: str, closed: bool) -> list[Block]:
    if files := _json_files(text):
        return files
    fenced, others = _fenced(text, closed)
    if not any(has_code(block.text) for block in fenced):
        return [Block(text, closed, fenced=False, is_file=False)]
    if any(ends_unit(block.text) and not _whole_units(block.text) for block in fenced):
        return fenced  # The body of a module whose header is in the prompt.
    # A module may stand outside the fences, or under a wrong label, while only its testbench is fenced.
    last, others = others[-1], [other for other in others if _whole_units(other)]
    units = [(unit, block.text) for block in fenced for unit in find_units(block.text) if unit.is_whole and others]
    known = {unit.name for unit, code in units if not is_skeleton(code[unit.start : unit.end])}
    unfenced = [Block(other, closed, fenced=False, is_file=False) for other in others if _whole_units(other) - known]
    marked = Block(last[last.find("[BEGIN]") :] if "[BEGIN]" in last else "", closed, fenced=False, is_file=False)
    return [*unfenced, *fenced, *[marked] * bool(_whole_units(marked.text))]


def _fenced(text: str, closed: bool) -> tuple[list[Block], list[str]]:
    """The fences that may hold Verilog, and the stretches of text around them."""
    blocks, others, position, done = [], [], 0, 0
    while opening := _FENCE.search(text, position):
        fence, label = opening["fence"].strip(), opening["label"].lower()
        inline = [part for part in ("label", "info") if _CODE_ON_FENCE_LINE.match(text, opening.start(part))]
        if not inline and _is_only_mentioned(opening):
            position = opening.end()
            continue
        start = opening.start(inline[0]) if inline else opening.end() + 1
        end = _closing(text, fence, start)
        code = text[start:end] if end >= 0 else text[start:]
        after = len(text) if end < 0 else end if _OPENS_AGAIN.match(text, end + len(fence)) else end + len(fence)
        if label in _LANGUAGES or label.endswith(_SUFFIXES) or "label" in inline:
            before = text[position : opening.start()].strip().rpartition("\n")[2]
            first = code.lstrip().partition("\n")[0]
            names_a_file = first.startswith("/") or first.rstrip(":*-= ").endswith(_SUFFIXES)
            caption = f"{before} {opening['label']}{opening['info']} {first if names_a_file else ''}"
            blocks.append(Block(code, closed or end >= 0, caption=caption, is_file=False))
            others.append(text[done : opening.start()])
            done = after
        position = after
    return blocks, [*others, text[done:]]


def _is_only_mentioned(opening: re.Match[str]) -> bool:
    """The fence is in a comment, in quotation marks, or in a sentence that speaks of it."""
    before = opening.string[max(opening.start() - 200, 0) : opening.start()].rpartition("\n")[2]
    if re.search(r"(?:^|\s)(?://|/\* )", before):
        return True
    if before.endswith(tuple("\"'(\u201c\u2018")):
        return bool(opening["info"].strip())
    is_sentence = opening[0].rstrip().endswith((".", ":", "!", "?")) or opening.string.startswith("`", opening.end())
    return before.endswith(" ") and is_sentence


def _closing(text: str, fence: str, start: int) -> int:
    """Where the fence closes, or -1. Backticks that end a comment close it only if nothing else does."""
    in_comment = -1
    for match in re.compile(f"{_COMMENT_OR_STRING}|({fence})", re.DOTALL).finditer(text, start):
        if match[1]:
            return in_comment if in_comment >= 0 and _OPENS_AGAIN.match(text, match.end()) else match.start()
        if match[0].rstrip().endswith(fence):
            in_comment = match.start() + match[0].rindex(fence)
    return in_comment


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
