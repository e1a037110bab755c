"""Verdicts and audits kept on disk, so that equal designs are graded once across processes and runs."""

import hashlib
import json
import sqlite3
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TypeVar
from weakref import WeakValueDictionary

from pydantic import TypeAdapter, ValidationError

from rtlgym.progress import notice
from rtlgym.tools.filesystems import is_network_folder
from rtlgym.verdict import Status, Verdict

T = TypeVar("T")

_VERDICT = TypeAdapter(Verdict)
_KEPT_ROWS = 1_000_000
# The last is how SQLite reports a table of another shape.
_DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)
# These can depend on the machine or the moment.
_NEVER_KEPT = (Status.ERROR, Status.RESOURCE_LIMIT)


class VerdictCache:
    """A cache that cannot be opened or written only makes grading slower, and says so once."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._lock = threading.Lock()
        self._key_locks: WeakValueDictionary[bytes, threading.Lock] = WeakValueDictionary()
        self._database: sqlite3.Connection | None = None
        self._broken = self._rebuilt = False

    def get(self, facts: object, judge: Callable[[], Verdict]) -> Verdict:
        """The verdict for `facts`, which must hold everything that can change it."""
        return self.get_record(facts, judge, _VERDICT, lambda verdict: verdict.status not in _NEVER_KEPT)

    def get_record(self, facts: object, compute: Callable[[], T], kind: TypeAdapter[T], keep: Callable[[T], bool]) -> T:
        """As `get`, for any kind of record. `compute` may itself use the cache."""
        key = _key(facts)
        with self._lock:
            key_lock = self._key_locks.setdefault(key, threading.Lock())
        # The equal answers of a group arrive together. One is judged, and the others wait for it.
        with key_lock:
            for (stored,) in self._execute("SELECT CAST(ifnull(verdict, '') AS BLOB) FROM verdicts WHERE key = ?", key):
                with suppress(ValidationError):  # A damaged row is judged again, and replaced.
                    return kind.validate_json(stored)
            record = compute()
            if keep(record):
                self._execute("INSERT OR REPLACE INTO verdicts VALUES (?, ?)", key, kind.dump_json(record))
            return record

    def has(self, facts: object) -> bool:
        return bool(self._execute("SELECT key FROM verdicts WHERE key = ?", _key(facts)))

    def close(self) -> None:
        with self._lock:
            self._disconnect()

    def _execute(self, statement: str, *values: bytes) -> list[tuple[bytes]]:
        with self._lock:
            while not self._broken:
                try:
                    return (self._database or self._open()).execute(statement, values).fetchall()
                except (sqlite3.Error, OSError) as error:
                    self._recover(error)
            return []

    def _recover(self, error: Exception) -> None:
        """Start a damaged file afresh, once. After any other failure, do without."""
        self._disconnect()
        self._broken = self._rebuilt or getattr(error, "sqlite_errorcode", 0) & 0xFF not in _DAMAGED
        if self._broken:
            notice(f"Grading goes on without the verdict cache, {self._path}: {error}")
            return
        notice(f"The verdict cache, {self._path}, is damaged, so it starts again empty: {error}")
        self._rebuilt = True
        for ending in ("", "-wal", "-shm", "-journal"):
            with suppress(OSError):
                Path(f"{self._path}{ending}").unlink()

    def _disconnect(self) -> None:
        if self._database:
            self._database.close()
        self._database = None

    def _open(self) -> sqlite3.Connection:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        self._database = sqlite3.connect(self._path, timeout=30, isolation_level=None, check_same_thread=False)
        # WAL needs shared memory, which two machines on one network folder do not have.
        journal = "TRUNCATE" if is_network_folder(self._path.parent) else "WAL"
        self._database.executescript(
            f"PRAGMA journal_mode = {journal}; PRAGMA synchronous = NORMAL;"
            "CREATE TABLE IF NOT EXISTS verdicts (key BLOB PRIMARY KEY, verdict BLOB);"
            f"DELETE FROM verdicts WHERE rowid < (SELECT max(rowid) FROM verdicts) - {_KEPT_ROWS};"
        )
        return self._database


def _key(facts: object) -> bytes:
    return hashlib.sha256(json.dumps([_grader_digest(), facts], sort_keys=True).encode()).digest()


@cache
def _grader_digest() -> str:
    """A hash of rtlgym's own source, so that no verdict outlives the code that gave it."""
    digest = hashlib.sha256()
    for path in sorted(Path(__file__).parent.parent.rglob("*")):
        if path.is_file() and "__pycache__" not in path.parts:
            digest.update(path.read_bytes())
    return digest.hexdigest()
