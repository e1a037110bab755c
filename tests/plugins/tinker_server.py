"""A real Tinker server for one tiny model: SkyRL's, installed into rtlgym's cache on first use.

The server and its clients share a network namespace that has loopback alone, so neither can reach anything else.
"""

import os
import signal
import sqlite3
import subprocess
import sys
import tarfile
import time
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from tiny_models import save_tiny_model

from rtlgym.policies.tinker.weights import read_weights
from rtlgym.tools.harness_python import packages, python_prefix

KEY = "tml-a-key-that-must-not-leak"
_SOURCE, _PORT = Path(__file__).with_name("skyrl_server"), 8765


@dataclass(frozen=True)
class TinkerServer:
    model: str
    folder: Path
    process: subprocess.Popen

    def start(self, program, *arguments, key=KEY, cwd=None):
        """Start a program of this environment beside the server."""
        enter = ["nsenter", f"--target={self.process.pid}", "--user", "--net", "--preserve-credentials"]
        command = [*enter, Path(sys.executable).with_name(program), *map(str, arguments)]
        ours = {"TINKER_API_KEY": key, "TINKER_BASE_URL": f"http://127.0.0.1:{_PORT}", "TINKER_TELEMETRY": "0"}
        environment = _without_proxies() | ours | {"HF_HUB_OFFLINE": "1", "OMP_NUM_THREADS": "1"}
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        return subprocess.Popen(command, env=environment, cwd=cwd or self.folder, text=True, **pipes)

    def run(self, program, *arguments, status=0, **options):
        """All that the program prints."""
        client = self.start(program, *arguments, **options)
        try:
            output, _ = client.communicate(timeout=1200)
        finally:
            client.kill()
        assert client.returncode == status, output
        assert KEY not in output
        return output

    @contextmanager
    def failing_after(self, steps):
        (self.folder / "steps-left").write_text(str(steps))
        try:
            yield
        finally:
            (self.folder / "steps-left").unlink()

    @contextmanager
    def frozen(self):
        os.killpg(self.process.pid, signal.SIGSTOP)
        try:
            yield
        finally:
            os.killpg(self.process.pid, signal.SIGCONT)

    def stored(self, tinker_path):
        """The server's file for a checkpoint."""
        model, *kind, name = tinker_path.removeprefix("tinker://").split("/")
        return (
            self.folder / "checkpoints" / model / ("" if kind == ["weights"] else "sampler_weights") / f"{name}.tar.gz"
        )

    def losses(self, run):
        """The loss functions that the server was asked for, since the run last started."""
        model = read_weights(str(run)).state_path.split("/")[2]
        with closing(sqlite3.connect(self.folder / "server.sqlite")) as database:
            asked = "select json_extract(request_data, '$.loss_fn') from futures where model_id = ?"
            return {loss for (loss,) in database.execute(asked, [model]) if loss}

    def adapter(self, run):
        """The weights of a run's last checkpoint."""
        from safetensors.torch import load

        with tarfile.open(self.stored(read_weights(str(run)).sampler_path)) as archive:
            [member] = [member for member in archive if member.name.endswith(".safetensors")]
            return load(archive.extractfile(member).read())


@contextmanager
def serving(folder):
    requirements = [line for line in (_SOURCE / "requirements.txt").read_text().splitlines() if line[0] != "#"]
    library = packages("skyrl", [*requirements, "--no-compile"])
    model = save_tiny_model(folder / "model", special=("<|im_start|>", "<|im_end|>"), max_position_embeddings=8192)
    environment = _without_proxies() | {"PYTHONPATH": f"{_SOURCE}:{library}", "HF_HUB_OFFLINE": "1"}
    environment |= {"JAX_PLATFORMS": "cpu", "JAX_DISABLE_MOST_OPTIMIZATIONS": "1"}
    command = ["unshare", "--map-root-user", "--net", python_prefix() / "bin" / "python", _SOURCE / "serve.py"]
    log = folder / "server.log"
    with log.open("w") as file:
        options = {"stdout": file, "stderr": file, "env": environment, "cwd": folder, "start_new_session": True}
        process = subprocess.Popen([*command, model, folder, str(_PORT)], **options)
    try:
        deadline = time.monotonic() + 900
        while "Starting background engine" not in log.read_text():
            assert process.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.5)
        yield TinkerServer(model, folder, process)
    finally:
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def _without_proxies():
    return {name: value for name, value in os.environ.items() if not name.lower().endswith("_proxy")}
