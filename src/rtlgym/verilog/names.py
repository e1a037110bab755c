"""Finding and renaming modules by their tokens. Nothing is preprocessed, so any text is safe here, prose included."""

from collections.abc import Mapping

from pyslang.parsing import TokenKind

from rtlgym.verilog.syntax import lex

_STARTS = (TokenKind.ModuleKeyword, TokenKind.PackageKeyword)
_ENDS = (TokenKind.EndModuleKeyword, TokenKind.EndPackageKeyword)
_AFTER_NAME = (TokenKind.OpenParenthesis, TokenKind.Hash, TokenKind.Semicolon, TokenKind.ImportKeyword)


def unit_spans(text: str) -> list[tuple[str, int, int | None]]:
    """The name, start and end of each module or package. One that is cut off has no end."""
    tokens = [token for token in lex(text) if token[0] != TokenKind.AutomaticKeyword]
    spans: list[tuple[str, int, int | None]] = []
    for index, (kind, word, offset) in enumerate(tokens):
        if kind in _STARTS and index + 2 < len(tokens):
            name, following = tokens[index + 1 : index + 3]
            if name[0] == TokenKind.Identifier and following[0] in _AFTER_NAME:
                spans.append((name[1], offset, None))
        elif kind in _ENDS and spans and spans[-1][2] is None:
            spans[-1] = (*spans[-1][:2], offset + len(word))
    return spans


def unit_names(text: str) -> set[str]:
    return {name for name, _, _ in unit_spans(text)}


def ends_unit(text: str) -> bool:
    return any(kind in _ENDS for kind, _, _ in lex(text))


def identifiers(text: str) -> set[str]:
    return {word for kind, word, _ in lex(text) if kind == TokenKind.Identifier}


def top_modules(text: str) -> list[str]:
    """The modules that no other module in `text` names."""
    bodies = {name: text[start:end] for name, start, end in unit_spans(text)}
    used = {word for name, body in bodies.items() for word in identifiers(body) - {name}}
    return [name for name, body in bodies.items() if name not in used and body.startswith("module")]


def rename(text: str, names: Mapping[str, str]) -> str:
    """`text` with identifiers replaced. Comments and strings stay as they are."""
    pieces, done = [], 0
    for kind, word, offset in lex(text):
        if kind == TokenKind.Identifier and word in names:
            pieces += [text[done:offset], names[word]]
            done = offset + len(word)
    return "".join([*pieces, text[done:]])
