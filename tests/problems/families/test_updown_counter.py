import re


def model(prompt):
    [up] = prompt.find(r"up when (\w+) is 1 and down when it is 0")
    [limit] = prompt.find(r"(?:and at|or above|wraps between|Up from) (\d+)")
    saturates = prompt.says("saturates|stays there", unless="wraps|Up from")
    load = re.search(
        r"When (\w+) is 1, a load replaces that step: \w+ takes the smaller of (\w+) and (\d+)", prompt.text
    )

    def step(q, inputs):
        if load and inputs[load[1]]:
            return min(inputs[load[2]], int(load[3]))
        q += 1 if inputs[up] else -1
        return max(0, min(q, limit)) if saturates else q % (limit + 1)

    return prompt.register(step)


def test_references_do_what_their_prompts_say(check_family):
    check_family("updown_counter", model)
