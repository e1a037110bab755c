"""`rtlgym serve` on a free port of loopback."""

import os
import subprocess
import sys
from contextlib import contextmanager

import httpx


def serving(*arguments, **env):
    return client_of([sys.executable, "-m", "rtlgym", "serve", *map(str, arguments), "--port", "0"], **env)


@contextmanager
def client_of(command, **env):
    """A client, with the server's `process` and what it `said` as it started."""
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=os.environ | env) as process:
        try:
            said = []
            while not (said and said[-1].startswith("Serving on ")):
                said.append(process.stderr.readline())
                assert said[-1], said
            with httpx.Client(base_url=said[-1].split()[-1], timeout=120, trust_env=False) as client:
                client.process, client.said = process, "".join(said)
                yield client
        finally:
            process.terminate()
