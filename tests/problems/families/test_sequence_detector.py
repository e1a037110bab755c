def model(prompt):
    pattern = prompt.numbers(r"looks for the bits ([01, ]+), in that order")
    x, valid = prompt.find(r"receives (\w+) as the next bit when (\w+) is 1")
    overlaps = prompt.says("may overlap|may also count", unless="two matches|After a match it forgets")
    registered = prompt.says("is a register", unless="With no delay")

    def step(state, inputs):
        if not inputs[valid]:
            return state[0], False
        bits = [*state[0], inputs[x]][-len(pattern) :]
        return [] if bits == pattern and not overlaps else bits, bits == pattern

    return ([], False), step, lambda state, inputs: [(state if registered else step(state, inputs))[1]]


def test_references_do_what_their_prompts_say(check_family):
    check_family("sequence_detector", model)
