"""`rtlgym compare`"""

from pathlib import Path
from typing import Annotated

import typer

from rtlgym.cli import options


def compare(
    a: Annotated[Path, typer.Argument(metavar="A", help="A folder that `rtlgym eval` wrote.")],
    b: Annotated[Path, typer.Argument(metavar="B", help="Another, on the same problems.")],
    k: Annotated[int, typer.Option("--k", min=1, help="Compare pass@k.")] = 1,
    as_json: options.Json = False,
) -> None:
    """The paired difference B - A with its interval, and the problems won and lost."""
    from rtlgym.cli.output import print_json, print_text
    from rtlgym.evaluation import compare as comparing
    from rtlgym.progress import notice

    result = comparing.compare(a, b, k)
    if as_json:
        print_json(result)
    else:
        print_text(comparing.describe_comparison(result))
    for warning in result["warnings"]:
        notice(warning)
