def model(prompt):
    clients, req = prompt.find(r"for (\d+) clients, and client i asks by setting bit i of (\w+)")
    [start] = prompt.find(rf"sets {prompt.out} to 0 and the pointer to (\d+)")
    search = 1 if prompt.says("upward", unless="downward") else -1
    move = 1 if prompt.says("just above", unless="just below") else -1
    holds = "still asks, both registers stay" in prompt.text

    def step(state, inputs):
        owner, pointer = state
        order = [(pointer + search * distance) % clients for distance in range(clients)]
        asking = [client for client in order if inputs[req] >> client & 1]
        if holds and owner in asking:
            return state
        return (asking[0], (asking[0] + move) % clients) if asking else (None, pointer)

    return (None, start), step, lambda state, inputs: [0 if state[0] is None else 2 ** state[0]]


def test_references_do_what_their_prompts_say(check_family):
    check_family("arbiter", model)
