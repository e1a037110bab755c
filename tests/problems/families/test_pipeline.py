import operator
import re

OPERATIONS = {
    "sum": operator.add,
    "product": operator.mul,
    "absolute difference": lambda a, b: abs(a - b),
    "smaller": min,
    "bitwise XOR": operator.xor,
}


def model(prompt):
    stages, issue = prompt.find(r"(?s)pipeline of (\d+) .* takes a new job if (\w+) is 1")
    addend, operation, a, b = prompt.find(r"result is (\d+) plus the (.*) of (\w+) and (\w+) as they were")
    flushes = re.findall(r"If (\w+) is 1 as it advances, every stage becomes empty", prompt.text)

    def step(jobs, inputs):
        if any(inputs[flush] for flush in flushes):
            return [None] * stages
        return [addend + OPERATIONS[operation](inputs[a], inputs[b]) if inputs[issue] else None, *jobs[:-1]]

    return [None] * stages, step, lambda jobs, inputs: [jobs[-1] is not None, jobs[-1] or 0]


def test_references_do_what_their_prompts_say(check_family):
    check_family("pipeline", model)
