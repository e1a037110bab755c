"""The failures that a user can cure. The command line prints them as one message, with no traceback."""

import errno
import os


class RtlgymError(Exception):
    """Work cannot go on. The message names the cause and the cure."""


class InputError(RtlgymError, ValueError):
    """A file, name or setting that the user gave is wrong."""


class SetupError(RtlgymError):
    """This machine lacks a tool, a package or a sandbox that the work needs."""


def mentions_full_disk(text: str) -> bool:
    """Whether a message says that a write found no room. Libraries wrap that in errors of their own."""
    return any(os.strerror(code) in text for code in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG))
