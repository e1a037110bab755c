"""Running a harness's services in the sandbox, laid out as CVDP lays them out for Docker."""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from rtlgym.errors import SetupError
from rtlgym.formats.cvdp_harness import Harness, Service
from rtlgym.grading.checks.harness.record import Record
from rtlgym.grading.checks.harness.toolchain import Toolchain
from rtlgym.grading.checks.harness.warm import warm_worker
from rtlgym.problem import Problem
from rtlgym.tools.fork_server import ForkServer, ServerLost
from rtlgym.tools.icarus import compiler_command
from rtlgym.tools.limits import MIB, Killed, Limits, was_killed
from rtlgym.tools.sandbox import Job, Sandbox

SERVICE_LIMITS = Limits(cpu_seconds=600, memory_bytes=2048 * MIB, output_bytes=128 * MIB)
TOOL_SECONDS = {"iverilog": 10, "vvp": 240, "verilator": 30, "yosys": 300}
"""CPU time for one call."""

_FOLDERS = ("code", "src", "rundir")
_ABSOLUTE = re.compile(rf"""((?<![\w.*/)}}-])(?:-[A-Za-z])?)/({"|".join(_FOLDERS)})(?![\w.-])""")


@dataclass(frozen=True)
class Runner:
    """One problem's harness, ready to run."""

    problem: Problem
    harness: Harness
    toolchain: Toolchain
    sandbox: Sandbox

    def run(self, files: Mapping[str, str], seed: int) -> Record:
        """Run the services in order, with `files` written over the context."""
        return self._run(files, {"RTLGYM_SEED": str(seed)})

    def official_run(self, files: Mapping[str, str], seed: int) -> Record:
        """As `run`, without our guards. The shims stay, since they stand for the cocotb that CVDP v1.0 itself ran."""
        return self._run(files, {"RTLGYM_SEED": str(seed), "RTLGYM_OFFICIAL": "1"})

    def control_run(self, seed: int) -> Record:
        """The control run: an empty module stands for the design, and the tests are counted instead of run."""
        files = {name: self.problem.context.get(name, "") for name in self.problem.targets}
        return self._run(files, {"RTLGYM_SEED": str(seed), "RTLGYM_CONTROL_RUN": "1"})

    def _lay_out(self, job: Job, files: Mapping[str, str]) -> None:
        if not re.fullmatch(r"[\w./+-]+", job.inside("code")):
            raise SetupError(
                f"harnesses cannot run in {job.root.parent}, since they do not quote their paths. "
                "Set TMPDIR to a folder with a plain name."
            )
        hidden = {name: relocated(text, job) for name, text in self.problem.hidden.items()}
        # Without this file pytest looks above the job's folders, which Landlock refuses.
        job.write("src", {"pytest.ini": ""})
        job.write("src", {name[4:]: text for name, text in hidden.items() if name.startswith("src/")})
        job.write("code", {**self.problem.context, **hidden, **files})
        (job.root / "code" / "rundir").mkdir(exist_ok=True)

    @contextmanager
    def job(self, files: Mapping[str, str]) -> Iterator[Job]:
        """A fresh job, laid out."""
        with self.sandbox.job(self.toolchain.folders, _FOLDERS) as job:
            self._lay_out(job, files)
            yield job

    def serve(
        self, job: Job, service: Service, settings: Mapping[str, str], record: Record, worker: ForkServer | None = None
    ) -> None:
        folder = f"tmp/record{len(record.outcomes)}"
        job.write(folder, {"events": ""})
        env = {name: relocated(value, job) for name, value in service.env.items() if name != "PATH"}
        python_path = [*map(str, self.toolchain.python_path), *filter(None, [env.get("PYTHONPATH")])]
        mounts = [f"{job.inside(name)}={job.inside(name)}" for name in _FOLDERS]
        env |= self.toolchain.env | dict(settings)
        env |= {f"RTLGYM_SECONDS_{tool}": str(seconds) for tool, seconds in TOOL_SECONDS.items()}
        env |= {
            "RTLGYM_RECORD": job.inside(folder),
            "RTLGYM_TARGETS": "\n".join(self.problem.targets),
            "RTLGYM_IVL": "".join(compiler_command(job)[2:]),
            "PYTHONPATH": os.pathsep.join(python_path),
            "PYTHONHASHSEED": "0",
            "PYTEST_PLUGINS": "rtlgym_inside.cases",
            "PYTEST_ADDOPTS": "--tb=no",
            "YOWASP_MOUNT": ":".join([f"/={job.inside('code/rundir')}", *mounts]),
        }
        command = [relocated(word, job) for word in service.command]
        if worker and worker.serving:
            outcome = worker.run(command, SERVICE_LIMITS, "code/rundir", env)
        else:
            # Through `env`, inside the sandbox: a data set's LD_PRELOAD must never reach the sandbox's own launcher.
            pairs = (f"{name}={value}" for name, value in env.items())
            outcome = job.run(["env", "--", *pairs, *command], SERVICE_LIMITS, "code/rundir")

        def read(name: str) -> str:
            return (job.read(f"{folder}/{name}") or b"").decode(errors="replace").replace(str(job.root), "")

        record.add(service.name, outcome, read)

    def _run(self, files: Mapping[str, str], settings: Mapping[str, str]) -> Record:
        with suppress(ServerLost), warm_worker(self.sandbox, self.toolchain, _FOLDERS) as worker:
            if worker:
                self._lay_out(worker.job, files)
                return self._serve_all(worker.job, settings, worker)
        with self.job(files) as job:
            return self._serve_all(job, settings, None)

    def _serve_all(self, job: Job, settings: Mapping[str, str], worker: ForkServer | None) -> Record:
        record = Record()
        for service in self.harness.services:
            self.serve(job, service, settings, record, worker)
            outcome = record.outcomes[service.name]
            calls = [(call.name, call.code, call.message) for call in record.all("tool")]
            for program, code, said in (*calls, (service.name, outcome.code, outcome.output)):
                if not outcome.exceeded and was_killed(code, said):
                    raise Killed(program)
            if not outcome.exceeded and record.lost_a_call:
                raise Killed(f"a program of the service {service.name}")
            if outcome.exceeded or (outcome.code and record.failed_calls("iverilog", "vvp")):
                break
        return record


def relocated(text: str, job: Job) -> str:
    """`text` with /code, /src and /rundir moved to where the job has them."""
    return _ABSOLUTE.sub(lambda match: match[1] + job.inside(match[2]), text)
