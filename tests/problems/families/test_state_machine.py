import re

ROWS = (
    r"(?P<s>\w+): if X is 0, Y is (?P<y0>\d) and the next state is (?P<n0>\w+); "
    r"if X is 1, Y is (?P<y1>\d) and the next state is (?P<n1>\w+)",
    r"(?P<s>\w+): X=0 gives Y=(?P<y0>\d) and leads to (?P<n0>\w+), X=1 gives Y=(?P<y1>\d) and leads to (?P<n1>\w+)",
    r"(?P<s>\w+): Y is (?P<y>\d); the next state is (?P<n0>\w+) if X is 0 and (?P<n1>\w+) if X is 1",
    r"(?P<s>\w+) \(Y=(?P<y>\d)\): X=0 leads to (?P<n0>\w+), X=1 leads to (?P<n1>\w+)",
)


def model(prompt):
    *_, x = prompt.inputs
    [start] = prompt.find(r"sets the state to (\w+)")
    mealy = prompt.says("Mealy", unless="Moore")
    patterns = (row.replace("X", x).replace("Y", prompt.out) for row in ROWS)
    rows = {match["s"]: match for pattern in patterns for match in re.finditer(pattern, prompt.text)}
    return (
        start,
        lambda state, inputs: rows[state][f"n{inputs[x]}"],
        lambda state, inputs: [int(rows[state][f"y{inputs[x]}" if mealy else "y"])],
    )


def test_references_do_what_their_prompts_say(check_family):
    check_family("state_machine", model)
