def model(prompt):
    left = prompt.says("left", unless="right")
    [d] = filter(None, prompt.find(r"(\w+) enters at|takes (\w+)"))
    [end] = prompt.find(r"bit (\d+)")
    assert end == (0 if left else prompt.width - 1)
    return prompt.register(lambda q, inputs: (q * 2 if left else q // 2) + inputs[d] * 2**end)


def test_references_do_what_their_prompts_say(check_family):
    check_family("shift_register", model)
