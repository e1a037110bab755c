"""What a reference takes from outside its own file: the testbench's macros, and modules that the prompt supplies."""

from pyslang.parsing import TokenKind, TriviaKind
from pyslang.syntax import SyntaxKind

from rtlgym.verilog.names import identifiers, unit_spans
from rtlgym.verilog.syntax import Source, find_all, lex, token_texts


def borrowed_macros(reference: str, testbench: Source) -> dict[str, str]:
    """The testbench's macros that `reference` uses, with those that they use in turn."""
    defined, borrowed = _macros(testbench), {}
    pending = _macros_used(reference)
    while pending:
        if (name := pending.pop()) in defined and name not in borrowed:
            borrowed[name] = defined[name]
            pending |= _macros_used(defined[name])
    own = _macros(Source(reference)) if borrowed else {}
    return {name: value for name, value in defined.items() if name in borrowed and name not in own}


def supplied_modules(prompt: str, reference: str, top: str) -> dict[str, str]:
    """The modules that the prompt spells out and that the reference uses, by name.

    One that the reference defines in another way is not supplied: the prompt's may be the one with the bug to find.
    """
    shown, own = modules_in(prompt), modules_in(reference)
    supplied: dict[str, str] = {}
    pending = identifiers(reference) - {top} if shown.keys() - {top} else set()
    while pending:
        name = pending.pop()
        if (
            name in shown
            and name not in supplied
            and token_texts(own.get(name, shown[name])) == token_texts(shown[name])
        ):
            supplied[name] = shown[name]
            pending |= identifiers(shown[name]) - {top}
    return {name: text for name, text in shown.items() if name in supplied}


def modules_in(text: str) -> dict[str, str]:
    return {name: text[start:end] for name, start, end in unit_spans(text) if end}


def _macros(source: Source) -> dict[str, str]:
    """Those without arguments that are defined between modules."""
    trivia = (item for token in find_all(source.root, TokenKind.ModuleKeyword) for item in token.trivia)
    directives = (item.syntax() for item in trivia if item.kind == TriviaKind.Directive)
    return {
        directive.name.valueText: "".join(" " * bool(token.trivia) + token.rawText for token in directive.body).strip()
        for directive in directives
        if directive.kind == SyntaxKind.DefineDirective and not directive.formalArguments
    }


def _macros_used(text: str) -> set[str]:
    return {word[1:] for kind, word, _ in lex(text) if kind == TokenKind.Directive} if "`" in text else set()
