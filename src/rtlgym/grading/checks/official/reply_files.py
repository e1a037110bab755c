"""From a reply to the files that a benchmark's tools get. The code is neither checked nor mended.

This reads untrusted text, so it runs in a sandboxed worker.
"""

from collections.abc import Sequence
from pathlib import PurePosixPath

from rtlgym.formats.replies import Block, has_code, names_file
from rtlgym.grading.admission.admit import blocks_of
from rtlgym.grading.admission.design import NO_MODULE, Code, Submission
from rtlgym.verilog.names import unit_names
from rtlgym.verilog.syntax import Source


def reply_files(code: Code, targets: tuple[str, ...], top: str | None, header: str | None) -> Submission:
    """A target that the reply does not write is left out."""
    blocks = blocks_of(code)
    if not any(has_code(block.text) for block in blocks):
        return Submission(refusal=NO_MODULE)
    files = {targets[0]: _one_file(blocks, top, header)} if len(targets) == 1 else _by_target(blocks, targets)
    return Submission(files, well_formed=blocks[-1].closed)


def _one_file(blocks: Sequence[Block], top: str | None, header: str | None) -> str:
    """Every block that could be part of a source file, which a usage example or an excerpt could not."""
    text = "\n".join(block.text for block in blocks if has_code(block.text) or _only_declares(block.text))
    return text if header is None or top in unit_names(text) else f"{header}\n{text}"


def _only_declares(text: str) -> bool:
    words = text.split()
    return bool({"typedef", "`define", "`timescale"} & set(words)) and not Source(text).errors()


def _by_target(blocks: Sequence[Block], targets: Sequence[str]) -> dict[str, str]:
    files = {}
    for block in blocks:
        named = [target for target in targets if names_file(block, target)]
        homes = [target for target in targets if PurePosixPath(target).stem in unit_names(block.text)]
        for target in ([target for target in named if target in homes] or named or homes)[:1]:
            files[target] = block.text
    return files
