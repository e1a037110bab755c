"""RTL-OPT: a folder for each design to optimise, and beside it a `_ref` folder with an expert's version.

The benchmark has no prompts and no testbenches. It proves equivalence with Formality, which is commercial, so a
problem has no official test. Here an answer is compared with the expert's version under a stimulus that we make.
"""

from collections.abc import Iterator
from pathlib import Path

from rtlgym.errors import InputError
from rtlgym.formats.files import read_text
from rtlgym.module_test import ModuleTest
from rtlgym.problem import CheckKind, Problem
from rtlgym.verilog.names import rename, unit_names

_PROMPT = (
    "The design in {file} is correct. Optimise it: make its area after synthesis as small as you can, and then its "
    "delay and power. The module {top} must keep its name, its ports and parameters, and its behaviour in every cycle."
)
# The expert's version of these is another circuit, so the design itself is the reference.
_NOT_EQUIVALENT = ("mac", "mux_encode", "saturating_add")
# The two versions of each divider differ when it divides by zero.
_INPUT_LIMITS = {f"divider_{bits}bit": ("B != 0",) for bits in (4, 8, 16, 32)}
# Only the test that a repository's module gets can drive an array port.
_WITH_ARRAY_PORT = ("mux_encode",)


def designs(folder: Path) -> list[tuple[Path, Path]]:
    """The file of each design and of the expert's version, in the whole repository or in its `benchmark` folder.

    A user's own tree may hold such a pair too, so most of the folders must be pairs.
    """
    home = folder / "benchmark" if (folder / "benchmark").is_dir() else folder
    folders = sorted(path for path in home.glob("*/") if not path.name.startswith("."))
    found = ((_source(path), _source(path.with_name(f"{path.name}_ref"))) for path in folders)
    pairs = [(original, expert) for original, expert in found if original and expert]
    return pairs if 3 * len(pairs) > len(folders) else []


def read(folder: Path) -> Iterator[Problem]:
    for original, expert in designs(folder):
        top = original.stem
        reference, limits = original if top in _NOT_EQUIVALENT else expert, _INPUT_LIMITS.get(top, ())
        yield Problem(
            id=top,
            prompt=_PROMPT.format(file=original.name, top=top) + "".join(f" Assume that {x}." for x in limits),
            check=CheckKind.TRACE,
            top=top,
            targets=(original.name,),
            context={original.name: _text(original)},
            reference={original.name: rename(_text(reference), {reference.stem: top})},
            repairs=() if reference is expert else ("own-reference",),
            input_limits=limits,
            module_test=ModuleTest() if top in _WITH_ARRAY_PORT else None,
            family=top.partition("_")[0],
            category="optimise",
        )


def _source(folder: Path) -> Path | None:
    return next((file for end in (".v", ".sv") if (file := folder / f"{folder.name}{end}").is_file()), None)


def _text(file: Path) -> str:
    text = read_text(file)
    if file.stem not in unit_names(text):
        raise InputError(f"{file}: an RTL-OPT file must define the module {file.stem}")
    return text
