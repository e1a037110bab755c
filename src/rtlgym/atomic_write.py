"""Writing a file so that a reader sees all of the old one or all of the new."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def atomic_write(path: Path, writer: str = "") -> Iterator[Path]:
    """A file to write, which then takes the place of `path`. Writers that may overlap each give a name."""
    draft = path.with_name(f".{path.name}{writer}.partial")
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
