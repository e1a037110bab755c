"""The CPU time of the audit of VerilogEval for each mutant, beside that of another install, such as release 0.1.

    RTLGYM_TEST_DATA=FOLDER python benchmarks/audit_speed.py [OTHER_RTLGYM] [--every N]

`whole` divides all of the audit's time by its mutants. `added` counts what they add to an audit without them.
"""

import argparse
import json
import os
import subprocess
import sys
from pathlib import Path

from clock import timed

from rtlgym import load_problems

FOLDER = Path(os.environ["RTLGYM_TEST_DATA"], "verilog-eval", "dataset_spec-to-rtl")


def audit(program: Path, ids: list[str], mutants: int) -> tuple[float, int]:
    """CPU seconds, and the mutants that were tried."""
    command = [program, "audit", FOLDER, "--json", "--no-cache", f"--mutants={mutants}", *(f"--id={id}" for id in ids)]
    lines = []
    cpu, _ = timed(lambda: lines.extend(subprocess.run(command, capture_output=True, text=True).stdout.splitlines()))
    assert len(lines) >= len(ids)
    return cpu, sum(json.loads(line).get("mutants_total") or 0 for line in lines[: len(ids)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("other", nargs="*", type=Path)
    parser.add_argument("--every", type=int, default=1)
    options = parser.parse_args()
    ids = [problem.id for problem in load_problems(FOLDER)[:: options.every]]
    for program in [*options.other, Path(sys.executable).with_name("rtlgym")]:
        (without, _), (cpu, count) = audit(program, ids, 0), audit(program, ids, 8)
        whole, added = 1000 * cpu / count, 1000 * (cpu - without) / count
        print(
            f"{program}: {len(ids)} problems, {count} mutants, {cpu:.1f} s; whole {whole:.0f} ms, added {added:.0f} ms"
        )


if __name__ == "__main__":
    main()
