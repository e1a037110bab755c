"""From a reply to text that may be simulated. This reads untrusted text, so it runs in a sandboxed worker.

The text is flattened, then parsed again and checked: the rules see exactly what the simulator will.
"""

from collections.abc import Mapping
from dataclasses import replace

from rtlgym.formats.replies import Block, code_blocks
from rtlgym.grading.admission.assemble import assemble
from rtlgym.grading.admission.design import NO_MODULE, Code, Design, refused
from rtlgym.grading.admission.mute import mute
from rtlgym.grading.admission.rules import VisibleNames, first_fault
from rtlgym.grading.admission.scope import AdmissionScope, module_directions, shared_names
from rtlgym.grading.admission.timing import Timing, timekeeping, without_delays
from rtlgym.verdict import Stage, Status
from rtlgym.verilog.ports import elaborate_ports
from rtlgym.verilog.syntax import Source, lex


def admit(code: Code, scope: AdmissionScope) -> Design:
    assembly = assemble(blocks_of(code), scope)
    if assembly is None:
        return Design(refusal=NO_MODULE)
    if assembly.error:
        design = refused(Status.COMPILE_ERROR, Stage.SYNTAX, f"Syntax error, {assembly.error}")
    else:
        design = _check({target: Source(text) for target, text in assembly.files.items()}, scope)
    return replace(design, well_formed=assembly.well_formed)


def blocks_of(code: Code) -> list[Block]:
    return code_blocks(code) if isinstance(code, str) else [Block(text, caption=name) for name, text in code.items()]


def _check(sources: Mapping[str, Source], scope: AdmissionScope) -> Design:
    library = Source("".join(scope.library.values()))
    own = {name: ports for source in sources.values() for name, ports in module_directions(source).items()}
    visible = VisibleNames(
        outside=scope.outside,
        modules=scope.modules | own,
        shared=frozenset(name for source in (library, *sources.values()) for name in shared_names(source)),
        files=frozenset(scope.context),
    )
    for target, source in sources.items():
        if fault := flattening_fault(source):
            return refused(Status.COMPILE_ERROR, Stage.SYNTAX, f"Syntax error, {target}, {fault}")
        if fault := first_fault(source, visible):
            return refused(Status.REJECTED, Stage.SYNTAX, f"Rejected, {target}, {fault}")
    # A harness brings its own clock, and its problems may ask for a model with delays.
    if scope.timing is not Timing.FREE and not scope.keeps_timescale:
        for target, source in sources.items():
            for node, reason in timekeeping(source):
                fault = source.locate(source.span(node)[0], reason)
                return refused(Status.REJECTED, Stage.SYNTAX, f"Rejected, {target}, {fault}")
        sources = {target: _without_delays(source, scope.timing) for target, source in sources.items()}
    whole = Source("\n".join(source.bytes.decode() for source in (library, *sources.values())))
    return Design(
        files={target: mute(source) for target, source in sources.items()},
        modules=own,
        ports=elaborate_ports(whole, scope.top) if scope.top else None,
        library=scope.library,
    )


def _without_delays(source: Source, allowed: Timing) -> Source:
    return Source(without_delays(source, allowed)) if b"#" in source.bytes else source


def flattening_fault(source: Source) -> str | None:
    """Flattening must leave nothing to preprocess: tokens that macros put side by side could start a comment."""
    for offset, message in source.errors():
        return source.locate(offset, message)
    text, position = source.bytes.decode(), 0
    for _, word, offset in lex(text):
        if text[position:offset].strip() or ("`" in word and (offset, word) != (0, "`timescale")):
            return source.locate(offset, "the text changes when it is preprocessed again")
        position = offset + len(word)
    return source.locate(position, "a comment is left open") if text[position:].strip() else None
