def model(prompt):
    [count] = prompt.find(r"of (\d+) words")
    to, din, we = prompt.find(r"the word at (\w+) takes (?:that of )?(\w+) when (\w+)")
    [source] = prompt.find(r"(?:shows|takes) the word at (\w+)")
    lane = prompt.width // 2 if "lower half" in prompt.text else prompt.width
    direct = prompt.says("With no delay", unless="is a register that")
    fresh = not direct and prompt.says("after that edge|with any change", unless="before that edge|without any change")

    def step(state, inputs):
        words = list(state[0])
        for bit in range(prompt.width):
            if inputs[we] >> bit // lane & 1:
                words[inputs[to]] = words[inputs[to]] & ~(1 << bit) | inputs[din] & 1 << bit
        return words, (words if fresh else state[0])[inputs[source]]

    return ([0] * count, 0), step, lambda state, inputs: [state[0][inputs[source]] if direct else state[1]]


def test_references_do_what_their_prompts_say(check_family):
    check_family("ram", model)
