import re


def model(prompt):
    [(a, width)] = prompt.inputs.items()
    pattern = re.search(r"(?:that are |that equal \d'b)([01]+)", prompt.text)[1]
    thresholds = [int(number) for number in re.findall(r"is (\d+) or more", prompt.text)]

    def outputs(inputs):
        count = len(re.findall(f"(?={pattern})", f"{inputs[a]:0{width}b}"))
        return [count, *(count >= threshold for threshold in thresholds)]

    return outputs


def test_references_do_what_their_prompts_say(check_family):
    check_family("bit_counter", model)
