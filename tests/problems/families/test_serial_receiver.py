import re


def model(prompt):
    [rx] = prompt.find(r"one sample of (\w+)")
    start, count, stop = prompt.find(r"(?s)sample of (\d) is a start bit.* are (\d+) data bits.* stop bit is (\d)")
    order = 1 if prompt.says("most significant first", unless="least significant first") else -1
    length = count + 2 + ("a parity bit" in prompt.text)
    parities = re.findall(r"\b(even|odd)\b", prompt.text)
    reports = "of any other frame" in prompt.text

    def step(state, inputs):
        frame, word = [*state[0], inputs[rx]], state[1]
        if len(frame) < length:
            return frame if frame[0] == start else [], word, 0, 0
        if frame[-1] == stop and all(sum(frame[1:-1]) % 2 == (kind == "odd") for kind in parities):
            return [], int("".join(map(str, frame[1 : count + 1][::order])), 2), 1, 0
        return [], word, 0, 1

    return ([], 0, 0, 0), step, lambda state, inputs: state[1 : 3 + reports]


def test_references_do_what_their_prompts_say(check_family):
    check_family("serial_receiver", model)
