"""Choosing what in a reply is the design: the last version of each module, without any testbench it came with."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count
from pathlib import PurePosixPath

from rtlgym.formats.prose import find_units
from rtlgym.formats.replies import Block, names_file, only_code, without_skeletons
from rtlgym.grading.admission.file_scope import (
    defined_before_use,
    defined_by,
    is_definition,
    macros_for,
    missing_definitions,
)
from rtlgym.grading.admission.scope import AdmissionScope
from rtlgym.problem import DESIGN
from rtlgym.verilog.flatten import Flattened, Item, flatten, join
from rtlgym.verilog.names import ends_unit, rename, unit_names, unit_spans
from rtlgym.verilog.renaming import rename_units

_HEADER_FILE = re.compile(r"(?<![\w.-])[\w.-]{1,80}\.s?vh\b")
_BEFORE_BODY = re.compile(r"\A(?:[^;]*\n)?[ \t]*\[BEGIN\]")


@dataclass(frozen=True)
class Assembly:
    files: dict[str, str]
    """Flattened text, by target."""
    well_formed: bool
    error: str | None = None


def assemble(blocks: Sequence[Block], scope: AdmissionScope) -> Assembly | None:
    """The design in `blocks`, or None if they hold no code."""
    blocks = [only_code(block) for block in _with_header(blocks, scope)]
    blocks = _unaliased(list(without_skeletons(blocks)), scope)
    by_target = _by_target(blocks, scope)
    if not by_target:
        return None
    written = {target: group[-1].text for target, group in by_target.items()} if len(scope.targets) > 1 else {}
    for target in scope.targets:
        if target not in by_target and target in scope.context:
            by_target[target] = [Block(scope.context[target])]
    loose = [block for block in blocks if not find_units(block.text) and not ends_unit(block.text)]
    headers = {name: block.text for block in loose for name in _HEADER_FILE.findall(block.caption)}
    includes = {**headers, **scope.context, **written}

    def flattened(block: Block) -> Flattened:
        return flatten(macros_for(block, blocks, loose) + block.text, includes, scope.defines)

    parts = {target: [flattened(block) for block in group] for target, group in by_target.items()}
    files, used, errors = _files(parts, [item for block in loose for item in flattened(block).items], scope)
    errors += [f"the reply has no code for {target}" for target in scope.targets if target not in files]
    well_formed = all(group[used[target][-1]].closed for target, group in by_target.items())
    return Assembly(files, well_formed, errors[0] if errors else None)


def _files(
    parts: Mapping[str, Sequence[Flattened]], apart: Sequence[Item], scope: AdmissionScope
) -> tuple[dict[str, str], dict[str, list[int]], list[str]]:
    """Each target's text and which of its parts went into it, and the errors. `apart` stood in blocks with no unit."""
    every = [part for group in parts.values() for part in group]
    written = [item for part in every for item in part.items]
    latest = {item.name: item for item in written if item.name and item.name not in scope.modules}
    current = [item for part in every if not _is_draft(part, latest) for item in part.items] + list(apart)
    kept, helpers = _needed(latest, current, scope)
    used = {
        target: [at for at, part in enumerate(group) if _last_kept(part, kept) >= 0] or [len(group) - 1]
        for target, group in parts.items()
    }
    chosen = {target: _items([group[at] for at in used[target]], kept) for target, group in parts.items()}
    in_place = [item for items in chosen.values() for item in items]
    placed = set(in_place)
    moved = list({item.text: item for item in current if _imports(item, kept) and item not in placed}.values())
    spare = [item for item in (*written, *apart) if is_definition(item) and item not in placed]
    moved += missing_definitions(in_place, spare, "\n".join(scope.library.values()))
    names = _new_names(helpers, in_place, scope)
    files, errors = {}, list[str]()
    for target, own in chosen.items():
        items, moved = defined_before_use([*(replace(item, line=1) for item in moved), *own]), []
        sources = [parts[target][at] for at in used[target]]
        found = [item.error for item in items] + [part.error for part in sources]
        errors += [f"{target}, {error}" for error in found if error]
        files[target] = _timescale(sources, scope) + (rename_units(join(items), names) if names else join(items))
    return files, used, errors


def _unaliased(blocks: Sequence[Block], scope: AdmissionScope) -> Sequence[Block]:
    """Where a reply has the top only under its other name, give it the one that the test uses."""
    if not (scope.top and scope.top_alias):
        return blocks
    if any(scope.top in unit_names(block.text) for block in blocks):
        return blocks
    return [replace(block, text=rename(block.text, {scope.top_alias: scope.top})) for block in blocks]


