"""An agent's workspace: the problem's context files, which it can list, read, write and simulate.

The files live in memory. The hidden test is never among them, and its verdict is never shown.
"""

import json
import posixpath
import re
from collections.abc import Sequence
from dataclasses import replace

from rtlgym.episode import ToolCall, Tools
from rtlgym.episodes.actions import SCHEMAS, TAGS, Action, called_action, tagged_actions
from rtlgym.episodes.agent_simulation import simulate_files
from rtlgym.episodes.prompts import opening_turns
from rtlgym.episodes.settings import EpisodeSettings
from rtlgym.formats.replies import code_blocks, has_code
from rtlgym.grading.grader import Grader
from rtlgym.policies.context_window import encodable
from rtlgym.policies.policy import Conversation
from rtlgym.problem import Problem

_MAX_ACTIONS, _MAX_FILES, _MAX_SHOWN_CHARS = 16, 200, 100_000


def agent_prompt_turns(problem: Problem, settings: EpisodeSettings) -> Conversation:
    goal = f"You work in a folder of files. These will be tested when you submit: {', '.join(problem.targets)}."
    task = f"{problem.prompt.strip()}\n\n{goal}"
    *system, tagged = opening_turns(f"{task}\n{TAGS}", settings)
    native = opening_turns(f"{task}\nAct by calling the tools.", settings)[-1].text
    return (*system, replace(tagged, tools=Tools(SCHEMAS, native)))


class Workspace:
    def __init__(self, problem: Problem) -> None:
        self._problem = problem
        self._files = dict(problem.context)
        self._written: dict[str, str] = {}

    def act(self, reply: str, grader: Grader, calls: Sequence[ToolCall] = ()) -> tuple[str, list[str] | None]:
        """Carry out a reply. Returns the answer as it now stands, and each action's result, or None once it is done."""
        actions = [called_action(call) for call in calls] or tagged_actions(reply)
        if not actions and any(has_code(block.text) for block in code_blocks(reply)):
            # A model may simply answer. Once it has written files, a fence is only a remark on them.
            return self._answer() or reply, None
        results = []
        for action in actions[:_MAX_ACTIONS]:
            if action.verb == "submit":
                return self._answer(), None
            results.append(self._perform(action, grader))
        skipped = len(calls) - _MAX_ACTIONS if calls else len(actions) > _MAX_ACTIONS  # Each call needs a result.
        results += [f"Only the first {_MAX_ACTIONS} actions of a reply are carried out."] * skipped
        return self._answer(), results or [f"That reply had no action. {TAGS}"]

    def _answer(self) -> str:
        return json.dumps({"code": [{name: text} for name, text in self._written.items()]}) if self._written else ""

    def _perform(self, action: Action, grader: Grader) -> str:
        verb, name = action.verb, posixpath.normpath(action.path.strip().removeprefix("/code/"))
        if verb == "invalid":
            return action.text
        if verb == "list":
            return "\n".join(sorted(self._files)) or "There are no files yet."
        if verb == "write":
            return self._write(name, encodable(action.text))
        if verb == "run" and name == ".":
            return simulate_files(self._files, None, self._problem.defines, grader.context)
        if name not in self._files:
            return f"There is no file {name}."
        if verb == "run":
            return simulate_files(self._files, name, self._problem.defines, grader.context)
        text = self._files[name]
        cut = f"\n(The last {len(text) - _MAX_SHOWN_CHARS} characters are not shown.)" * (len(text) > _MAX_SHOWN_CHARS)
        return f"{name}:\n{text[:_MAX_SHOWN_CHARS]}{cut}"

    def _write(self, name: str, text: str) -> str:
        clashes = any(
            f"{name}/".startswith(f"{old}/") or old.startswith(f"{name}/") for old in self._files if old != name
        )
        if not re.fullmatch(r"\w[\w./-]{0,199}", name, re.ASCII) or clashes:
            return f"Cannot write {name}: use a plain relative path inside the folder."
        if name not in self._files and len(self._files) >= _MAX_FILES + len(self._problem.context):
            return f"Cannot write {name}: there are too many files."
        lines = text.strip().split("\n")
        if len(lines) > 1 and lines[0].startswith("```") and lines[-1] == "```":
            lines = lines[1:-1]
        self._files[name] = "\n".join(lines) + "\n"
        if name in self._problem.targets:
            self._written[name] = self._files[name]
            return f"Wrote {name}."
        return f"Wrote {name}, which is not among the files that will be tested."
