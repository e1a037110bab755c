from collections import Counter
from contextlib import ExitStack

from rtlgym.integrations.node_affinity import NodeAffinity


def test_problems_spread_by_cores_and_stay_on_their_node_while_it_lives():
    affinity, cores = NodeAffinity(), {"small": 1, "large": 3}
    with ExitStack() as out:
        homes = {problem: out.enter_context(affinity.node_for(problem, cores)) for problem in "abcdefgh"}
        assert Counter(homes.values()) == {"small": 2, "large": 6}
        assert {problem: out.enter_context(affinity.node_for(problem, cores)) for problem in "hgfedcba"} == homes
        assert {out.enter_context(affinity.node_for(problem, {"small": 1})) for problem in homes} == {"small"}
