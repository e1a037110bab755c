"""Keeping each problem's answers on one node, where its reference has been run and its verdicts are cached."""

import threading
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

_REMEMBERED_PROBLEMS = 100_000


class NodeAffinity:
    """A new problem goes to the node with the least work for each core. Safe to share between threads."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._homes: dict[str, str] = {}
        self._answers_out: Counter[str] = Counter()
        self._problems: Counter[str] = Counter()

    @contextmanager
    def node_for(self, problem: str, cores: Mapping[str, float]) -> Iterator[str]:
        """The node for one answer, while it is out. `cores` has the nodes that are alive."""
        with self._lock:
            node = self._homes.pop(problem, "")
            if node not in cores:
                node = min(cores, key=lambda n: (self._answers_out[n] / cores[n], self._problems[n] / cores[n]))
                self._problems[node] += 1
            self._homes[problem] = node
            if len(self._homes) > _REMEMBERED_PROBLEMS:
                del self._homes[next(iter(self._homes))]
            self._answers_out[node] += 1
        try:
            yield node
        finally:
            with self._lock:
                self._answers_out[node] -= 1
