"""JSON Lines logs that survive a killed process or a power cut.

A row counts once its newline is written. A power cut can also leave zero bytes in place of rows that were not flushed,
and the log ends there. Readers skip a torn end, and `keep_while` removes it. Appending does not wait for the device.
"""

import json
import math
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rtlgym.atomic_write import flush
from rtlgym.errors import InputError

Row = dict[str, Any]


@dataclass(frozen=True)
class Log:
    """One file of rows. It need not exist yet."""

    path: Path

    def __iter__(self) -> Iterator[Row]:
        return (row for row, _ in self._rows_and_ends())

    def append(self, rows: Iterable[Mapping[str, Any]]) -> None:
        with self.path.open("a", encoding="utf-8") as file:
            for row in rows:
                file.write(json.dumps({key: _finite(value) for key, value in row.items()}) + "\n")

    def keep_while(self, keep: Callable[[Row], bool]) -> None:
        """Cut the file at the first row that fails `keep`."""
        size = 0
        for row, end in self._rows_and_ends():
            if not keep(row):
                break
            size = end
        if self.path.exists() and self.path.stat().st_size > size:
            os.truncate(self.path, size)
            flush(self.path)  # Or the rows that were cut could come back among the new ones.

    def _rows_and_ends(self) -> Iterator[tuple[Row, int]]:
        if not self.path.exists():
            return
        with self.path.open("rb") as file:
            for number, line in enumerate(file, 1):
                if not line.endswith(b"\n") or b"\0" in line:
                    return
                try:
                    row = json.loads(line)
                except ValueError as error:
                    raise InputError(f"{self.path}, line {number}: the log is damaged: {error}") from None
                yield row, file.tell()


def _finite(value: Any) -> Any:
    """JSON has no NaN."""
    return None if isinstance(value, float) and not math.isfinite(value) else value
