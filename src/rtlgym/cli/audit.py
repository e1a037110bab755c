"""`rtlgym audit`"""

from typing import Annotated

import typer

from rtlgym.audit import SEEDS
from rtlgym.cli import options
from rtlgym.cli.grader import Ray, open_grader
from rtlgym.grading.settings import GraderSettings, SimulatorName


def audit(
    problems: options.Problems,
    ids: options.Ids = None,
    categories: options.Categories = None,
    difficulties: options.Difficulties = None,
    mutants: Annotated[int, typer.Option(min=0, help="Mutants of each reference to try.")] = 8,
    seeds: Annotated[int, typer.Option(min=1, help="Seeds to try for a testbench or harness.")] = SEEDS,
    coverage: options.Coverage = False,
    simulator: options.SimulatorChoice = SimulatorName.ICARUS,
    as_json: options.Json = False,
    jobs: options.Jobs = None,
    no_cache: options.NoCache = False,
    sandbox: options.Sandbox = options.SandboxName.AUTO,
    ray: Ray = None,
) -> None:
    """Check whether each problem's verdict can be trusted as a reward."""
    from rtlgym.audit.usability import audit_problems, reasons
    from rtlgym.cli.output import print_json, print_text
    from rtlgym.problems.sources import load_problems
    from rtlgym.progress import notice

    found = load_problems(problems, ids=ids or (), categories=categories or (), difficulties=difficulties or ())
    results = []
    with open_grader(
        jobs, sandbox, ray, GraderSettings(coverage=coverage, simulator=simulator), not no_cache
    ) as grader:
        for result in audit_problems(found, grader, mutants, seeds, coverage):
            results.append(result)
            if as_json:
                print_json(result.to_dict())
            else:
                share = f"caught {result.mutants_caught}/{result.mutants_total} mutants" if result.mutants_total else ""
                if result.coverage and result.coverage.line is not None:
                    share += f"{', ' * bool(share)}runs {result.coverage.line:.0%} of lines"
                line = f"{result.id:<40} {'usable' if result.usable else 'NOT USABLE':<11} {share}"
                print_text("\n    ".join((line.rstrip(), *result.findings)))
    usable, why = sum(result.usable for result in results), reasons(results)
    caught, total = sum(r.mutants_caught for r in results), sum(r.mutants_total for r in results)
    mutated = f" {caught} of {total} mutants were caught." * bool(total)
    notice(f"{usable} of {len(found)} problems are usable.{f' Not usable: {why}.' * bool(why)}{mutated}")
