"""A first rtlgym.toml for a repository: what was inferred, and what is left to decide."""

import json
from pathlib import Path

from rtlgym.errors import InputError
from rtlgym.formats.files import replacing
from rtlgym.formats.repository import read
from rtlgym.formats.repository.contents import Repository
from rtlgym.formats.repository.settings import SETTINGS_FILE
from rtlgym.problem import Problem

_START = """\
# How rtlgym reads this folder. Every setting is optional, and a line that starts with # is not in force.

# Take problems only from these lists. Without this, each list that is found builds the files that it names.
# build = {lists}
defines = []            # such as ["WIDE", "DEPTH=4"]
include_dirs = []
exclude = []            # such as ["old", "*_fpga.v"]
compare = "protocol"    # or "exact", or "transactions" to ignore latency

# A module's table may hold: file, skip, description, compare, channels, clocks, resets, parameters, input_limits
# and tests. For example:
#   parameters = [{{ WIDTH = 4 }}, {{ WIDTH = 16, DEPTH = 2 }}]
#   resets = {{ rst_n = 0 }}
"""


def write_first_settings(folder: Path) -> Path:
    path = folder / SETTINGS_FILE
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder")
    if path.exists():
        raise InputError(f"{path} exists already; edit it, or move it away first")
    problems, repository = {problem.top: problem for problem in read(folder)}, Repository(folder)
    lists = [repository.label(build.path) for build in repository.lists if build.path] or ["files.f"]
    text = _START.format(lists=_toml(lists))
    for name, problem in problems.items():
        homes = [repository.label(home) for home in repository.tree.by_unit_name[str(name)].paths]
        lines = [f"file = {_toml(home)}" for home in homes if len(homes) > 1] + _open_questions(problem)
        if lines:
            text += f"\n[modules.{_toml(name)}]\n" + "".join(f"# {line}\n" for line in lines)
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8")
    return path


def _open_questions(problem: Problem) -> list[str]:
    lines = [] if problem.specified else ['description = """What it does, for a model that cannot see it."""']
    channels = problem.module_test.channels if problem.module_test else ()
    # The file has no words for what AXI and Wishbone add, so a copy of such channels would lose it.
    if channels and not any(channel.answers for channel in channels):
        ready = [f" ready = {_toml(channel.ready)}," if channel.ready else "" for channel in channels]
        rows = [
            f"  {{ valid = {_toml(channel.valid)},{part} payload = {_toml(list(channel.payload))} }},"
            for channel, part in zip(channels, ready, strict=True)
        ]
        lines += ["channels = [", *rows, "]"]
    return lines


def _toml(value: object) -> str:
    """Of a text or a list of texts, which JSON writes as TOML does."""
    return json.dumps(value, ensure_ascii=False)
