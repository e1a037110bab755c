import json

import pytest

from rtlgym.formats.problems import read_problems
from rtlgym.problems.subsets import subset_writer


@pytest.mark.parametrize("indent", [None, 2])
def test_a_json_list_is_written_in_the_native_format(tmp_path, indent):
    source, output = tmp_path / "train.json", tmp_path / "clean.jsonl"
    code = "module inv(input a, output y); assign y = ~a; endmodule"
    source.write_text(json.dumps([{"instruction": text, "output": code} for text in ("One.", "Two.")], indent=indent))
    first, second = read_problems(source)
    assert subset_writer(str(source), [first, second], output, [])({first.id}) == 1
    assert [(problem.prompt, problem.digest) for problem in read_problems(output)] == [(second.prompt, second.digest)]
