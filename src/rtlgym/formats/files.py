"""Reading and writing users' text files, with errors that name the file, the line and the cause."""

import csv
import gzip
import json
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from itertools import zip_longest
from pathlib import Path
from typing import Any, TextIO

from pydantic import ValidationError

from rtlgym.atomic_write import atomic_write
from rtlgym.errors import InputError
from rtlgym.problem import MAX_PROBLEM_CHARS

_MAX_LIST_CHARS = 500_000_000


@contextmanager
def _open(path: Path) -> Iterator[TextIO]:
    try:
        with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8-sig") as file:
            yield file
    except UnicodeDecodeError as error:
        raise InputError(f"{path}: not UTF-8 text. Save it as UTF-8; a compressed file must end in .gz.") from error
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{path}: {getattr(error, 'strerror', None) or error}") from error


def read_text(path: Path | str) -> str:
    """A UTF-8 file, gzipped if its name says so, without its byte-order mark and with plain line ends."""
    with _open(Path(path)) as file:
        text = file.read(MAX_PROBLEM_CHARS + 1)
    if len(text) > MAX_PROBLEM_CHARS:
        raise InputError(f"{path}: longer than the limit of {MAX_PROBLEM_CHARS:,} characters")
    return text


def read_jsonl(path: Path | str) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each object of a JSON Lines file, with its line number. Blank lines are skipped."""
    with _open(Path(path)) as file:
        for number, line in enumerate(iter(partial(file.readline, MAX_PROBLEM_CHARS + 1), ""), 1):
            if len(line) > MAX_PROBLEM_CHARS:
                raise InputError(f"{path}, line {number}: longer than the limit of {MAX_PROBLEM_CHARS:,} characters")
            if not line.strip():
                continue
            try:
                row = json.loads(line)
            except (ValueError, RecursionError) as error:
                cause = f"{error.msg}: column {error.colno}" if isinstance(error, json.JSONDecodeError) else error
                raise InputError(
                    f"{path}, line {number}: not valid JSON ({cause}); expected one object a line"
                ) from error
            if not isinstance(row, dict):
                raise InputError(f"{path}, line {number}: expected one JSON object a line, not {type(row).__name__}")
            yield number, row


def read_json_list(path: Path, nested: bool = False) -> list[dict[str, Any]] | None:
    """The objects of a file that is one JSON list, or if `nested` a list of lists. None if it starts otherwise."""
    with _open(path) as file:
        start = file.read(4096)
        if not start.lstrip().startswith("["):
            return None
        text = start + file.read(_MAX_LIST_CHARS)
        if file.read(1):
            raise InputError(f"{path}: a JSON list may have {_MAX_LIST_CHARS:,} characters; write one object a line")
    try:
        rows: list[dict[str, Any]] = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: not valid JSON ({error})") from error
    if nested:
        rows = [row for group in rows for row in (group if isinstance(group, list) else [group])]
    for number, row in enumerate(rows, 1):
        if not isinstance(row, dict):
            raise InputError(f"{path}, row {number}: expected an object, not {type(row).__name__}")
    return rows


def read_csv(path: Path | str) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each row under the header, with the number of its last line. Blank rows are skipped."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_PROBLEM_CHARS))
    with _open(Path(path)) as file:
        reader = csv.reader(file, strict=True)
        rows = (row for row in reader if any(map(str.strip, row)))
        try:
            header = [name.strip() for name in next(rows, [])]
            for row in rows:
                if any(map(str.strip, row[len(header) :])):
                    raise csv.Error("it has more cells than the header")
                yield reader.line_num, {name: cell or None for name, cell in zip_longest(header, row[: len(header)])}
        except csv.Error as error:
            cure = "separate cells with commas, and quote those that hold one"
            raise InputError(f"{path}, line {reader.line_num}: not valid CSV ({error}); {cure}") from error


def write_jsonl(rows: Iterable[Mapping[str, Any]], path: Path | str) -> None:
    """Write one object a line, gzipped if the name says so."""
    path = Path(path)
    with (
        replacing(path) as draft,
        draft.open("wb") as raw,
        gzip.GzipFile("", "wb", fileobj=raw, mtime=0) if path.suffix == ".gz" else raw as file,
    ):
        for row in rows:
            file.write(json.dumps(row).encode() + b"\n")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Where to write, so that an earlier file at `path` goes only once the new one is whole.

    A link or a device, such as /dev/stdout, is written through instead.
    """
    if path.is_dir():
        raise InputError(f"{path} is a folder; name a file")
    if path.is_symlink() or (path.exists() and not path.is_file()):
        yield path
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    with atomic_write(path, durable=True) as draft:
        yield draft


@contextmanager
def at_line(path: Path | str, number: int, counted: str = "line") -> Iterator[None]:
    """Name the file and the line in what goes wrong with one row."""
    try:
        yield
    except ValidationError as error:
        first = error.errors()[0]
        column = ".".join(map(str, first["loc"]))
        raise InputError(f"{path}, {counted} {number}: `{column}`: {first['msg']}") from error
    except InputError as error:
        raise InputError(f"{path}, {counted} {number}: {error}") from error
