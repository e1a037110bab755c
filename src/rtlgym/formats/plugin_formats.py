"""Problems read by a user's own function, named as `FORMAT:PATH`."""

from collections.abc import Mapping
from pathlib import Path

from rtlgym.errors import InputError, RtlgymError
from rtlgym.formats import exported
from rtlgym.formats.files import at_line
from rtlgym.plugins import REFERENCE, describe_failure, installed, load_plugin
from rtlgym.problem import Problem


def split_format(spec: str) -> tuple[str, str] | None:
    """The plug-in and the path that `spec` names, if it names any. A path that exists wins, and so does `hf:`."""
    first, colon, rest = spec.partition(":")
    if not colon or first == "hf" or Path(spec).exists():
        return None
    if first in installed("formats"):
        return first, rest
    function, _, path = rest.partition(":")
    return (f"{first}:{function}", path) if path and REFERENCE.fullmatch(f"{first}:{function}") else None


def read_with_plugin(name: str, place: str) -> list[Problem]:
    """The function takes the path, and yields rows of the native format or problems."""
    path = Path(place).expanduser()
    if not path.exists():
        raise InputError(f"{path}: no such file or folder")
    read = load_plugin("formats", name)
    try:
        rows = list(read(path))
    except RtlgymError:
        raise
    except Exception as error:
        raise InputError(f"{path}: the format {name} failed: {describe_failure(error)}") from error
    problems: dict[str, Problem] = {}
    for number, row in enumerate(rows, 1):
        with at_line(path, number, "problem"):
            if not isinstance(row, Problem | Mapping):
                raise InputError(f"the format {name} must give a dict or a Problem, not a {type(row).__name__}")
            problem = row if isinstance(row, Problem) else exported.problem_from(row)
            if problems.setdefault(problem.id, problem) is not problem:
                raise InputError(f"an earlier problem has the id {problem.id!r}")
    if not problems:
        raise InputError(f"{path} holds no problems in the format {name}")
    return list(problems.values())
