"""`rtlgym contamination`"""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from rtlgym.cli import options


def contamination(
    training_set: Annotated[str, typer.Argument(metavar="TRAINING_SET", help=options.PROBLEMS_HELP)],
    benchmarks: Annotated[
        list[str], typer.Argument(metavar="BENCHMARK...", help="What you will report scores on, named the same way.")
    ],
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", dir_okay=False, help="Write the other problems here, as JSON Lines."),
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Find copies of a benchmark's problems in a training set, by their code and by their prompts."""
    from rtlgym.cli.output import print_json, print_text
    from rtlgym.problems.contamination import find_hits
    from rtlgym.problems.sources import load_problems
    from rtlgym.problems.subsets import subset_writer
    from rtlgym.progress import notice

    against = {name: load_problems(name) for name in benchmarks}
    problems = load_problems(training_set)
    write = subset_writer(training_set, problems, output, benchmarks) if output else None
    hits = []
    for hit in find_hits(problems, against):
        hits.append(hit)
        if as_json:
            print_json(asdict(hit))
        else:
            print_text(f"{hit.id:<40} {hit.by:<6} {hit.similarity:.2f}  {hit.benchmark_id} of {hit.benchmark}")
    for name, benchmark in against.items():
        copied = [hit.benchmark_id for hit in hits if hit.benchmark == name]
        originals = f"{len(set(copied)):,} of its {len(benchmark):,}"
        notice(f"{name}: {len(copied):,} of {len(problems):,} problems are like {originals}.")
    if write:
        kept = write({hit.id for hit in hits})
        notice(f"Wrote {kept:,} of {len(problems):,} problems to {output}")
