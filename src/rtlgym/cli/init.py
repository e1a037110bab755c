"""`rtlgym init`"""

from pathlib import Path
from typing import Annotated

import typer


def init(folder: Annotated[Path, typer.Argument(help="A folder of your own Verilog.")] = Path()) -> None:
    """Write a first rtlgym.toml, which sets what cannot be inferred about a folder of Verilog."""
    from rtlgym.formats.repository.first_settings import write_first_settings
    from rtlgym.progress import notice

    notice(f"Wrote {write_first_settings(folder)}")
