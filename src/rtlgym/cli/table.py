"""`rtlgym table`"""

from typing import Annotated, Literal

import typer

from rtlgym.cli import options

_RUNS_HELP = "Folders that `rtlgym eval` wrote, or folders of them. NAME=FOLDER names the model."


def table(
    runs: Annotated[list[str], typer.Argument(metavar="RUN...", help=_RUNS_HELP, show_default=False)],
    ks: Annotated[
        list[int] | None, typer.Option("--k", "-k", min=1, help="Show pass@k. May repeat. Default: 1.")
    ] = None,
    form: Annotated[
        Literal["text", "markdown", "latex", "csv"], typer.Option("--format", case_sensitive=False)
    ] = "text",
    as_json: options.Json = False,
) -> None:
    """Models by benchmarks: pass@k with its interval, the compile rate and the tokens used."""
    from rtlgym.cli.output import print_json, print_text
    from rtlgym.evaluation.table import make_table
    from rtlgym.evaluation.table_text import FORMATS
    from rtlgym.progress import notice

    made = make_table(runs, ks or [1])
    if as_json:
        for cell in made.cells:
            print_json(cell)
    else:
        print_text(FORMATS[form](made))
    for warning in made.warnings:
        notice(warning)
