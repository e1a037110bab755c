"""`python faults.py FAULT FOLDER ARGUMENT...` runs one rtlgym command again and again, until it gets to its end.

Each attempt meets the fault a little later than the one before. It prints each one's exit status and last words.
The libraries are imported once, and an attempt is a fork.
"""

import json
import os
import signal
import subprocess
import sys
import tempfile
import traceback
from importlib import import_module
from itertools import count
from pathlib import Path

from rtlgym.cli import main

_MOST_ATTEMPTS = 200


def signal_at_change(number, folder, nth):
    """Just before the `nth` time that Python writes, moves, cuts or removes a file in `folder`."""
    changes = count(1)

    def hook(event, arguments):
        writes = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
        changes_a_file = writes or event in ("os.rename", "os.truncate", "os.remove")
        if changes_a_file and str(arguments[0]).startswith(folder) and next(changes) == nth:
            os.kill(os.getpid(), number)

    sys.addaudithook(hook)


def resize(folder, attempt, kilobytes):
    """Needs a mount namespace."""
    options = f"{'remount,' * (attempt > 1)}size={kilobytes * attempt}k"
    subprocess.run(["mount", "-t", "tmpfs", "-o", options, "tmpfs", folder], check=True)


def fill_tmp(folder, attempt):
    tempfile.tempdir = f"{folder}.tmp"
    Path(tempfile.tempdir).mkdir(exist_ok=True)
    resize(tempfile.tempdir, attempt, 400)


FAULTS = {
    "none": lambda folder, attempt: None,
    "kill": lambda folder, attempt: signal_at_change(signal.SIGKILL, folder, 2 * attempt + attempt % 3),
    "ctrl-c": lambda folder, attempt: signal_at_change(signal.SIGINT, folder, 5 * attempt),
    "full": lambda folder, attempt: resize(folder, attempt, 52),
    "full-tmp": fill_tmp,
}


def attempt_once(fault, folder, attempt):
    with tempfile.TemporaryFile("w+") as said:
        if not (child := os.fork()):
            try:
                for stream in (1, 2):
                    os.dup2(said.fileno(), stream)
                FAULTS[fault](folder, attempt)
                main()
            except SystemExit as end:
                sys.stdout.flush()
                os._exit(end.code or 0)
            except BaseException:
                traceback.print_exc()
            os._exit(1)
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        said.seek(0)
        return status, said.read()


def logs_in(folder):
    """The rows of each log, read here because a small disk ends with this process."""
    kept = ("metrics.jsonl", "rollouts.jsonl", "summary.json", "report.html")
    files = {str(path.relative_to(folder)): path for path in Path(folder).rglob("*") if path.name in kept}
    return {name: path.read_text() if path.suffix == ".jsonl" else "present" for name, path in files.items()}


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.default_int_handler)  # A shell's background job starts with it ignored.
    for name in ("rtlgym.pipeline.run", "rtlgym.training.backends.trl.trainers"):
        import_module(name)
    fault, folder = sys.argv.pop(1), sys.argv.pop(1)
    attempts = []
    while len(attempts) < _MOST_ATTEMPTS and (not attempts or attempts[-1][0] not in (0, 1)):
        attempts.append(attempt_once(fault, folder, len(attempts) + 1))
    print(json.dumps({"attempts": attempts, "logs": logs_in(folder)}))
