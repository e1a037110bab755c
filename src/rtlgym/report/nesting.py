"""Run folders inside one another: a study holds seeds, a recipe holds stages and evaluations, and so do rounds."""

from collections.abc import Iterator

from rtlgym.runs.folder import Run


def is_made_of_runs(run: Run) -> bool:
    return (run.config() or {}).get("kind") in ("recipe", "rounds")


def children(run: Run) -> list[Run]:
    """In the order that they ran."""
    if not is_made_of_runs(run):
        return []
    stages = [name for name, _ in (run.config() or {})["settings"].get("stages", ())]
    order = {name: place for place, name in enumerate(stages, 1)}
    paths = sorted(run.path.iterdir(), key=lambda path: (order.get(path.name.partition(".")[0], 0), path.name))
    return [Run(path) for path in paths if not path.is_symlink() and Run(path).config()]


def runs_within(run: Run) -> Iterator[Run]:
    """`run`, and the runs inside it at any depth."""
    yield run
    for child in children(run):
        yield from runs_within(child)
