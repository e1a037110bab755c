"""Specifications that a model writes from a reference. One is kept only if a design written from it alone passes."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from rtlgym.audit.usability import usable_for_training
from rtlgym.episode import StopReason
from rtlgym.episodes.prompts import opening_turns
from rtlgym.evaluation.samples import sample_episodes
from rtlgym.evaluation.settings import EvalSettings
from rtlgym.formats.module_prompt import module_prompt
from rtlgym.formats.repository.source_file import units_in
from rtlgym.grading.grader import Grader
from rtlgym.policies.asking import ask_each
from rtlgym.policies.policy import NoReply, Policy, Reply, Sampling
from rtlgym.policies.reasoning import split_thought
from rtlgym.problem import DESIGN, Problem
from rtlgym.progress import notice, progress

_REQUEST = """\
Write a specification of the Verilog module {top}, from which an engineer who cannot see its code could build it. Say \
what each port and parameter means, what happens in each clock cycle, and what reset does. Answer in prose alone, and \
quote none of its code.

```verilog
{code}
```"""
_CODE = re.compile(r"\balways(_\w+)?\s*(@|begin\b)|\bassign\s+[\w\[\]:{}, .]+=.*;|;\s*endmodule\b(?<!\);\nendmodule)")
_BATCH = 32


class Describer:
    def __init__(self, policy: Policy, settings: EvalSettings, grader: Grader) -> None:
        self._policy, self._settings, self._grader = policy, settings, grader
        self.failures: dict[str, str] = {}
        """By problem, why its last specification was not kept."""

    def describe(self, problems: Sequence[Problem]) -> Iterator[Problem]:
        """Each problem with its new prompt. `settings.samples` specifications are tried, until one is kept."""
        solved = [
            replace(problem, specified=True) for problem in problems if problem.top and DESIGN in problem.reference
        ]
        if len(solved) < len(problems):
            notice(f"Left out {len(problems) - len(solved)} problems that have no reference in one file to describe.")
        # A design that passes a test which cannot be trusted says nothing about its specification.
        blank = [_with_specification(problem, "To be written.") for problem in solved]
        usable = usable_for_training(blank, self._grader) if blank else []
        starts = range(0, len(usable), _BATCH)
        for start in progress(starts, len(starts), "Describing"):
            pending = {problem.id: problem for problem in usable[start : start + _BATCH]}
            for attempt in range(self._settings.samples or 1):
                sampling = self._settings.sampling.for_part(start).for_part(attempt)
                for problem in self._attempt(list(pending.values()), sampling) if pending else ():
                    del pending[problem.id], self.failures[problem.id]
                    yield problem

    def summary(self) -> str:
        return ", ".join(f"{count} since {why}" for why, count in Counter(self.failures.values()).most_common())

    def _attempt(self, problems: Sequence[Problem], sampling: Sampling) -> Iterator[Problem]:
        episode_settings, drafts = self._settings.episode_settings, []
        asked = {place: opening_turns(_request(problem), episode_settings) for place, problem in enumerate(problems)}
        for problem, reply in zip(problems, ask_each(self._policy, asked, sampling), strict=True):
            text = (split_thought(reply.text)[1] or "").strip() if isinstance(reply, Reply) else ""
            if isinstance(reply, NoReply):
                self.failures[problem.id] = f"the server gave no reply ({reply})"
            elif reply.stop_reason is not StopReason.FINISHED or not text:
                self.failures[problem.id] = "the specification was empty or cut off"
            elif _CODE.search(text):
                self.failures[problem.id] = "the specification held the design's code"
            else:
                self.failures[problem.id] = "the server gave no design"
                drafts.append(_with_specification(problem, text))
        for index, episode in sample_episodes(drafts, self._policy, self._grader, sampling, episode_settings):
            self.failures[drafts[index].id] = "the design written from the specification failed"
            if episode.verdict.passed:
                yield drafts[index]


def _request(problem: Problem) -> str:
    helpers = [text for name, text in problem.context.items() if name != DESIGN]
    return _REQUEST.format(top=problem.top, code="\n".join([*helpers, problem.reference[DESIGN]]).strip())


def _with_specification(problem: Problem, text: str) -> Problem:
    """The old prompt goes, and so does any file that the design would start from."""
    context = {name: code for name, code in problem.context.items() if name != DESIGN}
    problem = replace(problem, context=context, header=None, reply=None)
    helpers = [unit for name, code in context.items() if name.endswith((".v", ".sv")) for unit in units_in(code)]
    top = next((unit for unit in units_in(problem.reference[DESIGN]) if unit.name == problem.top), None)
    return replace(problem, prompt=module_prompt(text, problem, top, helpers) if top else text)
