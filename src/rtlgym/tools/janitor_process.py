"""The program that `janitor` starts. It outlives rtlgym by a moment, and clears away what rtlgym did not.

Its standard input is a stream of entries, each ended by a zero byte: `+` or `-`, and then a folder's absolute path or a
process group's number. The stream ends when rtlgym does, in whatever way.
"""

import os
import shutil
import signal
import time
from contextlib import suppress
from pathlib import Path

_PAUSE_SECONDS = 0.02
"""Entries are read in batches, since waking for each would take time from grading."""
_ATTEMPTS = 20


def entries_left() -> set[bytes]:
    entries, rest = set(), b""
    with suppress(ConnectionError):
        while chunk := os.read(0, 1 << 20):
            *changes, rest = (rest + chunk).split(b"\0")
            for change in changes:
                entries.add(change[1:]) if change.startswith(b"+") else entries.discard(change[1:])
            time.sleep(_PAUSE_SECONDS)
    return entries


def remove_folder(folder: str) -> bool:
    """Whether it is gone. A job may have closed its own folders to us with `chmod`. No link is followed."""
    with suppress(OSError, RecursionError):
        shutil.rmtree(folder, ignore_errors=True)
        if os.path.lexists(folder) and not Path(folder).is_symlink():
            for parent, names, _ in os.walk(folder):
                for path in (Path(parent, name) for name in names):
                    if not path.is_symlink():
                        path.chmod(0o700)
            shutil.rmtree(folder, ignore_errors=True)
    return not os.path.lexists(folder)


def clear(entries: set[bytes]) -> None:
    for group in filter(bytes.isdigit, entries):
        with suppress(OSError):
            os.killpg(int(group), signal.SIGKILL)
    for folder in (os.fsdecode(entry) for entry in entries if entry.startswith(b"/")):
        for _ in range(_ATTEMPTS):  # A dying program may still write.
            if remove_folder(folder):
                break
            time.sleep(_PAUSE_SECONDS)


if __name__ == "__main__":
    clear(entries_left())
