"""`rtlgym export`: a trained model as a folder that other programs load."""

from pathlib import Path
from typing import Annotated

import typer


def export(
    run: Annotated[
        str, typer.Argument(metavar="RUN", help="A run folder, one of its checkpoints, or a tinker:// path.")
    ],
    output: Annotated[Path, typer.Option("--output", "-o", help="A new or empty folder.")],
    merge: Annotated[bool, typer.Option("--merge", help="Write the whole model, with the adapter merged in.")] = False,
) -> None:
    """Write a run's LoRA adapter, or the merged model, for transformers to load."""
    from rtlgym.progress import notice
    from rtlgym.training.export import export_model

    export_model(run, output, merge)
    is_adapter = (output / "adapter_config.json").exists()  # A run that trained all of the weights has none.
    notice(f"Wrote the {'adapter' if is_adapter else 'merged model' if merge else 'model'} to {output}")
