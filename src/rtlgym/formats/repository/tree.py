"""A folder of Verilog, with each module's helpers, includes, macros and data files found by name.

Where several files fit a name, the settings decide, then the build list, and then the nearest wins. That is a guess,
and is noted as one.
"""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache, partial
from itertools import pairwise
from pathlib import Path, PurePosixPath

from pyslang.parsing import TokenKind

from rtlgym.errors import InputError
from rtlgym.formats.files import read_text
from rtlgym.formats.repository.build_lists import HEADERS, SOURCES, BuildList, absolute
from rtlgym.formats.repository.live_code import Header, LiveCode
from rtlgym.formats.repository.source_file import Module, SourceFile
from rtlgym.progress import progress
from rtlgym.verilog.syntax import lex

_READS = ("$readmemh", "$readmemb", "$fopen")
_READS_A_FILE = re.compile(r"`include|\$readmem|\$fopen")


def files_under(folder: Path) -> Iterator[Path]:
    """All but hidden files. A link out of the folder counts only for Verilog, so that no other file can be drawn in."""
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        for path in (Path(parent, name) for name in sorted(names) if not name.startswith(".")):
            target = path.resolve() if path.is_symlink() else None
            if not target or target.suffix in SOURCES + HEADERS or target.is_relative_to(folder.resolve()):
                yield path


class Homes:
    """The files that hold something of one name."""

    def __init__(self) -> None:
        self.paths: dict[Path, None] = {}
        self._below: dict[Path, Path] = {}
        self._indexed = 0

    def nearest(self, to: Path) -> Path:
        """The least deep of those that share most folders with `to`."""
        if len(self.paths) == 1:
            return next(iter(self.paths))
        if self._indexed < len(self.paths):
            self._indexed = len(self.paths)
            for path in sorted(self.paths, key=lambda path: len(path.parts))[::-1]:
                self._below |= dict.fromkeys((path, *path.parents), path)
        return next(self._below[folder] for folder in (to, *to.parents) if folder in self._below)


