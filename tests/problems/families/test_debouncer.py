def model(prompt):
    [raw] = prompt.find(r"it samples (\w+)")
    [start] = prompt.find(r"to (\d) and forgets all samples")
    [rise], [fall] = (prompt.find(rf"(\d+) (?:samples are all )?{kind}") for kind in ("ones", "zeros"))

    def step(state, inputs):
        samples = state[1][-16:] + str(inputs[raw])
        return 1 if samples.endswith("1" * rise) else 0 if samples.endswith("0" * fall) else state[0], samples

    return (start, ""), step, lambda state, inputs: [state[0]]


def test_references_do_what_their_prompts_say(check_family):
    check_family("debouncer", model)
