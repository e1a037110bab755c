"""The `rtlgym` command. Each command imports its work when it runs, so that `--help` stays quick."""

import io
import sys

import typer

from rtlgym.cli.ask import ask
from rtlgym.cli.audit import audit
from rtlgym.cli.compare import compare
from rtlgym.cli.contamination import contamination
from rtlgym.cli.describe import describe
from rtlgym.cli.doctor import doctor
from rtlgym.cli.eval import evaluate
from rtlgym.cli.export import export
from rtlgym.cli.export_problems import export_problems
from rtlgym.cli.failures import failures
from rtlgym.cli.generate import generate
from rtlgym.cli.grade import grade
from rtlgym.cli.init import init
from rtlgym.cli.probe import probe
from rtlgym.cli.problems import problems
from rtlgym.cli.report import report
from rtlgym.cli.run import run
from rtlgym.cli.select import select
from rtlgym.cli.serve import serve
from rtlgym.cli.table import table
from rtlgym.cli.teach import teach
from rtlgym.cli.train import train
from rtlgym.errors import RtlgymError

app = typer.Typer(
    help="Teach language models to write correct Verilog, with real EDA tools as the judge.",
    context_settings={
        "token_normalize_func": lambda token: token.replace("_", "-"),
        "help_option_names": ["-h", "--help"],
    },
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command()(grade)
app.command()(audit)
app.command()(problems)
app.command()(generate)
app.command()(init)
app.command()(describe)
app.command()(contamination)
app.command("eval")(evaluate)
app.command()(select)
app.command()(ask)
app.command()(compare)
app.command()(table)
app.command()(failures)
app.command()(report)
app.command()(probe)
app.command()(teach)
app.command()(run)
app.command()(export)
app.command()(export_problems)
app.command()(serve)
app.command()(doctor)
app.add_typer(train, name="train")


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app()
    except (RtlgymError, OSError) as error:
        from rtlgym.progress import printable

        print(printable(f"rtlgym: {error}"), file=sys.stderr)
        sys.exit(2)
