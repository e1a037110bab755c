"""Problems in the layouts that other programs read: verl's Parquet, and CVDP's prompts."""

from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

from rtlgym.audit.usability import usable_for_training
from rtlgym.episodes.prompts import prompt_turns
from rtlgym.errors import SetupError
from rtlgym.formats.files import replacing, write_jsonl
from rtlgym.grading.grader import Grader
from rtlgym.integrations.messages import messages_of
from rtlgym.integrations.packed_problem import pack
from rtlgym.policies.context_window import encodable
from rtlgym.problem import Problem


def write_verl(problems: Sequence[Problem], path: Path, auditor: Grader | None) -> int:
    """Write the problems that `auditor` finds fit to train on, or with None all. Returns their number."""
    if not find_spec("pyarrow"):
        raise SetupError("writing Parquet needs pyarrow: pip install pyarrow")
    import pyarrow
    from pyarrow import parquet

    with replacing(path) as draft:
        usable = usable_for_training(problems, auditor) if auditor else problems
        rows = [
            {
                "data_source": "rtlgym",
                "prompt": messages_of(problem),
                "ability": "verilog",
                "reward_model": {"style": "rule", "ground_truth": pack(problem)},
                "extra_info": {"index": index, "id": encodable(problem.id)},
            }
            for index, problem in enumerate(usable)
        ]
        parquet.write_table(pyarrow.Table.from_pylist(rows), draft)
    return len(rows)


def write_cvdp(problems: Sequence[Problem], path: Path) -> int:
    """Write the prompts that rtlgym's own episodes begin with. Returns their number."""
    prompts = ((problem.id, prompt_turns(problem)[0].text) for problem in problems)
    write_jsonl(({"id": id, "prompt": text, "system": "", "user": text} for id, text in prompts), path)
    return len(problems)
