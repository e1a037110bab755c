"""Where Icarus and Verilator disagree, for docs/judging.md.

RTLGYM_TEST_DATA=FOLDER python benchmarks/simulators.py SET [ID...] [every=N]
"""

from analysis import compared

from rtlgym.grading.settings import GraderSettings, SimulatorName

agreed = total = 0
for problem, icarus, verilator in compared(GraderSettings(simulator=SimulatorName.VERILATOR)):
    total += 1
    agreed += icarus.status is verilator.status
    if icarus.status is not verilator.status:
        print(f"{problem.id}: {icarus.status}, but {verilator.status} in Verilator. {verilator.feedback}", flush=True)
print(f"They agree on {agreed} of {total}")
