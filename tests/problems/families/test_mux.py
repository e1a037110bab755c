import re


def model(prompt):
    cases = re.findall(r"(\w+) (?:when|if) (\w+) (?:is|equals) (\d+)", prompt.text)
    [rest] = prompt.find(r"and (\w+) otherwise")

    def outputs(inputs):
        way = next((way for way, select, value in cases if inputs[select] == int(value)), rest)
        return [inputs[way] if way in inputs else int(way)]

    return outputs


def test_references_do_what_their_prompts_say(check_family):
    check_family("mux", model)
