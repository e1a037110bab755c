"""Telling Verilog from the prose, markers and examples around it.

Prose cannot be lexed, since a `/*` or a quotation mark in it would swallow the code. So it is scanned by patterns.
Nothing inside a module is ever changed.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from rtlgym.verilog.syntax import Source

_KINDS = "module|package|interface|program|primitive"
_NAME = r"(?:[A-Za-z_][\w$]*+|\\\S++)"
_COMMENT = r"//[^\n]*+|/\*(?:(?!/\*|\n[ \t]*```).)*?\*/"
_GAP = rf"(?:\s|{_COMMENT})*+"
_START = rf"\b(?P<kind>{_KINDS})\b{_GAP}(?:automatic\s+)?(?P<name>{_NAME}){_GAP}(?=[(#;]|import\b)"
_LINE_START = r"^[ \t]*+"
_DEFINE = r"`define(?:\\\n|[^\n])*+"
_NEXT_UNIT = re.compile(
    rf"(?:^|(?<=\s))//[^\n]*+|{_LINE_START}(?:{_COMMENT}|{_DEFINE})|{_START}", re.DOTALL | re.MULTILINE
)
_HEADER_REST = re.compile(r";|import\b|#\s*\(|\(\s*(?:input\b|output\b|/[/*])|\([^;()]{0,4000}+\)\s*;")
_END = rf"(?<![`$])\bend(?P<ends>{_KINDS})\b(?P<label>[ \t]*:[ \t]*{_NAME})?"
_UNIT_END = re.compile(rf'{_COMMENT}|"(?:\\.|[^"\n\\])*+"|\\\S+|{_END}|{_START}', re.DOTALL)
_STRAY_END = re.compile(rf"{_LINE_START}end(?:{_KINDS})\b[ \t]*(?:$|[:;/])|;[ \t]*endmodule\b", re.MULTILINE)
_OPEN_COMMENT = re.compile(rf"{_LINE_START}/\*", re.MULTILINE)
_TEMPLATE = re.compile(r"\bmodule\s*[<\[]")
_DIRECTIVE = rf"{_DEFINE}|`(?:include|timescale|default_nettype|ifn?def|elsif|undef)[ \t][^\n]*+|`\w+(?:\([^\n]*\))?;?"
_DECLARATION = (
    r"(?:function|task)\b(?:(?!\n[ \t]*(?:function|task)\b).)*?\bend(?:function|task)\b(?:[ \t]*:[ \t]*\w+)?"
    r"|(?P<keyword>typedef|import|parameter|localparam|const|logic|bit|int|integer|reg|wire)\b"
    rf"(?:{_COMMENT}|[^;{{}}]|\{{(?:[^{{}}]|\{{(?:[^{{}}]|\{{[^{{}}]*+\}})*+\}})*+\}}){{1,4000}}+(?:;|\Z)"
)
_OUTSIDE_UNITS = re.compile(
    rf"[ \t]*+(?:\[BEGIN\][ \t]*)?"
    rf"(?P<code>{_COMMENT}|(?:{_DIRECTIVE})(?=[ \t]*(?:$|/))|(?P<declared>{_DECLARATION}))|[^\n]*\n?",
    re.DOTALL | re.MULTILINE,
)


@dataclass(frozen=True)
class UnitSpan:
    """Where a module, a package or the like stands in a text. One that is cut off ends where the next starts."""

    name: str
    start: int
    end: int
    is_whole: bool


def find_units(text: str) -> list[UnitSpan]:
    units = []
    start = _next_start(text, 0)
    while start:
        stops = _UNIT_END.finditer(text, start.end())
        stop = next((m for m in stops if m["ends"] or (m["kind"] and _is_header(m))), None)
        if stop and stop["ends"]:
            end = stop.end() if (stop["label"] or "").endswith(start["name"]) else stop.end("ends")
            units.append(UnitSpan(start["name"], start.start(), end, is_whole=True))
            start = _next_start(text, end)
        else:
            end = stop.start() if stop else len(text)
            units.append(UnitSpan(start["name"], start.start(), end, is_whole=False))
            start = stop
    return units


def without_prose(text: str, fenced: bool = False) -> str:
    """The units of `text`, and the declarations and directives between them, each on its own line still.

    What is in a fence is meant as code, so there a broken declaration or a lost `endmodule` stays, to be reported.
    """
    if _is_verilog(text):
        return text
    units = find_units(text)
    whole = {unit.name for unit in units if unit.is_whole}
    pieces, done = [], 0
    for unit in units:
        stays = unit.is_whole or (fenced and unit.name not in whole and _starts_line(text, unit.start))
        if stays or (not whole and unit is units[-1]):
            pieces += [*_between_units(text[done : unit.start], fenced), text[unit.start : unit.end], " "]
            done = unit.end
        elif _starts_line(text, unit.start):  # A header that is quoted, or said twice.
            pieces += [*_between_units(text[done : unit.start], fenced), blanked(text[unit.start : unit.end])]
            done = unit.end
    return "".join([*pieces, *_between_units(text[done:], fenced, is_after_code=bool(pieces))])


def blanked(text: str) -> str:
    return "\n" * text.count("\n")


def _next_start(text: str, position: int) -> re.Match[str] | None:
    return next((match for match in _NEXT_UNIT.finditer(text, position) if match["kind"] and _is_header(match)), None)


def _is_header(start: re.Match[str]) -> bool:
    """In the middle of a line, "the module adder (see above)" is prose, and `virtual interface bus;` a declaration."""
    if _starts_line(start.string, start.start()):
        return True
    is_virtual = start.string.endswith("virtual ", 0, start.start())
    return not is_virtual and bool(_HEADER_REST.match(start.string, start.end()))


def _starts_line(text: str, position: int) -> bool:
    return not text[max(position - 80, 0) : position].rpartition("\n")[2].strip()


def _between_units(text: str, fenced: bool, is_after_code: bool = False) -> Iterator[str]:
    has_stray_end = _STRAY_END.search(text) and not _TEMPLATE.search(text)
    if fenced and (has_stray_end or _OPEN_COMMENT.search(text.rpartition("*/")[2])):
        yield text
        return
    position = 0
    while position < len(text) and (found := _OUTSIDE_UNITS.match(text, position)):
        code, end = found["code"] or "", found.end()
        is_meant = (
            fenced and not is_after_code and found["keyword"] in ("typedef", "import", "localparam", "parameter", None)
        )
        # A macro may be defined elsewhere, so a number stands in for it.
        if found["declared"] and not is_meant and not _is_verilog(re.sub(r"`\w+(?![\w`])", "1", code)):
            code, end = "", position + len(found[0].partition("\n")[0])
        yield code or blanked(text[position:end])
        position = end


def _is_verilog(text: str) -> bool:
    """An included file is not at hand yet, so its line is taken on trust."""
    lines = (line for line in text.split("\n") if not line.lstrip().startswith("`include"))
    return not Source("\n".join(lines)).errors()
