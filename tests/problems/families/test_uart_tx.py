import re


def model(prompt):
    send, d = prompt.find(r"sees (\w+) at 1 takes (\w+) and starts a frame at once")
    [cycles] = prompt.find(r"for (\d+) clock cycle")
    order = 1 if prompt.says("most significant bit first", unless="least significant bit first") else -1
    stops = 2 if prompt.says("two stop bits", unless="one stop bit") else 1
    parities = re.findall(r"\b(even|odd)\b", prompt.text)

    def step(levels, inputs):
        if levels or not inputs[send]:
            return levels[1:]
        data = [int(bit) for bit in f"{inputs[d]:0{prompt.inputs[d]}b}"[::order]]
        frame = [0, *data, *((sum(data) + (kind == "odd")) % 2 for kind in parities), *[1] * stops]
        return [bit for bit in frame for _ in range(cycles)]

    return [], step, lambda levels, inputs: [levels[0], 1] if levels else [1, 0]


def test_references_do_what_their_prompts_say(check_family):
    check_family("uart_tx", model)
