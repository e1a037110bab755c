"""How a team builds its design: the files, macros and include folders in a `.f` list, a FuseSoC core or Bender.yml."""

import os
import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from rtlgym.errors import InputError, SetupError
from rtlgym.formats.files import read_text

SOURCES = (".v", ".sv")
HEADERS = (".vh", ".svh")

_BENDER = "Bender.yml"
_KINDS = (_BENDER, ".core", ".f", ".flist", ".vc")
"""From the one that says most to the one that says least."""
_BENDER_TARGETS = ("rtl",)
_COMMENT = re.compile(r"(?s:(?<!\S)/\*.*?\*/)|(?m:(?<!\S)(?://|#).*)")
_VARIABLE = re.compile(r"\$(\{\w+\}|\(\w+\)|\w+)")
_FLAGS_WITH_A_VALUE = ("-top", "--top", "--top-module", "-s", "-o", "-l", "-work", "-timescale", "--timescale")


@dataclass(eq=False)
class BuildList:
    path: Path | None = None
    files: dict[Path, None] = field(default_factory=dict)
    """In the order of compiling."""
    libraries: dict[Path, None] = field(default_factory=dict)
    """Files that are searched for modules that `files` lack."""
    defines: list[str] = field(default_factory=list)
    include_dirs: list[Path] = field(default_factory=list)
    missing: list[str] = field(default_factory=list)

    def add(self, path: Path, library: bool = False) -> None:
        if path.suffix.lower() in SOURCES + HEADERS:
            if path.is_file():
                (self.libraries if library else self.files)[absolute(path)] = None
            else:
                self.missing.append(str(path))


def absolute(path: Path) -> Path:
    """Without `..`, and with its links left as they are."""
    return Path(os.path.normpath(path.absolute()))


def rank(path: Path) -> int | None:
    """Lower for a kind of list that is preferred. None for a file that is no list."""
    return next((index for index, kind in enumerate(_KINDS) if kind in (path.name, path.suffix.lower())), None)


def read_list(path: Path) -> tuple[BuildList, set[Path]]:
    """The list at `path`, and the lists that it includes."""
    build, nested = BuildList(path), set[Path]()
    if path.name == _BENDER:
        _read_bender(path, build)
    elif path.suffix.lower() == ".core":
        _read_core(path, build)
    else:
        _read_command_file(path, [*path.parents, Path.cwd()], build, nested)
    return build, nested - {path}


def _read_command_file(path: Path, bases: list[Path], build: BuildList, seen: set[Path]) -> None:
    """slang's driver reads such files too, but it stops at other simulators' flags, of which real ones are full."""
    if path in seen:
        return
    seen.add(path)
    lexer = shlex.shlex(_COMMENT.sub("", read_text(path).replace("\\\n", " ")), posix=False)
    lexer.whitespace_split, lexer.commenters, lexer.quotes = True, "", '"'
    try:
        words = (word[1:-1] if word.startswith('"') else word for word in list(lexer))
    except ValueError as error:
        raise InputError(f"{path}, line {lexer.lineno}: a quotation is never closed") from error
    bases = [path.parent, *bases]
    for word in words:
        if word in ("-f", "-F", "-c", "-file"):
            nested = _located(next(words, ""), bases)
            if not nested.is_file():
                raise InputError(f"{path} includes {nested}, which is missing")
            _read_command_file(nested, bases, build, seen)
        elif word.startswith("+define+"):
            build.defines += filter(None, word.split("+")[2:])
        elif word.startswith("+incdir+"):
            build.include_dirs += [_located(name, bases) for name in word.split("+")[2:] if name]
        elif word.startswith("-D") or word in ("-define", "-d"):
            build.defines.append(word[2:] if word.startswith("-D") and word[2:] else next(words, ""))
        elif word.startswith("-I") or word in ("-incdir", "-i"):
            build.include_dirs.append(
                _located(word[2:] if word.startswith("-I") and word[2:] else next(words, ""), bases)
            )
        elif word == "-v":
            build.add(_located(next(words, ""), bases), library=True)
        elif word == "-y":
            for library in sorted(_located(next(words, ""), bases).glob("*")):
                build.add(library, library=True)
        elif word in _FLAGS_WITH_A_VALUE:
            next(words, "")
        elif not word.startswith(("-", "+")):
            for file in _expanded(_located(word, bases)):
                build.add(file)


