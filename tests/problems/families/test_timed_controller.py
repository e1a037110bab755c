import re


def model(prompt):
    rows = re.findall(r"- (\w+)(?: lasts|:) (\d+) steps, .* (\d+)", prompt.text)
    names = [name for name, _, _ in rows]
    waiting, go = prompt.find(r"(\w+) is the exception: .* at a step at which (\w+) is 1")
    start = names.index(*prompt.find(r"starts (\w+) afresh")), 0
    stops = re.findall(r"Above all that, a step at which (\w+) is 1", prompt.text)

    def step(state, inputs):
        phase, steps = state
        if any(inputs[stop] for stop in stops):
            return start
        ends = steps + 1 >= int(rows[phase][1]) and (names[phase] != waiting or inputs[go])
        return ((phase + 1) % len(rows), 0) if ends else (phase, steps + 1)

    return start, step, lambda state, inputs: [int(rows[state[0]][2])]


def test_references_do_what_their_prompts_say(check_family):
    check_family("timed_controller", model)
