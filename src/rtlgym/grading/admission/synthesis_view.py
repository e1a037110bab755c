"""A reply as a synthesis tool would preprocess it: with `SYNTHESIS` defined, and without what `translate_off` hides.

This reads untrusted text, so it runs in a sandboxed worker.
"""

import re
from dataclasses import replace

from rtlgym.grading.admission.admit import admit, blocks_of
from rtlgym.grading.admission.assemble import assemble
from rtlgym.grading.admission.design import Code, Design, refused
from rtlgym.grading.admission.scope import AdmissionScope
from rtlgym.verdict import Stage, Status
from rtlgym.verilog.syntax import lex

_SWITCH = re.compile(r"(?:translate|synthesis)[_ ]+(off|on)\b", re.IGNORECASE)


def admit_for_synthesis(code: Code, scope: AdmissionScope) -> Design:
    scope = replace(scope, defines=(*scope.defines, "SYNTHESIS", "YOSYS"))
    assembly = assemble([replace(block, text=_translated(block.text)) for block in blocks_of(code)], scope)
    if assembly is None or assembly.error:
        return refused(Status.COMPILE_ERROR, Stage.SYNTAX, "What synthesis would read does not compile.")
    return admit(assembly.files, scope)


def _translated(text: str) -> str:
    """`text` without the tokens that comments switch off. Comments are what lies between tokens."""
    pieces, position, is_on = [], 0, True
    for _, word, offset in lex(text):
        between, position = text[position:offset], offset + len(word)
        for state in _SWITCH.findall(between):
            is_on = state.lower() == "on"
        pieces += [between, text[offset:position] if is_on else ""]
    return "".join(pieces)
