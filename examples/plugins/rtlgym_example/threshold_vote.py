"""A problem family: the output is 1 when enough of the input's bits are."""

from typing import NamedTuple

from rtlgym.families import Family, Module, Port, SeededRandom, Style


class Spec(NamedTuple):
    voters: int
    needed: int


def choose(rng: SeededRandom) -> Spec:
    voters = rng.between(3, 9)
    return Spec(voters, rng.between(2, voters - 1))


def write(spec: Spec, style: Style) -> Module:
    votes, result = style.pick("votes", "ballots"), style.pick("carried", "agreed")
    count = " + ".join(f"{votes}[{bit}]" for bit in range(spec.voters))
    return Module(
        name="vote",
        ports=[Port("input", votes, spec.voters), Port("output", result)],
        behaviour=f"{result} is 1 when at least {spec.needed} bits of {votes} are 1, and otherwise 0.",
        body=f"assign {result} = ({count}) >= {spec.needed};",
    )


FAMILY = Family(difficulty=2, choose=choose, write=write)
