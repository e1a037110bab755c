"""`rtlgym select`"""

from typing import Annotated

import typer

from rtlgym.cli import options
from rtlgym.errors import InputError
from rtlgym.problem import CheckKind, Problem


def select(
    problems: options.Problems,
    answers: Annotated[str, typer.Argument(metavar="ANSWERS", help='JSON Lines of {"id", "completion"}.')],
    as_json: options.Json = False,
    jobs: options.Jobs = None,
    sandbox: options.Sandbox = options.SandboxName.AUTO,
) -> None:
    """Choose one answer for each problem, by agreement. No reference or test is used."""
    from rtlgym.cli.output import print_json, print_text
    from rtlgym.grading.grader import Grader
    from rtlgym.problems.sources import load_answers
    from rtlgym.progress import notice, progress
    from rtlgym.selection.vote import select

    offered: dict[str, tuple[Problem, list[str]]] = {}
    for problem, reply in load_answers(problems, answers):
        if problem.check is CheckKind.MUTATION:
            raise InputError(f"{problem.id} asks for a testbench, and `select` chooses among designs")
        offered.setdefault(problem.id, (problem, []))[1].append(reply)
    unusable = 0
    with Grader(jobs, sandbox=sandbox) as grader:
        selections = grader.map(lambda pair: select(*pair, grader.context), offered.values())
        for (id, (_, replies)), chosen in zip(
            offered.items(), progress(selections, len(offered), "Selecting"), strict=True
        ):
            unusable += not chosen.agreeing
            if as_json:
                row = {"id": id, "completion": replies[chosen.sample], "sample": chosen.sample}
                print_json(row | {"agreeing": chosen.agreeing, "samples": len(replies)})
            else:
                how = f"{chosen.agreeing} of {len(replies)} agree" if chosen.agreeing else "none compiles and runs"
                print_text(f"{id:<32} sample {chosen.sample:<4} {how}")
    notice(
        f"Chose for {len(offered)} problems."
        + f" {unusable} have no usable answer, and keep their first." * bool(unusable)
    )
