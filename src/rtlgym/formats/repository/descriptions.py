"""A module's specification: a file named after it, or else the comments above it and its part of a README."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

from markdown_it import MarkdownIt

from rtlgym.formats.repository.source_file import Module
from rtlgym.formats.repository.tree import Homes, Tree
from rtlgym.verilog.outline import comments

_DECORATION = re.compile(r"^[\s/*=#-]*[/*]|\*+/\s*$")
_LICENCE_LINE = re.compile(
    r"copyright\b(?! (and|notice|holder|owner))|^\(c\)|©|spdx-|all rights reserved|^licen[cs]e\s*:", re.IGNORECASE
)
_LICENCE_PROSE = re.compile(
    r"licen[cs]e|warrant|redistribution|permission (is hereby|to use|notice)|\bliab(le|ility)|merchantab|free software"
    r"|copyright|file is part of|such damage|endorse or promote|hope that it will|conditions are met",
    re.IGNORECASE,
)
_LABEL = re.compile(
    r"(authors?|creator|contributors?|maintainer|engineer|company|e-?mail|contact|project( name)?|file( ?name)?"
    r"|language|(module|design) name|(create |creation )?date|created( by| on)?|(tool )?versions?|revision"
    r"|target devices|dependencies)\s*:|revision \d|.*\b(llc|inc|ltd|gmbh)\.?$|https?://\S+$",
    re.IGNORECASE,
)
_SAYS_NOTHING = re.compile(
    r"(?i)[^.\n]*\b(deprecated|obsolete|superseded|todo|fixme)\b[^.\n]*|\buse \S+ instead|\S+\.s?vh?\b|\S+@\S+"
    r"|\b(verilator|synthesis|synopsys|pragma) \w+_\w+.*|\b(description|purpose|additional comments|module)\b"
)
_MAX_SECTION_CHARS = 8000
_SHORT_LINE = 45


class Descriptions:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._names = {name.lower() for name in tree.by_unit_name}
        self._homes: dict[str, Homes] = defaultdict(Homes)
        self._sections: dict[tuple[str, Path], str] = {}
        readmes = (homes for name, homes in tree.by_file_name.items() if re.match(r"(?i)readme(\.md|\.txt|$)", name))
        for path in (path for homes in readmes for path in homes.paths):
            for title, text in _sections(tree.text(path)):
                if name := self._subject(title):
                    self._homes[name].paths[path] = None
                    self._sections[name, path] = max(self._sections.get((name, path), ""), text, key=len)

    def of(self, module: Module) -> str:
        """Empty where nothing says what the module does."""
        for stem in dict.fromkeys([module.name, *[module.path.stem] * (module.file.top == module.name)]):
            for suffix in (".md", ".txt") if "/" not in stem else ():
                if _says_something(text := self._tree.beside(module.path, stem + suffix).strip(), module):
                    return text
        parts = [_comments_above(module)]
        if homes := self._homes.get(module.name.lower()):
            parts.append(self._sections[module.name.lower(), homes.nearest(module.path)])
        return "\n\n".join(part for part in parts if _says_something(part, module))

    def _subject(self, title: str) -> str | None:
        """The module that a title such as "`fifo` module" or "[Queue](rtl/fifo.v)" is about."""
        title = title.lower()
        bare = re.sub(r"\(.*?\)|\.s?v\b|\b(the|modules?|core|block)\b|^[\d. ]+|(:| - | — ).*", "", title)
        words = re.findall(r"\w+", bare.replace("\\_", "_"))
        names = [*re.findall(r"(\w+)\.s?v\)", title), *re.findall(r"`(\w+)`", title), *words * (len(words) == 1)]
        found = set(names) & self._names
        return found.pop() if len(found) == 1 else None


def _sections(markdown: str) -> Iterator[tuple[str, str]]:
    """Each heading, table row and list item, with its title. Code that holds a whole module would be the answer."""
    lines, tokens = markdown.split("\n"), MarkdownIt("commonmark").enable("table").parse(markdown)
    for token in tokens:
        if token.map and token.type in ("fence", "code_block") and "endmodule" in token.content:
            lines[slice(*token.map)] = [""] * len(range(*token.map))
    headings = [token for token in tokens if token.type == "heading_open"]
    ends, open_headings = dict[int, int](), list[tuple[str, int]]()
    for tag, start in ((token.tag, token.map[0]) for token in headings if token.map):
        while open_headings and open_headings[-1][0] >= tag:
            ends[open_headings.pop()[1]] = start
        open_headings.append((tag, start))
    for index, token in enumerate(tokens):
        inline = [other.content for other in tokens[index + 1 : index + 6] if other.type == "inline"]
        if not token.map or not inline:
            continue
        if token.type == "heading_open":
            title, text = inline[0], "\n".join(lines[token.map[1] : ends.get(token.map[0])])
        elif token.type == "tr_open" and len(inline) > 1:
            title, text = inline[:2]
        elif token.type == "list_item_open" and (name := re.match(r"\[.*?\]\(.*?\)|`\w+`|\*\*\w+\*\*", inline[0])):
            title, text = name[0], "\n".join(lines[slice(*token.map)]).lstrip("-*+ ")
            text = text if inline[0][name.end() :].strip() else ""
        else:
            continue
        yield title, re.sub(r"!?\[([^\]]*)\]\([^)]*\)", r"\1", text).strip()[:_MAX_SECTION_CHARS]


def _comments_above(module: Module) -> str:
    # A comment on the line of the last `endmodule` is about that module.
    before = module.unit.before.partition("\n")[2] if module.index else module.unit.before
    kept: list[str] = []
    for part in (part for comment in comments(before) for part in re.split(r"(?<=\*/)|\n\s*\n", comment)):
        lines = [_DECORATION.sub("", line).strip() for line in part.split("\n")]
        lines = [line if any(map(str.isalnum, line)) else "" for line in lines]
        if "endmodule" not in part.lower():
            kept += filter(None, _without_licence(lines) if _LICENCE_PROSE.search(part) else lines)
    return "\n".join(kept)


def _without_licence(lines: list[str]) -> Iterator[str]:
    """A licence's prose goes a whole sentence at a time. A short line before a capital ends one too."""
    sentence: list[str] = []
    for line, following in pairwise([*lines, ""]):
        is_text = bool(line) and not _LICENCE_LINE.search(line) and not _LABEL.match(line)
        sentence += [line] * is_text
        if not is_text or not following or line.endswith(".") or (len(line) < _SHORT_LINE and following[:2].istitle()):
            yield from () if _LICENCE_PROSE.search(" ".join(sentence)) else sentence
            sentence = []


def _says_something(text: str, module: Module) -> bool:
    lines = (line for line in text.split("\n") if not _LABEL.match(line))
    words = re.findall(r"[^\W\d_]\w*", _SAYS_NOTHING.sub("", "\n".join(lines)).lower())
    return bool(set(words) - {module.name.lower()})
