def model(prompt):
    sign = 1 if prompt.says("increases|counts up", unless="decreases|counts down") else -1
    [step] = prompt.find(r"by (\d+)")
    last = first = None
    if prompt.says("back to", unless="wrapping around"):
        last, first = prompt.find(r"goes from (\d+) back to (\d+)")
    return prompt.register(lambda q, inputs: first if q == last else q + sign * step)


def test_references_do_what_their_prompts_say(check_family):
    check_family("counter", model)
