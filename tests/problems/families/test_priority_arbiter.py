def model(prompt):
    [req] = prompt.find(r"setting bit i of (\w+)")
    order = prompt.numbers(r"the clients are ([\d, ]+)")
    if prompt.says("From the lowest priority up", unless="From the highest priority down"):
        order.reverse()
    parks = prompt.says(r"asks, \w+ keeps its value", unless=r"asks, \w+ becomes 0")
    holds = "keeps it as long as it asks" in prompt.text

    def step(grant, inputs):
        asking = [2**client for client in order if inputs[req] >> client & 1]
        return grant if (holds and grant in asking) or (parks and not asking) else [*asking, 0][0]

    return prompt.register(step)


def test_references_do_what_their_prompts_say(check_family):
    check_family("priority_arbiter", model)
