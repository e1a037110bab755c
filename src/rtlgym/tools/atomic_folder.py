"""Making a folder that appears whole or not at all, even after `kill -9` or a power cut."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from rtlgym.atomic_write import flush
from rtlgym.tools.janitor import job_folder


@contextmanager
def atomic_folder(path: Path) -> Iterator[Path]:
    """A folder to make, which then becomes `path`. Whatever is written beside it is thrown away."""
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    with job_folder(within=path.parent) as scratch:
        yield (draft := scratch / "draft")
        flush(*draft.rglob("*"), draft)
        draft.replace(path)
        flush(path.parent)
