"""The references, simulated by Icarus, against the Python meaning of the same descriptions."""

import os
from itertools import islice

from rtlgym.problems.composed.simulation import _MEANINGS, next_state, reset_state, settle
from rtlgym.problems.composed.source import composition_of
from rtlgym.problems.vocabulary import vocabulary
from rtlgym.verilog.names import identifiers

MORE = int(os.environ.get("RTLGYM_TEST_INSTANCES", "0"))


def features(design):
    clocking = design.clocking
    timing = clocking and (clocking.falling, clocking.reset and (clocking.asynchronous, clocking.active_low))
    return {*(operation.operator for operation in design.operations), *map(type, design.blocks), timing}


def covering_sample():
    """Few designs that together have every operator, block and kind of clocking."""
    pool = [composition_of(f"composed-train-7-{index}") for index in range(1500)]
    waiting = set().union(*(features(one.design) for one in pool))
    assert set(_MEANINGS) <= waiting
    while waiting:
        best = max(pool, key=lambda one: len(features(one.design) & waiting))
        waiting -= features(best.design)
        yield best
    yield from pool[:MORE]


def compared_bits(composition, grader):
    design, names = composition.design, composition.names
    clocking, state, compared = design.clocking, reset_state(design), 0
    for inputs, outputs in islice(grader.reference_trace(composition.problem).samples(), 600):
        given = {port: int(inputs[names[port]], 2) for port in design.ports if port not in design.outputs}
        resetting = clocking and clocking.reset and given[clocking.reset] != clocking.active_low
        if resetting and clocking.asynchronous:
            state = reset_state(design)
        values = settle(design, state, given)
        for port in design.outputs:
            for simulated, meant in zip(outputs[names[port]], f"{values[port]:0{port.width}b}", strict=True):
                assert simulated in (meant, "x"), f"{names[port]} under {inputs}\n{composition.problem.reference}"
                compared += simulated != "x"
        if clocking and given[clocking.clock] == clocking.falling:
            state = reset_state(design) if resetting else next_state(design, state, values)
    return compared


def test_references_do_what_their_descriptions_mean(grader):
    for composition in covering_sample():
        assert compared_bits(composition, grader) > 0, composition.problem.id


def test_no_word_of_the_vocabulary_is_a_keyword():
    words = vocabulary()
    lists = [words["nouns"], words["parameters"], *words["series"], *words["states"], *words["roles"].values()]
    text = " ".join([*lists, *(story[key] for story in words["stories"] for key in ("module", "flags", "words"))])
    assert set(text.split()) - identifiers(text) == set()
