"""The `optimise` kind of task: the model starts from the reference, and must make it cheaper.

Every correct answer passes, the unchanged one too. Only the `hierarchical` reward tells them apart.
"""

from rtlgym.problem import Problem
from rtlgym.verilog.syntax import Edit

REQUEST = (
    "The design in {files} is correct. Optimise it: make its area after synthesis as small as you can, and then its "
    "delay and power. It must keep its ports and still meet this specification:"
)


def unchanged(problem: Problem, _: object) -> list[tuple[str, Edit]]:
    """The one starting point: an edit that changes nothing."""
    return [(next(iter(problem.reference)), (0, 0, ""))]