def _with_header(blocks: Sequence[Block], scope: AdmissionScope) -> Iterator[Block]:
    """Give the problem's header to a reply that is only the module's body."""
    tops = (scope.top, scope.top_alias)
    has_top = not scope.header or any(unit.name in tops for block in blocks for unit in find_units(block.text))
    for block in blocks:
        text = "" if has_top else f"{scope.header}\n{_BEFORE_BODY.sub('', block.text)}"
        is_body = any(name == scope.top and end for name, _, end in unit_spans(text))
        yield replace(block, text=text) if is_body else block


def _by_target(blocks: Sequence[Block], scope: AdmissionScope) -> dict[str, list[Block]]:
    code = [block for block in blocks if unit_spans(block.text) or _is_whole(block)]
    # A block that was cut off does not undo a whole one before it.
    code = [block for block in code if ends_unit(block.text) or _is_whole(block)] or code[-1:]
    if len(scope.targets) == 1:
        return {scope.targets[0]: code} if code else {}
    found: dict[str, list[Block]] = {}
    for block in blocks:
        named = [target for target in scope.targets if names_file(block, target)]
        if block in code:
            modules = unit_names(block.text)
            homes = [target for target in scope.targets if modules & _expected_in(target, scope.context)]
            unclaimed = [target for target in scope.targets if target not in found and target not in scope.context]
            choices = [target for target in named if target in homes] or named or homes or unclaimed or scope.targets
            found.setdefault(choices[0], []).append(block)
        elif named and named[0].endswith(("vh", ".h")):
            found[named[0]] = [block]
    return found


def _expected_in(target: str, context: Mapping[str, str]) -> set[str]:
    return {PurePosixPath(target).stem, *unit_names(context.get(target, ""))}


def _is_whole(block: Block) -> bool:
    return any(unit.is_whole for unit in find_units(block.text))


def _is_draft(part: Flattened, latest: Mapping[str, Item]) -> bool:
    """Each of its modules is written again later."""
    modules = [item for item in part.items if item.name and item.text.startswith("module")]
    return bool(modules) and not any(latest.get(item.name or "", item) is item for item in modules)


def _needed(
    latest: Mapping[str, Item], items: Sequence[Item], scope: AdmissionScope
) -> tuple[dict[str, Item], set[str]]:
    """The units that the test can reach, or all of them if it names none; and which of those are only helpers."""
    designs = [name for name, item in latest.items() if not item.is_testbench]
    roots = [name for name in designs if name in scope.wanted] + [name for name in latest if name == scope.top]
    pending = list(roots or designs or latest)
    words = [word for item in items if item.name is None for word in item.words]
    pending += [word for word in words if word in latest and latest[word].text.startswith("package")]
    kept: dict[str, Item] = {}
    while pending:
        if (name := pending.pop()) in latest and name not in kept:
            kept[name] = latest[name]
            pending += latest[name].words
    stems = {PurePosixPath(target).stem for target in scope.targets if target != DESIGN}
    return kept, (kept.keys() - {*roots, *stems} if roots else set())


def _last_kept(part: Flattened, kept: Mapping[str, Item]) -> int:
    return max((at for at, item in enumerate(part.items) if kept.get(item.name or "") is item), default=-1)


def _items(parts: Sequence[Flattened], kept: Mapping[str, Item]) -> list[Item]:
    """The kept units, each with the file-scope items before it. A definition that a later block repeats gives way."""
    items: list[Item] = []
    for part in parts:
        last = _last_kept(part, kept)
        own = [
            item
            for at, item in enumerate(part.items)
            if (kept.get(item.name) is item if item.name else at < last or last < 0 or item.error)
        ]
        again = {name for item in own if items and is_definition(item) for name in defined_by(item.text)}
        items = [item for item in items if not (again and is_definition(item) and again & defined_by(item.text))] + own
    return items


def _imports(item: Item, kept: Mapping[str, Item]) -> bool:
    return item.text.startswith("import ") and not item.error and bool(item.words & kept.keys())


def _new_names(helpers: set[str], items: Sequence[Item], scope: AdmissionScope) -> dict[str, str]:
    """Other names for the helpers that share one with a part of the test, which the model could not know."""
    taken = {*scope.outside, *scope.modules, *(word for item in items for word in item.words)}
    return {
        name: next(new for number in count(1) if (new := f"{name}_{number}") not in taken)
        for name in helpers & scope.outside
    }


def _timescale(parts: Sequence[Flattened], scope: AdmissionScope) -> str:
    """A harness may count on the design's time unit. Elsewhere the design takes the testbench's."""
    timescale = next((part.timescale for part in parts if part.timescale), "")
    return f"{timescale} " if timescale and scope.keeps_timescale else ""
