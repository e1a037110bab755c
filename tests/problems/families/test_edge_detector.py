def model(prompt):
    [d] = prompt.find(r"the copy takes (\w+)")
    [start] = prompt.find(r"sets the copy to (\d+)")
    new, old = prompt.find(r"is (\d) in \w+ and (\d) in the copy|differs between")
    wanted = [(0, 1), (1, 0)] if new is None else [(new, old)]
    registered = prompt.says(f"{prompt.out} takes", unless="With no delay")

    def marks(copy, inputs):
        return sum(1 << i for i in range(prompt.width) if (inputs[d] >> i & 1, copy >> i & 1) in wanted)

    return (
        (start, 0),
        lambda state, inputs: (inputs[d], marks(state[0], inputs)),
        lambda state, inputs: [state[1] if registered else marks(state[0], inputs)],
    )


def test_references_do_what_their_prompts_say(check_family):
    check_family("edge_detector", model)
