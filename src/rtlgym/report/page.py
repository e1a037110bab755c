"""Writing the page. It holds the runs as JSON, and its script builds every element from that as text."""

import base64
import hashlib
import os
import time
from collections.abc import Sequence
from pathlib import Path

from jinja2 import Environment, PackageLoader

from rtlgym.atomic_write import atomic_write
from rtlgym.progress import notice
from rtlgym.report.content import gather, is_made_of_runs
from rtlgym.runs.folder import Run

_FILES = Path(__file__).with_name("templates")
_SCRIPTS = ("elements.js", "curves.js", "tables.js", "waveform.js", "rollouts.js", "main.js")
_SECONDS_BETWEEN, _TIMES_ITS_COST = 20, 50
_next_refresh: dict[Path, float] = {}


def write_report(folders: Sequence[Path]) -> list[str]:
    """Write `report.html` into the first of `folders`, and return its warnings."""
    content = gather(folders)
    script = "\n".join((_FILES / name).read_text(encoding="utf-8") for name in _SCRIPTS)
    templates = Environment(loader=PackageLoader("rtlgym.report"), autoescape=True)
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    page = templates.get_template("report.html").render(content=content, script=script, script_hash=digest)
    with atomic_write(folders[0] / "report.html", writer=str(os.getpid())) as draft:
        draft.write_text(page, encoding="utf-8")
    return content["warnings"]


def refresh(run: Run, force: bool = False) -> None:
    """Bring a run's report up to date, and those of the recipe around it, in at most a fiftieth of the time."""
    start = time.monotonic()
    if not force and start < _next_refresh.setdefault(run.path, start + _SECONDS_BETWEEN):
        return
    warnings = write_report([run.path])
    for folder in run.path.resolve().parents:
        if not is_made_of_runs(Run(folder)):
            break
        write_report([folder])
    _next_refresh[run.path] = start + max(_SECONDS_BETWEEN, _TIMES_ITS_COST * (time.monotonic() - start))
    for warning in warnings if force else ():
        notice(f"Warning: {warning}")
