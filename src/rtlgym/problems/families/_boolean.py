"""What makes two tables of a Boolean function one design: the same function with its inputs in another order."""

from itertools import permutations


def reorderings(inputs: int) -> list[tuple[int, ...]]:
    """For each order of the inputs, the row that each row of a table becomes."""
    return [
        tuple(sum((row >> source & 1) << target for target, source in enumerate(order)) for row in range(2**inputs))
        for order in permutations(range(inputs))
    ]
