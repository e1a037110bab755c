"""The chosen design as a file for a person, with its comments and layout. It runs in a sandboxed worker."""

from rtlgym.grading.admission.admit import admit, blocks_of
from rtlgym.grading.admission.assemble import assemble
from rtlgym.grading.admission.scope import AdmissionScope
from rtlgym.problem import DESIGN
from rtlgym.verilog.flatten import flatten, join
from rtlgym.verilog.outline import outline
from rtlgym.verilog.syntax import token_texts


def design_file(reply: str, scope: AdmissionScope) -> str:
    """The design in an admitted `reply`. Where its own text would not be just what was checked, it is flattened."""
    blocks, modules = blocks_of(reply), set(admit(reply, scope).modules)
    assembly = assemble(blocks, scope)
    assert assembly is not None
    checked, pieces = assembly.files[DESIGN], []
    for block in reversed(blocks):
        names = {unit.name for unit in outline(block.text).units}
        if names & modules:
            pieces.append(block.text if names <= modules else outline(block.text).only(modules))
            modules -= names
    written = "\n\n".join(piece.strip() for piece in reversed(pieces))
    is_same = token_texts(join(flatten(written).items)) == token_texts(checked)
    return f"{written if is_same else checked.strip()}\n"
