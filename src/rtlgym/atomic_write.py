"""Writing a file so that no reader sees a part of it, and flushing against a power cut."""

import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

# Some file systems cannot flush a folder, and a folder above ours need not be readable.
_CANNOT_FLUSH = (errno.EINVAL, errno.ENOTSUP, errno.ENOSYS, errno.EACCES)


@contextmanager
def atomic_write(path: Path, writer: str = "", durable: bool = False) -> Iterator[Path]:
    """A file to write, which then takes the place of `path`. Writers that may overlap each give a name.

    A `durable` write waits for the device, so it is not for what can be made again, such as a cache.
    """
    draft = path.with_name(f".{path.name}{writer}.partial")
    try:
        yield draft
        if durable:
            flush(draft)
        draft.replace(path)
        if durable:
            flush(path.parent)
    finally:
        draft.unlink(missing_ok=True)


def flush(*paths: Path) -> None:
    """Wait until the device has each file's content, or each folder's list of names. Anything else is skipped."""
    for path in paths:
        try:
            if path.is_file() or path.is_dir():
                descriptor = os.open(path, os.O_RDONLY)
                try:
                    os.fsync(descriptor)
                finally:
                    os.close(descriptor)
        except OSError as error:
            if error.errno not in _CANNOT_FLUSH:
                raise
