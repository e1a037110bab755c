import re
from operator import eq, ge, gt, le, lt, ne

RELATIONS = {"not equal to": ne, "equal to": eq, "less than": lt, "at most": le, "greater than": gt, "at least": ge}


def model(prompt):
    [name] = prompt.find(r"the unsigned input (\w+) is")
    tests = re.findall(rf"({'|'.join(RELATIONS)}) (\d+)", prompt.text)
    join = any if " or " in prompt.text else all
    return lambda inputs: [join(RELATIONS[words](inputs[name], int(bound)) for words, bound in tests)]


def test_references_do_what_their_prompts_say(check_family):
    check_family("comparator", model)
