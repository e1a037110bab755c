"""The few pyslang calls that the rest of this part shares: parsing, walking, and editing text by node."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import pyslang
from pyslang.parsing import Lexer, PreprocessorOptions, Token, TokenKind
from pyslang.syntax import SyntaxKind, SyntaxTree

Node = Any
Edit = tuple[int, int, str]
"""Replace the bytes from a start to an end with a text."""

UNITS = {
    SyntaxKind.ModuleDeclaration,
    SyntaxKind.InterfaceDeclaration,
    SyntaxKind.ProgramDeclaration,
    SyntaxKind.PackageDeclaration,
    SyntaxKind.UdpDeclaration,
}
_INCLUDED = "/included"


class Source:
    """A text and its syntax tree. Nodes are valid only while this object lives."""

    def __init__(self, text: str, includes: Mapping[str, str] | None = None, defines: Sequence[str] = ()) -> None:
        """Without `includes`, an `include is an error, and no file is ever opened."""
        self.bytes = text.encode(errors="replace")
        self.manager = pyslang.SourceManager()
        options = PreprocessorOptions()
        options.predefines = list(defines)
        options.maxIncludeDepth = 16 if includes else 0
        folders = {_INCLUDED}
        for name, content in (includes or {}).items():
            self.manager.assignText(f"{_INCLUDED}/{name}", content.encode(errors="replace").decode())
            folders.add(f"{_INCLUDED}/{name}".rpartition("/")[0])
        options.additionalIncludePaths = sorted(folders)
        buffer = self.manager.assignText("source", self.bytes.decode())
        self.buffer = buffer.id
        self.tree = SyntaxTree.fromBuffer(buffer, self.manager, pyslang.Bag([options]))
        self.root = self.tree.root

    def errors(self) -> list[tuple[int, str]]:
        """Each syntax error, as its offset in the text and its message."""
        found = [diagnostic for diagnostic in self.tree.diagnostics if diagnostic.isError()]
        engine = pyslang.DiagnosticEngine(self.manager) if found else None
        return [(self.offset(diagnostic.location), engine.formatMessage(diagnostic)) for diagnostic in found if engine]

    def offset(self, location: Any) -> int:
        """Where in the text a location is. What a macro or an include brought in is where it was named."""
        for _ in range(32):
            if location.buffer == self.buffer:
                return int(location.offset)
            location = self.manager.getFullyExpandedLoc(location)
            if self.manager.isIncludedFileLoc(location):
                location = self.manager.getIncludedFrom(location.buffer)
        return 0

    def span(self, node: Node) -> tuple[int, int]:
        extent = node.range if isinstance(node, Token) else node.sourceRange
        return self.offset(extent.start), self.offset(extent.end)

    def text(self, node: Node) -> str:
        return self.bytes[slice(*self.span(node))].decode()

    def locate(self, offset: int, message: str) -> str:
        """`message`, with the number and the text of the line at `offset`."""
        return quote_line(self.bytes.decode(), self.bytes.count(b"\n", 0, offset) + 1, message)

    def units(self) -> dict[str, Node]:
        """Modules, packages and the like, by name."""
        return {unit_name(member): member for member in self.root.members if member.kind in UNITS}

    def replace(self, node: Node, text: str) -> Edit:
        return (*self.span(node), text)

    def rewrite(self, node: Node, text: str) -> Edit:
        """As `replace`, and whatever follows stays on its line."""
        return self.replace(node, text.replace("\n", " ") + "\n" * self.text(node).count("\n"))

    def before(self, node: Node, text: str) -> Edit:
        return (self.span(node)[0], self.span(node)[0], text)

    def after(self, node: Node, text: str) -> Edit:
        return (self.span(node)[1], self.span(node)[1], text)

    def edited(self, edits: Iterable[Edit]) -> str:
        """The text after `edits`. One that falls inside an earlier one's span is dropped with that span."""
        pieces, done = [], 0
        for start, end, text in sorted(edits, key=lambda edit: edit[:2]):
            if start >= done:
                pieces += [self.bytes[done:start].decode(), text]
                done = end
        return "".join([*pieces, self.bytes[done:].decode()])


def quote_line(text: str, number: int, message: str) -> str:
    line = "".join(text.split("\n")[number - 1 : number]).strip()[:160]
    return f"line {number}: {message}" + (f"\n    {line}" if line else "")


def unit_name(unit: Node) -> str:
    return str((unit if unit.kind == SyntaxKind.UdpDeclaration else unit.header).name.valueText)


def find_all(node: Node, *kinds: Any) -> list[Node]:
    """The nodes or tokens of `kinds` under `node`, in the order of the text."""
    found: list[Node] = []
    node.visit(lookup_table=dict.fromkeys(kinds, found.append))
    return found


def nearest(node: Node, *kinds: SyntaxKind) -> Node | None:
    """`node` if it is of one of `kinds`, or else the first such node around it."""
    while node is not None and node.kind not in kinds:
        node = node.parent
    return node


def integer_literals(node: Node) -> list[Any]:
    """The `SVInt` of each number that is written under `node`: those with a base, and then the plain ones."""
    based = [vector.value.value for vector in find_all(node, SyntaxKind.IntegerVectorExpression)]
    return based + [plain.literal.value for plain in find_all(node, SyntaxKind.IntegerLiteralExpression)]


def children(nodes: Iterable[Node]) -> list[Node]:
    """A list without its separators."""
    return [node for node in nodes if node is not None and not isinstance(node, Token)]


def system_call(statement: Node) -> tuple[Node, Node | None] | None:
    """The name token and the argument list of a statement that calls a system task."""
    expression, arguments = statement.expr, None
    if expression.kind == SyntaxKind.InvocationExpression:
        expression, arguments = expression.left, expression.arguments
    return (expression.systemIdentifier, arguments) if expression.kind == SyntaxKind.SystemName else None


def lex(text: str) -> Iterator[tuple[Any, str, int]]:
    """The kind, text and character offset of each token, with no preprocessing. Any text will do, prose included."""
    manager, memory, diagnostics = pyslang.SourceManager(), pyslang.BumpAllocator(), pyslang.Diagnostics()
    options = pyslang.parsing.LexerOptions()
    options.maxErrors = 2**31
    lexer = Lexer(manager.assignText(text.encode("ascii", "replace").decode()), memory, diagnostics, manager, options)
    while (token := lexer.lex()).kind != TokenKind.EndOfFile:
        yield token.kind, token.rawText, token.location.offset


def token_texts(text: str) -> list[str]:
    """`text` without its layout and comments."""
    return [word for _, word, _ in lex(text)]
