def model(prompt):
    names = prompt.find(r"The rows are \{(\w+), (\w+)\} and the columns are \{(\w+), (\w+)\}")
    [free] = prompt.find(r"Where a cell is (\S), \w+ may be anything")
    columns, *rows = (line.split() for line in prompt.text.splitlines()[1:])
    cells = {row + column: cell for row, *marks in rows for column, cell in zip(columns, marks, strict=True)}
    return lambda inputs: [{"0": 0, "1": 1, free: None}[cells["".join(str(inputs[name]) for name in names)]]]


def test_references_do_what_their_prompts_say(check_family):
    check_family("karnaugh_map", model)
