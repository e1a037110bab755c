def model(prompt):
    a, operation, b = prompt.find(r"exact value of (\w+) (plus|minus) (\w+)")
    low, high = map(int, prompt.find(r"(?:no less than|range from) (-?\d+) (?:and no more than|to) (-?\d+)"))
    signed = prompt.says("two's complement", unless="unsigned")
    flags = "differs from the exact value" in prompt.text

    def outputs(inputs):
        x, y = (inputs[name] - signed * (inputs[name] >> prompt.width - 1 << prompt.width) for name in (a, b))
        exact = x + y if operation == "plus" else x - y
        held = sorted([low, exact, high])[1]
        return [held, *[held != exact] * flags]

    return outputs


def test_references_do_what_their_prompts_say(check_family):
    check_family("saturating_adder", model)
