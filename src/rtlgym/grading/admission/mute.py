"""Making a design silent, so that nothing it prints or does can pass for the test's verdict.

Debug prints and guards are honest, so they stay legal. The prints never run, and ending the simulation is reported.
"""

from collections.abc import Iterator, Mapping

from pyslang.syntax import SyntaxKind

from rtlgym.verilog.syntax import Edit, Node, Source, find_all, system_call

DISPLAYS = frozenset(f"${task}{base}" for task in ("display", "write", "strobe", "monitor") for base in ("", *"bho"))
PRINTS = DISPLAYS | {
    *("$info", "$warning", "$error", "$monitoron", "$monitoroff", "$timeformat", "$printtimescale"),
    *("$dumpfile", "$dumpvars", "$dumpon", "$dumpoff", "$dumpall", "$dumpflush", "$dumplimit"),
}
ENDERS = frozenset({"$finish", "$stop", "$fatal", "$exit"})
ASSERTIONS = (SyntaxKind.ImmediateAssertStatement, SyntaxKind.ImmediateAssumeStatement)
_CONCURRENT = (
    SyntaxKind.AssertPropertyStatement,
    SyntaxKind.AssumePropertyStatement,
    SyntaxKind.CoverPropertyStatement,
    SyntaxKind.CoverSequenceStatement,
)
_DECLARATIONS = (SyntaxKind.PropertyDeclaration, SyntaxKind.SequenceDeclaration, SyntaxKind.DefaultDisableDeclaration)
_ASSERTION_MEMBERS = (SyntaxKind.ConcurrentAssertionMember, SyntaxKind.ImmediateAssertionMember)

ENDED_CODE = 86
ENDED_TEXT = "rtlgym: the design ended the simulation"
ENDING_CALL = f"$finish_and_return({ENDED_CODE})"
_END = f'`ifdef __ICARUS__ $display("{ENDED_TEXT}"); {ENDING_CALL}; `endif'


def mute(source: Source) -> str:
    edits: list[Edit] = []
    for statement in find_all(source.root, SyntaxKind.ExpressionStatement):
        call = system_call(statement)
        if call and call[0].valueText in PRINTS | ENDERS:
            end = _END if call[0].valueText in ENDERS else ""
            edits += [source.before(call[0], "begin if (1'b0) "), source.after(statement, f" {end} end ")]
    for assertion in find_all(source.root, *ASSERTIONS):
        if assertion.action.elseClause is None:
            edits += with_else(source, assertion, "begin end")
    for task in find_all(source.root, SyntaxKind.ElabSystemTask):
        if task.arguments and task.name.valueText != "$static_assert":
            code = "1, " if task.name.valueText == "$fatal" else ""
            edits.append(source.replace(task.arguments, f'({code}"raised by the design")'))
    return source.edited([*edits, *_hidden_from_icarus(source)])


def without_endings(files: Mapping[str, str]) -> dict[str, str]:
    """Muted `files`, in which a `$finish` or `$fatal` does nothing at all."""
    return {name: text.replace(_END, "") for name, text in files.items()}


def without_concurrent_assertions(source: Source) -> str:
    """For the problem's own modules, which may print and end the run."""
    return source.edited(_hidden_from_icarus(source))


def _hidden_from_icarus(source: Source) -> Iterator[Edit]:
    """Concurrent and deferred assertions, which it cannot read. Something empty takes the place of each."""
    deferred = [assertion for assertion in find_all(source.root, *ASSERTIONS) if assertion.delay]
    for node in find_all(source.root, *_CONCURRENT, *_DECLARATIONS) + deferred:
        if node.parent.kind in _ASSERTION_MEMBERS:
            node, empty = node.parent, "initial begin end"
        else:
            empty = "" if node.kind in _DECLARATIONS else "begin end"
        yield source.before(node, f" `ifdef __ICARUS__ {empty} `else ")
        yield source.after(node, " `endif ")


def with_else(source: Source, assertion: Node, statement: str) -> list[Edit]:
    """Give an assertion that has no `else` this one, in place of the simulator's own message."""
    action = assertion.action.statement
    if action.kind == SyntaxKind.EmptyStatement:
        return [source.replace(action, f" else {statement} ")]
    return [source.before(action, "begin "), source.after(action, f" end else {statement} ")]