def _located(name: str, bases: list[Path]) -> Path:
    """A list's paths start wherever its simulator is run, so each likely folder is tried, the list's own first.

    So is each for a variable at the start, such as `$PROJECT`, that the environment lacks.
    """
    name = _VARIABLE.sub(lambda found: os.environ.get(found[1].strip("{}()"), found[0]), name.replace("\\", "/"))
    unset = _VARIABLE.match(name)
    paths = [absolute(base / (name[unset.end() :].lstrip("/") if unset else name)) for base in bases]
    return next((path for path in paths if any(file.exists() for file in _expanded(path))), paths[0])


def _expanded(path: Path) -> list[Path]:
    return sorted(path.parent.glob(path.name)) if "*" in path.name and "**" not in path.name else [path]


def _read_core(path: Path, build: BuildList) -> None:
    """The core's `default` target. Its generators and providers are never run."""
    try:
        from fusesoc.capi2.coreparser import Core2Parser
        from fusesoc.core import Core
    except ImportError as error:
        cure = "Install rtlgym's `fusesoc` extra, or only `pip install fusesoc`."
        raise SetupError(f"{path}: reading it needs FuseSoC. {cure}") from error
    if not read_text(path).startswith("CAPI=2"):
        raise InputError(f"{path}: FuseSoC reads only cores that start with CAPI=2")
    flags = {"target": "default", "is_toplevel": True}
    try:
        core = Core(Core2Parser(), str(path))
        files, parameters = core.get_files(flags), core.get_parameters(flags)
    # The library's errors share no base class.
    except Exception as error:
        raise InputError(f"{path}: FuseSoC cannot read it ({' '.join(str(error).split())[:200]})") from error
    for file in files:
        source = path.parent / file["name"]
        if file.get("is_include_file"):
            build.include_dirs.append(absolute(path.parent / (file.get("include_path") or source.parent)))
        build.add(source, library=bool(file.get("is_include_file")))
        build.defines += [f"{name}={value}" for name, value in (file.get("define") or {}).items()]
    for name, parameter in parameters.items():
        if parameter["paramtype"] == "vlogdefine" and (value := parameter.get("default", False)) is not False:
            build.defines.append(f"{name}={1 if value is True else value}")


def _read_bender(path: Path, build: BuildList, is_dependency: bool = False) -> None:
    """The sources for Bender's target `rtl`. Dependencies are not fetched, but those that are here give helpers."""
    try:
        manifest = yaml.safe_load(read_text(path))
        build.include_dirs += [absolute(path.parent / name) for name in manifest.get("export_include_dirs") or ()]
        for name in _bender_files(manifest.get("sources") or [], path.parent, build):
            build.add(path.parent / name, library=is_dependency)
        local = (
            entry.get("path") for entry in (manifest.get("dependencies") or {}).values() if isinstance(entry, dict)
        )
        others = [path.parent / folder / _BENDER for folder in local if folder]
    except (yaml.YAMLError, AttributeError, TypeError, IndexError, RecursionError) as error:
        raise InputError(f"{path}: not a manifest of Bender's ({' '.join(str(error).split())[:200]})") from error
    if not is_dependency:
        for other in (*others, *sorted(path.parent.glob(f".bender/git/checkouts/*/{_BENDER}"))):
            if other.is_file():
                _read_bender(other, build, is_dependency=True)
        build.defines += [f"TARGET_{target.upper()}" for target in _BENDER_TARGETS]


def _bender_files(source: Any, folder: Path, build: BuildList) -> Iterator[str]:
    if isinstance(source, str):
        yield source
    elif isinstance(source, list):
        yield from (name for item in source for name in _bender_files(item, folder, build))
    elif _holds(re.findall(r"[\w.:*-]+|[()]", str(source.get("target", "*")))[::-1]):
        build.include_dirs += [absolute(folder / name) for name in source.get("include_dirs") or ()]
        defines = source.get("defines") or {}
        build.defines += [name if value is None else f"{name}={value}" for name, value in defines.items()]
        yield from _bender_files(source.get("files") or [], folder, build)


def _holds(stack: list[str]) -> bool:
    """Take one expression, such as `all(rtl, not(test))`, off a stack of its words."""
    word = stack.pop()
    if word not in ("all", "any", "not"):
        return word in (*_BENDER_TARGETS, "*")
    stack.pop()
    values = []
    while stack[-1] != ")":
        values.append(_holds(stack))
    stack.pop()
    return all(values) if word == "all" else any(values) == (word == "any")
