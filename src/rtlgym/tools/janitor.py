"""Leaving no job folder or process behind, even after `kill -9`.

A small process hears of each, and clears what is left when we end. If it is killed too, as when a scheduler ends a
whole job, the next rtlgym on that machine removes the folders that nobody holds a lock on.
"""

import atexit
import fcntl
import os
import secrets
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from rtlgym.tools.filesystems import is_network_folder
from rtlgym.tools.janitor_process import remove_folder

_PREFIX = "rtlgym-job-"
_SECONDS_TO_LOCK = 5
"""A folder that is newer than this may not have been locked yet."""
_SECONDS_TO_END = 5

# Reentrant, because the garbage collector can end a job in the middle of a message.
_lock = threading.RLock()
_channel: socket.socket | None = None


@contextmanager
def job_folder(within: Path | None = None) -> Iterator[Path]:
    """A temporary folder that is removed afterwards, whatever ends us."""
    path = Path(within or tempfile.gettempdir()).resolve() / f"{_PREFIX}{secrets.token_hex(8)}"
    remember(path)  # Before it exists, since we can be killed between any two lines.
    with ExitStack() as stack:
        try:
            path.mkdir(mode=0o700)
            with suppress(OSError):  # Some file systems have no locks.
                stack.enter_context(_locked(path))
            yield path
        finally:
            if remove_folder(str(path)):
                forget(path)


def remember(entry: Path | int) -> None:
    """A folder to remove, or a process group to kill, unless it is forgotten first."""
    _send(b"+" + os.fsencode(str(entry)))


def forget(entry: Path | int) -> None:
    _send(b"-" + os.fsencode(str(entry)))


def remove_abandoned_folders() -> None:
    temporary = Path(tempfile.gettempdir())
    folders = list(temporary.glob(f"{_PREFIX}*"))
    if folders and not is_network_folder(temporary):  # Another machine's locks may not show.
        for folder in folders:
            with suppress(OSError):
                status = folder.lstat()
                if status.st_uid == os.getuid() and time.time() - status.st_mtime > _SECONDS_TO_LOCK:
                    with _locked(folder):
                        remove_folder(str(folder))


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        yield
    finally:
        os.close(descriptor)


def _send(change: bytes) -> None:
    with _lock, suppress(OSError):  # Grading goes on without a janitor.
        if channel := _channel or (change.startswith(b"+") and _start()):
            channel.sendall(change + b"\0", getattr(socket, "MSG_NOSIGNAL", 0))


def _start() -> socket.socket:
    """It has a session of its own and is no child of ours, so a signal to our group or our tree spares it."""
    global _channel
    _channel, theirs = socket.socketpair()
    program = [sys.executable, "-I", "-S", str(Path(__file__).with_name("janitor_process.py"))]
    with theirs:
        subprocess.run(
            ["/bin/sh", "-c", 'exec 3<&0; "$@" <&3 &', "sh", *program],
            stdin=theirs.fileno(),
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            cwd="/",
            start_new_session=True,
        )
    remove_abandoned_folders()
    return _channel


def _dismiss() -> None:
    """Wait for it to end, so that nothing of ours is left once we have exited."""
    if _channel:
        with suppress(OSError):
            _channel.settimeout(_SECONDS_TO_END)
            _channel.shutdown(socket.SHUT_WR)
            _channel.recv(1)


def _leave_to_parent() -> None:
    """A forked child would hold the channel open after its parent's death."""
    global _channel, _lock
    if _channel:
        _channel.close()
    _channel, _lock = None, threading.RLock()


atexit.register(_dismiss)
os.register_at_fork(after_in_child=_leave_to_parent)
