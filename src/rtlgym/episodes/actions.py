"""What an agent can do, and the two ways to say it: tags in its reply, or its model's own tool calls."""

import re
from dataclasses import dataclass
from typing import Any

from rtlgym.episode import ToolCall
from rtlgym.formats.replies import final_answer
from rtlgym.policies.context_window import arguments_of

TAGS = """Act by writing these tags. You may use several in one reply, and you will see their results.
<list/> lists the files.
<read>PATH</read> shows a file.
<write path="PATH">TEXT</write> creates or replaces a file.
<run>PATH</run> compiles the design with the testbench at PATH, and simulates it. <run/> takes the first testbench.
<submit/> ends the task."""
_TAG = re.compile(
    r"<(?P<bare>list|run|submit) ?/>"
    r"|<(?P<verb>read|run)>(?P<name>[^<]{0,300})</(?P=verb)>"
    r"""|<write path=["'](?P<path>[^"'<>]{0,300})["']>(?P<text>(?:(?!</?write\b).)*+)</write>""",
    re.DOTALL,
)


def _schema(name: str, description: str, required: tuple[str, ...] = (), optional: tuple[str, ...] = ()) -> Any:
    properties = {parameter: {"type": "string", "description": _ABOUT[parameter]} for parameter in required + optional}
    parameters = {"type": "object", "properties": properties, "required": list(required)}
    return {"type": "function", "function": {"name": name, "description": description, "parameters": parameters}}


_ABOUT = {"path": "The file's path in the folder.", "content": "The whole text of the file."}
SCHEMAS = (
    _schema("list_files", "List the files."),
    _schema("read_file", "Show a file.", ("path",)),
    _schema("write_file", "Create or replace a file.", ("path", "content")),
    _schema("run_testbench", "Simulate the design under this testbench, or the first one.", optional=("path",)),
    _schema("submit", "End the task."),
)
_REQUIRED = {schema["function"]["name"]: schema["function"]["parameters"]["required"] for schema in SCHEMAS}


@dataclass(frozen=True)
class Action:
    verb: str
    """The name of a tag, or `invalid` for a call that cannot be carried out, with the cause in `text`."""
    path: str = ""
    text: str = ""


def tagged_actions(reply: str) -> list[Action]:
    tags = _TAG.finditer(final_answer(reply))
    return [Action(t["bare"] or t["verb"] or "write", t["name"] or t["path"] or "", t["text"] or "") for t in tags]


def called_action(call: ToolCall) -> Action:
    name = call["function"]["name"]
    if name not in _REQUIRED:
        return Action("invalid", text=f"There is no such tool. The tools are {', '.join(_REQUIRED)}.")
    if (arguments := arguments_of(call)) is None:
        return Action("invalid", text=f"The arguments of {name} must be a JSON object.")
    texts = {key: value for key, value in arguments.items() if isinstance(value, str)}
    if missing := [key for key in _REQUIRED[name] if key not in texts]:
        return Action("invalid", text=f"{name} needs a string for {' and '.join(missing)}.")
    return Action(name.partition("_")[0], texts.get("path", "")[:300], texts.get("content", ""))
