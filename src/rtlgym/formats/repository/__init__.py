"""Problems from the user's own Verilog: one for each module with ports, whose helpers are its context."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from pathlib import Path

from rtlgym.errors import InputError
from rtlgym.formats.handshakes import find_channels
from rtlgym.formats.interfaces import port_directions
from rtlgym.formats.module_prompt import module_prompt
from rtlgym.formats.repository.build_lists import BuildList
from rtlgym.formats.repository.cocotb_tests import cocotb_test
from rtlgym.formats.repository.contents import Repository
from rtlgym.formats.repository.descriptions import Descriptions
from rtlgym.formats.repository.overrides import Overrides
from rtlgym.formats.repository.settings import SETTINGS_FILE
from rtlgym.formats.repository.source_file import Module
from rtlgym.formats.repository.testbenches import Skipped, verilog_test
from rtlgym.module_test import Channel, ModuleTest, OwnTest
from rtlgym.problem import DESIGN, CheckKind, Problem
from rtlgym.progress import notice, progress

_MOST_OWN_TESTS = 3
_NAMES_IN_A_NOTICE = 8


def read(path: Path, ids: Sequence[str] = ()) -> list[Problem]:
    """The problems of a folder, a build list or one file. Where `ids` all match some, only those are made."""
    repository = Repository(path)
    reader = _Reader(repository)
    designs = _matching(repository, ids)
    problems = list(filter(None, map(reader.problem, progress(designs, len(designs), "Reading modules"))))
    for line in reader.notices(len(problems), whole=len(designs) == len(repository.designs)):
        notice(line)
    if not problems:
        raise InputError(next(iter(repository.tree.unreadable), f"{path} holds no Verilog module with ports"))
    return problems


def _matching(repository: Repository, ids: Sequence[str]) -> list[Module]:
    names = {repository.id_of(module): module for module in repository.designs}
    patterns = [part.strip() for given in ids for part in ([given] if given in names else given.split(","))]
    found = [{pattern} if pattern in names else {n for n in names if fnmatchcase(n, pattern)} for pattern in patterns]
    wanted = set().union(*found) if found and all(found) else names.keys()
    return [module for module in repository.designs if repository.id_of(module) in wanted]


class _Reader:
    """Makes problems, and keeps what the user should be told of them."""

    def __init__(self, repository: Repository) -> None:
        self.repository, self.tree = repository, repository.tree
        self.descriptions, self.overrides = Descriptions(self.tree), Overrides(self.tree.modules)
        self.lists: dict[BuildList, None] = {}
        self.formal: list[str] = []
        self.disabled: list[str] = []
        self.undescribed: list[str] = []
        self.used_tests: list[str] = []
        self.skipped_tests: dict[str, list[str]] = defaultdict(list)

    def problem(self, module: Module) -> Problem | None:
        name, build = self.repository.id_of(module), self.repository.build_of(module)
        if self.repository.is_formal(module):
            self.formal.append(name)
            return None
        if "module" not in self.tree.live(module, build).words:
            self.disabled.append(name)
            return None
        self.lists[build] = None
        return self._problem(module, name, build)

    def _problem(self, module: Module, name: str, build: BuildList) -> Problem:
        settings, tree = self.repository.settings.of(module.name), self.tree
        context, helpers = dict[str, str](), tree.needed_by(module, build)
        context |= tree.sources(helpers, build, context)
        (reference,) = tree.sources([module], build, context).values()
        macros = {macro for other in (module, *helpers) for macro in tree.live(other, build).macros_named}
        defines = tuple(define for define in build.defines if define.partition("=")[0] in macros)
        description = (settings.description or "").strip() or self.descriptions.of(module)
        self.undescribed += [] if description else [module.name]
        units = [helper.unit for helper in helpers]
        channels, in_order = self._channels(module, port_directions(module.unit, units, defines))
        tests = list(self._own_tests(module, helpers, context))
        # One that reports as a native testbench does is the problem's first test.
        first = next((test for test in tests if test.check == CheckKind.TESTBENCH and not test.pass_pattern), None)
        others = tuple(test for test in tests if test is not first)
        parents = self.overrides.of(module)
        try:
            problem = Problem(
                id=name,
                prompt="",
                check=CheckKind.TESTBENCH if first else CheckKind.TRACE,
                top=module.name,
                context=context,
                hidden=first.hidden if first else {},
                reference={DESIGN: reference},
                defines=defines,
                input_limits=settings.input_limits,
                parameter_values=settings.parameters,
                module_test=ModuleTest(channels, in_order, settings.clocks, settings.resets, parents, others),
                specified=bool(description),
            )
            return replace(problem, prompt=module_prompt(description, problem, module.unit, units))
        except InputError:
            return Problem(name, "", unsupported="it is over the limit on a problem's size")

    def _channels(self, module: Module, directions: dict[str, str]) -> tuple[tuple[Channel, ...], bool]:
        """The module's channels, and whether only the order of their transfers counts."""
        settings = self.repository.settings.of(module.name)
        given = [Channel(**dict(channel)) for channel in settings.channels or ()]
        named = [port for channel in given for port in (channel.valid, channel.ready, *channel.payload) if port]
        for port in (*named, *(settings.clocks or ()), *(settings.resets or ())):
            if port not in directions:
                raise InputError(f"{self.repository.folder / SETTINGS_FILE}: {module.name} has no port {port}")
        comparison = settings.compare or self.repository.settings.compare
        channels = find_channels(directions) if settings.channels is None else tuple(given)
        sends = any(directions[channel.valid] == "output" for channel in channels)
        if settings.compare == "transactions" and not sends:
            raise InputError(
                f"{self.repository.folder / SETTINGS_FILE}: {module.name} has no output channel whose transactions "
                "could be compared; name one in `channels`"
            )
        return () if comparison == "exact" else channels, comparison == "transactions" and sends

    def _own_tests(self, module: Module, helpers: list[Module], context: dict[str, str]) -> Iterator[OwnTest]:
        count = 0
        for source in self.repository.tests_of(module):
            name = self.repository.label(source if isinstance(source, Path) else source.path)
            try:
                if count == _MOST_OWN_TESTS:
                    raise Skipped(f"its module has {count} already; choose among them with `tests` in {SETTINGS_FILE}")
                if isinstance(source, Path):
                    yield cocotb_test(name, source, module, context, self.tree)
                else:
                    build = self.repository.build_of(source)
                    yield verilog_test(name, source, [module, *helpers], self.tree, build)
                count += 1
                self.used_tests.append(name)
            except Skipped as reason:
                self.skipped_tests[str(reason)].append(name)

    def notices(self, count: int, whole: bool) -> Iterator[str]:
        """`whole` is whether every module was read."""
        repository, label = self.repository, self.repository.label
        if used := [label(build.path) for build in self.lists if build.path]:
            unused = [label(build.path) for build in repository.lists if build.path and build not in self.lists]
            others = f" Not used, since those list the same modules: {_some(unused)}." if unused and whole else ""
            yield f"Building as in {_some(used)}.{others}"
        for build in (build for build in repository.lists if build.path and build.missing):
            yield f"{build.path} names files that are missing: {_some(build.missing)}."
        if repository.superseded:
            passed_over = (f"{module.name} in {label(module.path)}" for module in repository.superseded)
            yield f"The build takes another module of the same name, and leaves out {_some(passed_over)}."
        if self.tree.guesses:
            guesses = (f"{name} ({label(path)})" for name, path in self.tree.guesses.items())
            yield (
                f"These names are ambiguous, since several files have them, and the nearest was taken: "
                f"{_some(guesses)}. Choose with a file list, or with `file` or `exclude` in {SETTINGS_FILE}."
            )
        if self.formal:
            yield f"Formal benches are no problems: {_some(self.formal)}."
        if self.disabled:
            yield f"The build's macros switch off {_some(self.disabled)}."
        if self.used_tests:
            yield f"These tests judge beside the made ones, if the reference passes them: {_some(self.used_tests)}."
        unmatched = [label(test if isinstance(test, Path) else test.path) for test in repository.unmatched_tests]
        unclear = {f"which module it tests is unclear; name it under `tests` in {SETTINGS_FILE}": unmatched * whole}
        for reason, names in (self.skipped_tests | unclear).items():
            yield from [f"Skipped as a test, since {reason}: {_some(names)}."] * bool(names)
        if unreadable := self.tree.unreadable:
            yield f"Skipped {len(unreadable)} files that cannot be read. The first is {unreadable[0]}"
        if self.undescribed:
            yield (
                f"{len(self.undescribed)} of {count} modules have no description, so RL cannot write them. Put a "
                f"comment above the module, or a file such as {self.undescribed[0]}.md beside it, or run "
                "`rtlgym describe`."
            )


def _some(names: Iterable[str]) -> str:
    every = list(dict.fromkeys(names))
    more = len(every) - _NAMES_IN_A_NOTICE
    return ", ".join(every[:_NAMES_IN_A_NOTICE]) + (f" and {more} more" if more > 0 else "")
