"""`rtlgym doctor`"""

from dataclasses import asdict
from typing import Annotated

import typer

from rtlgym.cli import options


def doctor(
    as_json: options.Json = False,
    quality: Annotated[bool, typer.Option("--quality", help="Also install and try the tools of --quality.")] = False,
    train: Annotated[bool, typer.Option("--train", help="Also take two steps of each kind of training.")] = False,
    sandbox: options.Sandbox = options.SandboxName.AUTO,
) -> None:
    """Show the tools, the sandbox and the accelerator, install what is missing, and grade a test design."""
    from rtlgym.cli.output import print_json, print_text
    from rtlgym.doctor import check_installation

    findings = []
    for finding in check_installation(sandbox, quality, train):
        findings.append(finding)
        if as_json:
            print_json(asdict(finding))
        else:
            print_text(
                f"{'ok' if finding.ok else 'FAILED' if finding.needed else '-':<7}{finding.name:<15} {finding.detail}"
            )
    if any(finding.needed and not finding.ok for finding in findings):
        raise typer.Exit(2)
