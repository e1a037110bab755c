def model(prompt):
    req, din = prompt.find(r"(?s)pending while (\w+) .* takes (\w+) and it becomes busy")
    [delay] = prompt.find(r"(?:became busy|stays busy for) (\d+)")
    levels = prompt.says(rf"while {req} is 1 and \w+ is 0", unless="differs from")
    releases = f"If {req} is 0, {prompt.out} becomes 0" in prompt.text
    aborts = prompt.says("no request is pending, that one included", unless="meanwhile")

    def step(state, inputs):
        age, ack, word = state
        pending = (inputs[req], ack) == (1, 0) if levels else inputs[req] != ack
        if age is None:
            return (0, ack, inputs[din]) if pending else (None, 0 if releases and not inputs[req] else ack, word)
        if aborts and not pending:
            return None, ack, word
        return (None, 1 - ack, word) if age + 1 == delay else (age + 1, ack, word)

    return (None, 0, 0), step, lambda state, inputs: state[1:]


def test_references_do_what_their_prompts_say(check_family):
    check_family("req_ack", model)
