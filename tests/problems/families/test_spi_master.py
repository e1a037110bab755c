def model(prompt):
    start, d = prompt.find(r"sees (\w+) at 1 takes (\w+) and begins")
    [rest] = prompt.find(r"While it is idle, \w+ is 1, \w+ is (\d) and \w+ is 0")
    [cycles] = prompt.find(r"for (\d+) clock cycles")
    *levels, back = prompt.find(r"is (\d) in the first half of each bit and (\d) in the second. (\w+) is sampled")
    order = 1 if prompt.says("most significant first", unless="least significant first") else -1

    def step(state, inputs):
        script, samples, word = state
        if not script:
            bits = f"{inputs[d]:0{prompt.inputs[d]}b}"[::order] * inputs[start]
            return [(int(bit), age) for bit in bits for age in range(cycles)], "", word
        if script[0][1] + 1 == cycles // 2:
            samples += str(inputs[back])
        return script[1:], samples, word if script[1:] else int(samples[::order], 2)

    def outputs(state, inputs):
        script, _, word = state
        return [levels[2 * script[0][1] // cycles], script[0][0], 0, word] if script else [rest, 0, 1, word]

    return ([], "", 0), step, outputs


def test_references_do_what_their_prompts_say(check_family):
    check_family("spi_master", model)
