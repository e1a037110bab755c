import re


def model(prompt):
    [mode] = prompt.find(r"does what (\w+) selects")
    actions = dict(re.findall(rf"(\d)[:,] {prompt.out} ([\w ,]+)", prompt.text.split("\n", 1)[1]))

    def step(q, inputs):
        action, bits = actions[str(inputs[mode])], f"{q:0{prompt.width}b}"
        if action == "keeps its value":
            return q
        if action.startswith("loads"):
            return inputs[action.split()[1]]
        left = "left" in action
        fills = {"its top bit": bits[0], "the inverse of its top bit": 1 - int(bits[0]), "": bits[0 if left else -1]}
        fill = (fills | inputs)[action.partition("filled with ")[2]]
        return int(f"{bits[1:]}{fill}" if left else f"{fill}{bits[:-1]}", 2)

    return prompt.register(step)


def test_references_do_what_their_prompts_say(check_family):
    check_family("mode_register", model)
