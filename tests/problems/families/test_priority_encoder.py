def model(prompt):
    first = max if prompt.says("highest|most significant", unless="lowest|least significant") else min
    name, level, idle = prompt.find(r"bit of (\w+) that is (\d), or (\d+) if there is none")
    reports = "is 1 when there is such a bit" in prompt.text

    def outputs(inputs):
        active = [bit for bit in range(prompt.inputs[name]) if inputs[name] >> bit & 1 == level]
        return [first(active, default=idle), *([bool(active)] if reports else [])]

    return outputs


def test_references_do_what_their_prompts_say(check_family):
    check_family("priority_encoder", model)