class Tree:
    def __init__(self, paths: Sequence[Path], chosen: Mapping[str, Path]) -> None:
        """`chosen` gives the file of some modules."""
        self.files: dict[Path, SourceFile] = {}
        self.unreadable: list[str] = []
        self.guesses: dict[str, Path] = {}
        """Each name that was ambiguous, and the file that was last taken for it."""
        self.by_file_name: dict[str, Homes] = defaultdict(Homes)
        self.by_unit_name: dict[str, Homes] = defaultdict(Homes)
        self._by_macro: dict[str, Homes] = defaultdict(Homes)
        self._chosen = chosen
        self._modules: dict[tuple[str, Path], Module] = {}
        self.text, self.live, self.used_by = cache(self._text), cache(self._live), cache(self._used_by)
        for path in progress(paths, len(paths), "Reading files"):
            self.by_file_name[path.name].paths[path] = None
            if path.suffix.lower() in SOURCES + HEADERS:
                self.files[path] = file = SourceFile(path, self.text(path))
                for macro in _defined(file.only([])):
                    self._by_macro[macro].paths[path] = None
                for module in file.modules:
                    self.by_unit_name[module.name].paths[path] = None
                    self._modules[module.name, path] = module
        self.modules = list(self._modules.values())

    def beside(self, path: Path, name: str) -> str:
        """The text of the file `name` in the folder of `path`, if there is one."""
        homes = self.by_file_name.get(name)
        return self.text(path.with_name(name)) if homes and path.with_name(name) in homes.paths else ""

    def needed_by(self, module: Module, build: BuildList, known: Iterable[Module] = ()) -> list[Module]:
        """Everything below `module` and not `known`, each after what it needs."""
        seen, order = {other.name for other in (module, *known)}, []
        stack = [(module, iter(self.used_by(module, build)))]
        while stack:
            child = next((child for child in stack[-1][1] if child.name not in seen), None)
            if child:
                seen.add(child.name)
                stack.append((child, iter(self.used_by(child, build))))
            else:
                order.append(stack.pop()[0])
        return order[:-1]

    def sources(self, modules: Sequence[Module], build: BuildList, files: dict[str, str]) -> dict[str, str]:
        """One text for each file of `modules`, without its other modules. What they read is added to `files`."""
        groups: dict[SourceFile, list[Module]] = defaultdict(list)
        for module in modules:
            groups[module.file].append(module)
        texts = {}
        for file, group in groups.items():
            read: dict[str, str] = {}
            text = self._linked(file.only([module.name for module in group]), file.path, build, read)
            # A project may count on the order of compiling for its macros. Here they are included.
            homes = sorted({home for module in group for home in self.live(module, build).homes})
            includes = "".join(f'`include "{self._header(home, build, read)}"\n' for home in homes)
            files |= read
            texts[f"{group[0].name}.sv"] = includes + text
        return texts

    def _text(self, path: Path) -> str:
        """Empty for a file that cannot be read, which is noted in `unreadable`."""
        try:
            return read_text(path) if path.is_file() else ""
        except InputError as error:
            self.unreadable.append(str(error))
            return ""

    def _live(self, module: Module, build: BuildList) -> LiveCode:
        def included(name: str, path: Path) -> Header | None:
            home = self._file_named(name, path, build)
            return (home, self._header_text(home)) if home else None

        code = LiveCode(build.defines, included, partial(self._macro_home, module, build))
        code.read(module.file.only([module.name]), module.path)
        return code

    def _macro_home(self, module: Module, build: BuildList, macro: str, only_tested: bool) -> Header | None:
        """A macro that is only tested counts as defined where the build compiles a file of macros that defines it."""
        if macro not in self._by_macro or module.path in self._by_macro[macro].paths:
            return None
        homes = self._by_macro[macro]
        if only_tested:
            home = next((path for path in _listed(homes, build.files) if not self.files[path].modules), None)
        else:
            home = self._choose(f"`{macro}", homes, module.path, build)
        return (home, self._header_text(home)) if home else None

    def _used_by(self, module: Module, build: BuildList) -> list[Module]:
        """The designs, packages and interfaces that `module` instantiates or imports."""
        names = sorted(name for name in self.live(module, build).referred() if name in self.by_unit_name)
        return [
            self._modules[
                name, self._chosen.get(name) or self._choose(name, self.by_unit_name[name], module.path, build)
            ]
            for name in names
            if name != module.name
        ]

    def _choose(self, name: str, homes: Homes, near: Path, build: BuildList) -> Path:
        if len(homes.paths) == 1 or near in homes.paths:
            return homes.nearest(near)
        listed = _listed(homes, build.files) or _listed(homes, build.libraries)
        if len(listed) == 1:
            return listed[0]
        nearest = homes.nearest(near)
        self.guesses[name] = listed[-1] if listed and nearest not in listed else nearest
        return self.guesses[name]

    def _file_named(self, name: str, path: Path, build: BuildList) -> Path | None:
        name = name.replace("\\\\", "/").replace("\\", "/")
        if not (homes := self.by_file_name.get(PurePosixPath(name).name)):
            return None
        places = [absolute(folder / name) for folder in (path.parent, *build.include_dirs)]
        exact = next((place for place in places if place in homes.paths), None)
        fitting = [] if exact or "/" not in name else [home for home in homes.paths if str(home).endswith(f"/{name}")]
        exact = exact or (fitting[0] if len(fitting) == 1 else None)
        return exact or self._choose(PurePosixPath(name).name, homes, places[0], build)

    def _linked(self, text: str, path: Path, build: BuildList, files: dict[str, str]) -> str:
        """`text`, naming the files that it reads as `files` does."""
        tokens = [t for t in lex(text) if t[0] != TokenKind.OpenParenthesis] if _READS_A_FILE.search(text) else []
        for (_, verb, start), (kind, word, offset) in reversed(list(pairwise(tokens))):
            reads = verb in ("`include", *_READS) and kind == TokenKind.StringLiteral
            if not reads or not (home := self._file_named(word[1:-1], path, build)):
                continue
            end = offset + len(word)
            if verb in _READS:
                files[home.name] = self.text(home)
                text = f'{text[:offset]}"{home.name}"{text[end:]}'
            elif home in self.files and self.files[home].modules and not self.files[home].only([]):
                text = text[:start] + text[end:]
            else:
                text = f'{text[:offset]}"{self._header(home, build, files)}"{text[end:]}'
        return text

    def _header(self, path: Path, build: BuildList, files: dict[str, str]) -> str:
        """Add an included file. As a `.v` it would be compiled by itself."""
        name = f"{path.name}h" if path.suffix in SOURCES else path.name
        if len(self.by_file_name[path.name].paths) > 1:
            name = f"{path.parent.name}_{name}"
        if name not in files:
            files[name] = ""
            files[name] = self._linked(self._header_text(path), path, build, files)
        return name

    def _header_text(self, path: Path) -> str:
        """Less its modules, which are found by name."""
        file = self.files.get(path)
        return self.text(path) if file is None else file.only([]) if file.modules else file.text


def _listed(homes: Homes, files: Mapping[Path, None]) -> list[Path]:
    fewer, more = sorted((homes.paths, files), key=len)
    return sorted(path for path in fewer if path in more)


def _defined(text: str) -> set[str]:
    return {name for (_, word, _), (_, name, _) in pairwise(lex(text)) if word == "`define"}
