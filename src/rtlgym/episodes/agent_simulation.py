"""Simulating an agent's own files for it to look at. Nothing hidden is in the job, and nothing here is a verdict."""

import re
from collections.abc import Mapping, Sequence

from rtlgym.errors import SetupError
from rtlgym.grading.context import GradingContext
from rtlgym.grading.simulators import Build
from rtlgym.grading.simulators.icarus import SIMULATOR as ICARUS
from rtlgym.tools.limits import Killed, Limits
from rtlgym.verilog.names import unit_spans

_TESTBENCH_NAME = re.compile(r"^verif/|(^|[/_])(tb|test|testbench)[_./]")
_LIMITS = Limits(cpu_seconds=5)
_SHOWN_CHARS = 2000


def simulate_files(
    files: Mapping[str, str], testbench: str | None, defines: Sequence[str], context: GradingContext
) -> str:
    """What the compiler and the simulator print for the design files with `testbench`, by default the first one."""
    verilog = sorted(name for name in files if name.endswith((".v", ".sv")))
    testbenches = [name for name in verilog if _TESTBENCH_NAME.search(name)]
    chosen = [testbench] if testbench else testbenches[:1]
    design = [name for name in verilog if name not in testbenches + chosen]
    if not design + chosen:
        return "There is no Verilog file to run."
    design.sort(key=lambda name: not any(files[name].startswith("package", at) for _, at, _ in unit_spans(files[name])))
    with context.sandbox.job(ICARUS.folders()) as job:
        job.write("job", files)
        flags = ["-grelative-include", *(f"-D{define}" for define in defines)]
        try:
            *compiled, outcome = ICARUS.run(job, Build(design + chosen, flags=flags), _LIMITS)
        except (SetupError, Killed) as error:  # These files can imitate either. A real one fails the grading too.
            return str(error)[:_SHOWN_CHARS]
    ran = f"Ran {chosen[0]}." if chosen else "It compiles. There is no testbench."
    heading = ran if compiled else "It does not compile."
    output = outcome.output.strip()
    if len(output) > 2 * _SHOWN_CHARS:
        output = f"{output[:_SHOWN_CHARS]}\n...\n{output[-_SHOWN_CHARS:]}"
    return "\n".join(filter(None, (heading, output, outcome.exceeded and f"Stopped at its cap of {outcome.exceeded}.")))
