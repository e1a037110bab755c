"""Giving a testbench a channel of its own, so that its verdict is never mixed with what anything else prints.

Its prints go to `rtlgym_log.text`. Its failures and its end are reported to `rtlgym_log.events`, one to a line.
"""

from pyslang.syntax import SyntaxKind as K

from rtlgym.grading.admission.mute import ASSERTIONS, DISPLAYS, with_else
from rtlgym.verilog.syntax import Edit, Node, Source, children, find_all, system_call

_WAITS_OR_CHOOSES = (K.WaitStatement, K.ConditionalStatement, K.CaseStatement)
_FILE_DISPLAYS = frozenset(f"$f{task[1:]}" for task in DISPLAYS)
_TERMINAL = ("1", "32'h8000_0001", "32'h8000_0002")


def with_own_channel(text: str) -> str:
    """Flattened `text`, reporting the events `failed`, `finish`, `timeout` and `done`."""
    source = Source(text)
    sequences = [block for block in find_all(source.root, K.InitialBlock) if not find_all(block, K.ForeverStatement)]
    # The test is done when the block that says PASS ends, and it finishes in the block that does the work.
    ranked = sorted(sequences, key=lambda block: (_works(block), _finishes(block), len(source.text(block))))[::-1]
    main = next((block for block in ranked if _works(block) and _says_pass(block)), ranked[0] if ranked else None)
    edits = [source.before(main.statement, "begin "), source.after(main, f" {_event('done')} end ")] if main else []
    timeouts = [source.span(block) for block in ranked[1:] if _is_timeout(block, ranked[0])]
    for statement in find_all(source.root, K.ExpressionStatement):
        if call := system_call(statement):
            in_timeout = any(start <= source.span(statement)[0] < end for start, end in timeouts)
            if routed := _routed(source, *call, "timeout" if in_timeout else "finish"):
                edits.append((source.span(call[0])[0], source.span(statement)[1], routed))
            elif call[0].valueText in _FILE_DISPLAYS and call[1]:
                edits += [_off_the_terminal(source, file) for file in children(call[1].parameters)[:1]]
    for assertion in find_all(source.root, *ASSERTIONS):
        edits += _report_failure(source, assertion)
    return source.edited(edits)


def _routed(source: Source, name: Node, argument_list: Node | None, ending: str) -> str | None:
    task = name.valueText
    arguments = source.text(argument_list)[1:-1].strip() if argument_list else ""
    if task == "$fatal" and argument_list and not arguments.startswith('"'):
        arguments = ", ".join(source.text(argument) for argument in children(argument_list.parameters)[1:])
    to_text = f"(rtlgym_log.text{', ' if arguments else ''}{arguments});"
    if task in DISPLAYS:
        return f"$f{task[1:]}{to_text}"
    if task in ("$finish", "$stop", "$exit"):
        return f"begin {_event(ending)} $finish; end"
    if task in ("$info", "$warning", "$error", "$fatal"):
        failed = _event("failed") if task in ("$error", "$fatal") else ""
        said = f'$fwrite(rtlgym_log.text, "{task[1:].upper()}: "); $fdisplay{to_text}'
        return f"begin {failed} {said} {'$finish;' if task == '$fatal' else ''} end"
    return None


def _off_the_terminal(source: Source, file: Node) -> Edit:
    """A print to the descriptor of standard output or error is a print like any other."""
    text = f"({source.text(file)})"
    is_terminal = " || ".join(f"{text} == {descriptor}" for descriptor in _TERMINAL)
    return source.replace(file, f"{is_terminal} ? rtlgym_log.text : {text}")


def _report_failure(source: Source, assertion: Node) -> list[Edit]:
    clause = assertion.action.elseClause
    if clause is None:
        said = '$fdisplay(rtlgym_log.text, "ERROR: an assertion failed at time %0t", $time);'
        return with_else(source, assertion, f"begin {_event('failed')} {said} end")
    if _calls(clause, "$error", "$fatal"):
        return []
    return [source.before(clause.clause, f"begin {_event('failed')} "), source.after(clause, " end ")]


def _is_timeout(block: Node, main: Node) -> bool:
    """A block that only lets time pass and then finishes, beside a main one that has its own `$finish`."""
    return _finishes(main) and not find_all(block, *_WAITS_OR_CHOOSES)


def _works(block: Node) -> bool:
    """It does more than a watchdog, which only lets time pass and calls system tasks."""
    statements = find_all(block, K.ExpressionStatement)
    return bool(find_all(block, *_WAITS_OR_CHOOSES, *ASSERTIONS)) or not all(map(system_call, statements))


def _finishes(block: Node) -> bool:
    return _calls(block, "$finish", "$stop")


def _says_pass(block: Node) -> bool:
    texts = (string.literal.valueText for string in find_all(block, K.StringLiteralExpression))
    return any(text.lstrip().upper().startswith("PASS") for text in texts)


def _calls(node: Node, *tasks: str) -> bool:
    return any(name.systemIdentifier.valueText in tasks for name in find_all(node, K.SystemName))


def _event(name: str) -> str:
    return f'$fdisplay(rtlgym_log.events, "{name} %0d", $time);'
