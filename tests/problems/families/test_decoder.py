def model(prompt):
    level, gate, opens, code, base = prompt.find(r"is (\d) when (?:(\w+) is (\d) and )?(\w+) .* i(?: \+ (\d+))?,")
    exact = prompt.says("equal", unless="at least|no less than")

    def outputs(inputs):
        number = inputs[code] - (base or 0)
        lit = [inputs.get(gate) == opens and (number == i if exact else number >= i) for i in range(prompt.width)]
        return [sum((level if on else 1 - level) << i for i, on in enumerate(lit))]

    return outputs


def test_references_do_what_their_prompts_say(check_family):
    check_family("decoder", model)
