"""How much CPU time this process and its programs have used."""

import os
from contextlib import suppress

import psutil


def cpu_seconds() -> float:
    """Of this process and all below it, living or not."""
    total = sum(os.times()[:4])
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            total += sum(process.cpu_times()[:4])
    return total
