def model(prompt):
    name, move, k, fill = prompt.find(r"(\w+) (\w+ \w+) by (\d+)(?:, filled with (zeros|copies of its top bit))?\.")

    def outputs(inputs):
        bits = f"{inputs[name]:0{prompt.width}b}"
        filler = {"zeros": "0" * k, "copies of its top bit": bits[0] * k, None: bits[:k]}[fill]
        return [int(bits[k:] + filler if move.endswith("left") else filler + bits[:-k], 2)]

    return outputs


def test_references_do_what_their_prompts_say(check_family):
    check_family("shifter", model)
