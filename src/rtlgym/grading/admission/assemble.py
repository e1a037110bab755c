"""Choosing what in a reply is the design: the last version of each module, without any testbench it came with."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from pyslang.parsing import TokenKind

from rtlgym.formats.replies import Block, names_file, without_prose
from rtlgym.grading.admission.scope import AdmissionScope
from rtlgym.verilog.flatten import Flattened, Item, flatten, join
from rtlgym.verilog.names import ends_unit, rename, unit_spans
from rtlgym.verilog.syntax import lex


@dataclass(frozen=True)
class Assembly:
    files: dict[str, str]
    """Flattened text, by target."""
    well_formed: bool
    error: str | None = None


def assemble(blocks: Sequence[Block], scope: AdmissionScope) -> Assembly | None:
    """The design in `blocks`, or None if they hold no code."""
    blocks = _complete(_unaliased(blocks, scope), scope)
    by_target = _by_target(blocks, scope)
    if not by_target:
        return None
    well_formed = all(block.closed for group in by_target.values() for block in group[-1:])
    written = {target: group[-1].text for target, group in by_target.items()}
    for target in scope.targets:
        if target not in by_target and target in scope.context:
            by_target[target] = [Block(scope.context[target])]
    macros = "".join(f"{block.text}\n" for block in blocks if _is_only_macros(block))
    includes = {**scope.context, **written} if len(scope.targets) > 1 else scope.context
    parts = {
        target: [flatten(macros + block.text, includes, scope.defines) for block in group]
        for target, group in by_target.items()
    }
    kept = _needed([item for group in parts.values() for part in group for item in part.items], scope)
    files, errors = {}, []
    for target, group in parts.items():
        used = [part for part in group if any(kept.get(item.name or "") is item for item in part.items)] or group[-1:]
        items = [item for part in used for item in part.items if item.name is None or kept.get(item.name) is item]
        where = f"{target}, " if len(scope.targets) > 1 else ""
        errors += [where + error for error in [item.error for item in items] + [part.error for part in used] if error]
        files[target] = _timescale(used, scope) + join(items)
    errors += [f"the reply has no code for {target}" for target in scope.targets if target not in files]
    return Assembly(files, well_formed, errors[0] if errors else None)


def _unaliased(blocks: Sequence[Block], scope: AdmissionScope) -> Sequence[Block]:
    """Where a reply has the top only under its other name, give it the one that the test uses."""
    if not (scope.top and scope.top_alias):
        return blocks
    if any(name == scope.top for block in blocks for name, _, _ in unit_spans(block.text)):
        return blocks
    return [replace(block, text=rename(block.text, {scope.top_alias: scope.top})) for block in blocks]


def _complete(blocks: Sequence[Block], scope: AdmissionScope) -> list[Block]:
    """Give the problem's header to a reply that is only the module's body, and take the prose out of a bare one."""
    blocks = list(blocks)
    if scope.header and not any(name == scope.top for block in blocks for name, _, _ in unit_spans(block.text)):
        for index, block in enumerate(blocks):
            text = f"{scope.header}\n{block.text}"
            if any(name == scope.top and end for name, _, end in unit_spans(text)):
                blocks[index] = replace(block, text=text)
    return [block if block.fenced else replace(block, text=without_prose(block.text)) for block in blocks]


def _by_target(blocks: Sequence[Block], scope: AdmissionScope) -> dict[str, list[Block]]:
    code = [block for block in blocks if unit_spans(block.text)]
    # A block that was cut off does not undo a whole one before it.
    code = [block for block in code if ends_unit(block.text)] or code[-1:]
    if len(scope.targets) == 1:
        return {scope.targets[0]: code} if code else {}
    found: dict[str, list[Block]] = {}
    for block in blocks:
        named = [target for target in scope.targets if names_file(block, target)]
        if block in code:
            modules = {name for name, _, _ in unit_spans(block.text)}
            homes = [target for target in scope.targets if modules & _expected_in(target, scope.context)]
            unclaimed = [target for target in scope.targets if target not in found and target not in scope.context]
            choices = [target for target in named if target in homes] or named or homes or unclaimed or scope.targets
            found.setdefault(choices[0], []).append(block)
        elif named and named[0].endswith(("vh", ".h")):
            found[named[0]] = [block]
    return found


def _expected_in(target: str, context: Mapping[str, str]) -> set[str]:
    return {PurePosixPath(target).stem, *(name for name, _, _ in unit_spans(context.get(target, "")))}


def _is_only_macros(block: Block) -> bool:
    first = next(lex(block.text), None)
    return bool(first and first[0] == TokenKind.Directive and first[1] == "`define" and not unit_spans(block.text))


def _needed(items: Sequence[Item], scope: AdmissionScope) -> dict[str, Item]:
    """The last version of each module that the test can reach. All of them, if it names none."""
    latest = {item.name: item for item in items if item.name and item.name not in scope.modules}
    designs = [name for name, item in latest.items() if not item.is_testbench]
    roots = [name for name in designs if name in scope.wanted] + [name for name in latest if name == scope.top]
    pending = list(roots or designs or latest)
    pending += [word for item in items if item.name is None for word in item.words]
    kept: dict[str, Item] = {}
    while pending:
        if (name := pending.pop()) in latest and name not in kept:
            kept[name] = latest[name]
            pending += latest[name].words
    return kept


def _timescale(parts: Sequence[Flattened], scope: AdmissionScope) -> str:
    """A harness may count on the design's time unit. Elsewhere the design takes the testbench's."""
    timescale = next((part.timescale for part in parts if part.timescale), "")
    return f"{timescale} " if timescale and scope.keeps_timescale else ""
