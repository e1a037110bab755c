"""A format: a TOML file with one table for each exercise, which has a `question` and an `answer`."""

import tomllib
from collections.abc import Iterator
from pathlib import Path


def read(path: Path) -> Iterator[dict[str, str]]:
    for name, exercise in tomllib.loads(path.read_text(encoding="utf-8-sig")).items():
        yield {"id": name, "prompt": exercise["question"], "reference": exercise["answer"]}
