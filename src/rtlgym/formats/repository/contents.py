"""What a repository holds: its settings and build lists, the modules that are designs, and the tests of each."""

import os
import re
from collections import Counter, defaultdict
from dataclasses import replace
from fnmatch import fnmatchcase
from pathlib import Path

from rtlgym.errors import InputError, SetupError
from rtlgym.formats.repository.build_lists import HEADERS, BuildList, absolute, rank, read_list
from rtlgym.formats.repository.cocotb_tests import is_cocotb_test, top_of
from rtlgym.formats.repository.settings import SETTINGS_FILE, read_settings
from rtlgym.formats.repository.source_file import Module
from rtlgym.formats.repository.testbenches import tested_by
from rtlgym.formats.repository.tree import Tree, files_under
from rtlgym.progress import notice

_FORMAL_FOLDERS = {"formal", "fv", "fpv", "sva", "smtbmc", "sby"}
_FREE_VALUES = {"$anyseq", "$anyconst", "$anyinit", "$allseq", "$allconst"}
_BESIDE_A_SOURCE = (".md", ".hex", ".mem")
_CLAIMS = {"assert", "assume", "cover"}


class Repository:
    def __init__(self, path: Path) -> None:
        """`path` is a folder, a build list, or one Verilog file, whose helpers may lie beside it."""
        path = absolute(path)
        self.folder = path if path.is_dir() else path.parent
        self.settings = read_settings(self.folder)
        is_one_file = path != self.folder and rank(path) is None
        found = sorted(self.folder.iterdir()) if is_one_file else files_under(self.folder)
        paths = [file for file in found if file == path or not self._is_excluded(file)]
        named = self.settings.build
        given = None if named is None else [self.named(name) for name in ([named] if isinstance(named, str) else named)]
        given = [path] if path != self.folder and not is_one_file else given
        self.lists = [self._with_settings(build) for build in self._read_lists(given, paths)]
        self._plain = self._with_settings(BuildList())
        self._builds = {file: build for build in self.lists[::-1] for file in (*build.libraries, *build.files)}
        folders = dict.fromkeys(folder for build in (*self.lists, self._plain) for folder in build.include_dirs)
        outside = [file for folder in folders for file in _inside(folder, ("*", "*/*"), HEADERS)]
        # A list that was given may lie apart from its sources, and what those need lies beside them.
        homes = dict.fromkeys(file.parent for file in self._builds if given and not file.is_relative_to(self.folder))
        outside += [file for folder in homes for file in _inside(folder, ("*",), (*HEADERS, *_BESIDE_A_SOURCE))]
        chosen = {name: self.named(module.file) for name, module in self.settings.modules.items() if module.file}
        self.tree = Tree(list(dict.fromkeys([*paths, *self._builds, *outside, *chosen.values()])), chosen)
        self._check_modules(chosen)
        designs = [module for module in self.tree.modules if module.unit.is_design]
        listed = {module.name for module in designs if module.path in self._builds}
        self.superseded = [
            module
            for module in designs
            if (module.path != chosen[module.name] if module.name in chosen else self._is_passed_over(module, listed))
        ]
        """Modules that share a name with one that the build or the settings take."""
        wanted = {path} if is_one_file else {file for build in self.lists for file in build.files} if given else None
        # What lies outside the folder, or in a hidden one, only helps.
        wanted = set(paths) if wanted is None else wanted
        left_out = set(() if is_one_file else self.superseded)
        self.designs = [
            module
            for module in designs
            if module not in left_out and module.path in wanted and not self.settings.of(module.name).skip
        ]
        self._copies = Counter(module.name for module in self.designs)
        self._tests = self._find_tests(paths)

    def id_of(self, module: Module) -> str:
        return module.name if self._copies[module.name] == 1 else f"{self.label(module.path)}:{module.name}"

    def label(self, path: Path) -> str:
        return Path(os.path.relpath(path, self.folder)).as_posix()

    def named(self, name: str) -> Path:
        """A path in the settings."""
        if not (path := absolute(self.folder / name)).exists():
            raise InputError(f"{self.folder / SETTINGS_FILE} names {name}, which is missing")
        return path

    def build_of(self, module: Module) -> BuildList:
        return self._builds.get(module.path, self._plain)

    def tests_of(self, module: Module) -> list[Module | Path]:
        """Verilog testbenches, and the files of cocotb tests."""
        found = [*self._tests.get(module, ()), *self._tests.get(module.name, ())]
        if (names := self.settings.of(module.name).tests) is None:
            return found
        tests: list[Module | Path] = []
        for path in map(self.named, names):
            benches = (
                [m for m in self.tree.files[path].modules if m.unit.is_testbench] if path in self.tree.files else []
            )
            if not benches and path.suffix != ".py":
                raise InputError(f"{self.folder / SETTINGS_FILE}: {self.label(path)} holds no testbench")
            tests += benches[-1:] or [path]
        return tests

    def is_formal(self, module: Module) -> bool:
        """A bench for a model checker, which states claims about a design and is none itself."""
        words = self.tree.live(module, self.build_of(module)).words
        in_folder = not _FORMAL_FOLDERS.isdisjoint(self.label(module.path).lower().split("/")[:-1])
        has_outputs = words & {"output", "inout"} or re.search(r"\w\.\w+\s+\w+\s*[,)]", module.unit.header)
        only_watches = words & _CLAIMS and "input" in words and not has_outputs
        return in_folder or bool(only_watches or words & _FREE_VALUES)

    def _is_excluded(self, path: Path) -> bool:
        patterns = [pattern.rstrip("/") + end for pattern in self.settings.exclude for end in ("", "/*")]
        return any(fnmatchcase(self.label(path), pattern) for pattern in patterns)

    def _is_passed_over(self, module: Module, listed: set[str]) -> bool:
        return module.name in listed and module.path not in self._builds

    def _read_lists(self, given: list[Path] | None, paths: list[Path]) -> list[BuildList]:
        """A list that was only found may be anything, such as Fortran, so what is wrong with it stops nothing."""
        ranked = sorted((kind, len(path.parts), path) for path in paths if (kind := rank(path)) is not None)
        lists, nested = [], set[Path]()
        for path in [path for _, _, path in ranked] if given is None else given:
            try:
                build, inner = read_list(path)
                if given and (build.missing or not build.files):
                    cause = f"names {build.missing[0]}, which is missing" if build.missing else "names no Verilog file"
                    raise InputError(f"{path} {cause}")
            except (InputError, SetupError) as error:
                if given:
                    raise
                notice(f"Not using the list {error}")
                continue
            nested |= inner if given is None and path not in nested else set()
            lists.append(build)
        return [build for build in lists if build.path not in nested and (build.files or build.missing)]

    def _with_settings(self, build: BuildList) -> BuildList:
        defines = {define.partition("=")[0]: define for define in (*build.defines, *self.settings.defines) if define}
        folders = [*map(self.named, self.settings.include_dirs), *build.include_dirs]
        return replace(build, defines=list(defines.values()), include_dirs=folders)

    def _check_modules(self, chosen: dict[str, Path]) -> None:
        for name in self.settings.modules:
            homes = self.tree.by_unit_name.get(name)
            if name in chosen and not (homes and chosen[name] in homes.paths):
                raise InputError(f"{self.folder / SETTINGS_FILE}: {self.label(chosen[name])} has no module {name}")
            if not homes:
                notice(f"{self.folder / SETTINGS_FILE} has settings for {name}, and no such module was found.")

    def _find_tests(self, paths: list[Path]) -> dict[Module | str | None, list[Module | Path]]:
        """By the module that a testbench instantiates, or by the name that a cocotb test gives."""
        tests: dict[Module | str | None, list[Module | Path]] = defaultdict(list)
        for testbench in (module for module in self.tree.modules if module.unit.is_testbench):
            tests[tested_by(testbench, self.tree, self.build_of(testbench))].append(testbench)
        for path in (path for path in paths if path.suffix == ".py" and is_cocotb_test(self.tree.text(path))):
            tests[top_of(path, self.tree)].append(path)
        self.unmatched_tests = tests.pop(None, [])
        return tests


def _inside(folder: Path, patterns: tuple[str, ...], suffixes: tuple[str, ...]) -> list[Path]:
    found = (file for pattern in patterns for file in sorted(folder.glob(pattern)))
    return [file for file in found if file.suffix in suffixes and file.resolve().suffix in suffixes]
