"""A design that does nothing, for a harness whose problem spells out no interface. Its ports are a guess."""

import re
from pathlib import PurePosixPath

from rtlgym.formats.cvdp_harness import read_harness
from rtlgym.problem import Problem
from rtlgym.verilog.names import unit_names


def harness_stub(problem: Problem) -> dict[str, str]:
    """The target files as the problem gives them, with a stub for each top that they lack."""
    files = {name: problem.context.get(name, "") for name in problem.targets}
    empty = [name for name in files if not files[name]]
    tops = {service.env.get("TOPLEVEL", "") for service in read_harness(problem.hidden).services} - {""}
    for top in sorted(tops):
        sources = [text for name, text in {**problem.context, **files}.items() if name.endswith((".v", ".sv"))]
        if not any(top in unit_names(text) for text in sources):
            home = next((name for name in files if PurePosixPath(name).stem == top), (empty or list(files))[0])
            files[home] += "\n" + _stub(problem, top)
    for name in empty:
        files[name] = files[name] or f"module {PurePosixPath(name).stem}(input unused);\nendmodule\n"
    return files


def _stub(problem: Problem, module: str) -> str:
    """A module whose outputs are zero. What the harness writes is an input, and what it sets is a parameter."""
    python = re.sub(r"#.*", "", "\n".join(text for name, text in problem.hidden.items() if name.endswith(".py")))
    runners = "\n".join(text for text in problem.hidden.values() if ".build(" in text or "runner(" in text)
    names = set(re.findall(r"\bdut\.([A-Za-z]\w*)", python)) - {"log"}
    bits = set(re.findall(r"(?:Edge|Clock|ClockCycles|reset_dut)\(\s*(?:self\.)?dut\.(\w+)", python))
    inputs = set(re.findall(r"(?:Clock|reset_dut)\(\s*dut\.(\w+)", python))
    inputs |= set(re.findall(r"dut\.(\w+)(?:\[.*\])?\.value\s*=[^=]", python))
    parameters = {name for name in names - inputs - bits if name.isupper()}
    parameters |= set(re.findall(r"""["']([A-Za-z]\w*)["']\s*(?::\s*[\w\[]|\]\s*=[^=])""", runners)) - inputs - bits
    ports = [
        f"input {'' if name in bits else '[255:0] '}{name}"
        if name in inputs
        else f"output logic {'' if name in bits else '[31:0] '}{name} = 0"
        for name in sorted(names - parameters)
    ]
    declarations = "".join(f"parameter {name} = 4;\n" for name in sorted(parameters))
    return f"module {module}({', '.join(ports) or 'input unused'});\n{declarations}endmodule\n"
