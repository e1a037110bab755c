"""One set of answers to an inverter, and the `staged` rewards that they must earn through every integration."""

import os
import subprocess
import sys

from tiny_models import RIGHT, WRONG

REPLIES = [RIGHT, WRONG, RIGHT.replace("~a;", "~"), "I cannot.", f"<think>{RIGHT}</think>\n{WRONG}"]
REWARDS = [1.4, 0.4, 0.1, 0, 0.4]


def run_script(script, workdir, logs):
    """One of a Harbor task's scripts, outside a container."""
    env = {"RTLGYM_WORKDIR": str(workdir), "RTLGYM_LOGS": str(logs), "RTLGYM_PYTHON": sys.executable}
    return subprocess.run([script], env=os.environ | env, cwd=workdir, capture_output=True, text=True)
