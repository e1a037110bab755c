"""Writing a set of problems again with some left out, and nothing lost from the rest."""

from collections.abc import Callable, Sequence, Set
from itertools import compress
from pathlib import Path

from rtlgym.errors import InputError
from rtlgym.formats import verilog_eval
from rtlgym.formats.files import read_json_list, read_jsonl, write_jsonl
from rtlgym.formats.native import can_hold, write_problems
from rtlgym.problem import Problem


def subset_writer(
    source: str, problems: Sequence[Problem], output: Path, other_inputs: Sequence[str]
) -> Callable[[Set[str]], int]:
    """A function that writes all but the given ids and counts them. What it could not write is refused at once.

    `problems` are all those of `source`. JSON Lines keep their own rows, and any other layout becomes the native one.
    """
    path = Path(source)
    if any(output.resolve() == Path(name).resolve() for name in (source, *other_inputs)):
        raise InputError(f"{output} is one of the inputs; name another file to write")
    keeps_rows = path.is_file() and ".json" in path.name.lower() and read_json_list(path) is None
    keeps_rows = keeps_rows and not verilog_eval.is_v1(next(read_jsonl(path))[1])
    if not keeps_rows and (misfit := next((problem for problem in problems if not can_hold(problem)), None)):
        raise InputError(
            f"the native format cannot hold the test of {misfit.id}, so {source} cannot be written again. "
            "Run without -o, and leave out the ids that are listed."
        )

    def write(left_out: Set[str]) -> int:
        kept = [problem.id not in left_out for problem in problems]
        if keeps_rows:
            write_jsonl(compress((row for _, row in read_jsonl(path)), kept), output)
        else:
            write_problems(compress(problems, kept), output)
        return sum(kept)

    return write
