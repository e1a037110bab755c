def model(prompt):
    *_, duty = prompt.inputs
    last, modulus = prompt.find(r"from (\d+) back to 0|counts up modulo (\d+)")
    [level] = prompt.find(r"is (\d) while the counter is less than")
    buffered = prompt.says("less than the buffer", unless=f"less than {duty}")

    def step(state, inputs):
        count = (state[0] + 1) % (modulus or last + 1)
        return count, state[1] if count else inputs[duty]

    def outputs(state, inputs):
        return [level if state[0] < (state[1] if buffered else inputs[duty]) else 1 - level]

    return (0, 0), step, outputs


def test_references_do_what_their_prompts_say(check_family):
    check_family("pwm", model)
