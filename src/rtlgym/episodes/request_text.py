"""What was and was not checked of a requested design, for a person and for a program."""

from dataclasses import asdict
from textwrap import indent
from typing import Any

from rtlgym.episodes.request import Outcome
from rtlgym.selection.disagreement import table
from rtlgym.verdict import Status


def describe(outcome: Outcome) -> str:
    chosen, count = outcome.chosen, len(outcome.attempts)
    if outcome.design is None:
        return f"None of the {count} samples compiles. One was told: {chosen.verdict.feedback}"
    repaired = f", after {chosen.repairs} repair{'s' * (chosen.repairs > 1)}" * bool(chosen.repairs)
    lines = [f"Checked: it compiles{repaired}."]
    lines += [f"Its ports differ from the specification's: {fault}." for fault in chosen.port_faults]
    if structure := chosen.verdict.structure:
        lines += [f"Lint: {flaw.message}" for flaw in structure.flaws] or ["Checked: lint and synthesis find nothing."]
    else:
        lines.append("Not checked: lint and synthesis.")
    if chosen.verdict.status is Status.UNTESTED:
        lines.append("Not checked: that it meets the specification. No test was run; give one with --testbench.")
    elif chosen.works:
        passing = sum(attempt.works for attempt in outcome.attempts)
        lines.append(f"Checked: it passes your testbench, as {passing} of {count} samples do.")
        lines.append("Not checked: whatever your testbench leaves out.")
    else:
        lines.append(f"It FAILS your testbench, and no sample passes. {chosen.verdict.feedback}")
    return "\n".join([*lines, *_agreement(outcome)])


def _agreement(outcome: Outcome) -> list[str]:
    groups, count = outcome.selection.groups, len(outcome.attempts)
    if count == 1:
        return ["There is one sample, so nothing was compared with it."]
    if not groups:
        return ["No sample runs to the end on made inputs, so none were compared."]
    how = "on the same made inputs" if groups[0].behaviour else "word for word, as no inputs can be made for its ports"
    lines = [f"{outcome.selection.agreeing} of {count} samples agree {how}. They can be wrong together."]
    if groups[0].behaviour and groups[0].behaviour.known_share < 0.5:
        lines.append("One of its outputs is mostly x.")
    if outcome.difference:
        lines.append(
            f"The next group, of {len(groups[1].samples)}, differs on this input, where the specification may be "
            "unclear. The chosen design's value comes first."
        )
        lines.append(indent(table(outcome.difference), "    "))
    elif len(groups) > 1 and groups[0].answer.ports != groups[1].answer.ports:
        ports = ", ".join(map(str, groups[1].answer.ports))
        lines.append(f"The next group, of {len(groups[1].samples)}, has other ports: {ports}.")
    return lines


def to_dict(outcome: Outcome) -> dict[str, Any]:
    return {
        "design": outcome.design,
        "samples": len(outcome.attempts),
        "agreeing": outcome.selection.agreeing,
        "repairs": outcome.chosen.repairs,
        "port_faults": outcome.chosen.port_faults,
        "disagreement": [asdict(step) for step in outcome.difference],
        **outcome.chosen.verdict.to_dict(),
    }
