"""The user's own rows: the public layouts, in JSON Lines, CSV, Parquet and from the hub."""

import csv
import json
import pickle
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rtlgym.audit.usability import usable_for_training
from rtlgym.errors import InputError, SetupError
from rtlgym.formats import training_sets
from rtlgym.formats.native import write_problems
from rtlgym.formats.problems import read_problems
from rtlgym.problem import DESIGN, CheckKind

CODE = "module flip(input [1:0] a, output [1:0] y);\n  assign y = ~a;\nendmodule\n"
WRONG = CODE.replace("~a", "{1'b1, ~a[0]}")
ASK = "Invert the bits."
REPLY = f"<think>A draft:\n```verilog\n{WRONG}```\nNo.</think>\n<answer>\n```verilog\n{CODE}```\n</answer>"
TB = """module flip_tb; reg [1:0] a; wire [1:0] y; integer fd, i; flip dut(a, y);
  initial begin #10000; if (i < 8) $display("timed out"); $finish; end
  initial begin fd = $fopen("test_vectors.txt", "w"); $fdisplay(fd, "a y"); $fdisplay(fd, "%b %d", a, y);
    for (i = 0; i < 4; i = i + 1) begin a = i; #10 $fdisplay(fd, "%b %b", a, y); end
    a = $random; #10 $fdisplay(fd, "%b %b", a, y); $fclose(fd); $display("All passed"); $finish; end
endmodule"""
VECTORS = "a y\nxx x\n00 11\n01 10\n10 01\n11 00\n00 11\n"
VERIREASON = {"instruction": ASK, "output": REPLY, "tb": TB, "tb_result": VECTORS}
CHAT = [{"role": "system", "content": "Be good."}, {"role": "user", "content": ASK}]
ROWS = {
    "verireason": VERIREASON,
    "verireason without vectors": VERIREASON | {"tb_result": None},
    "rtlcoder": {"Instruction": ASK, "Input": "", "Response": [WRONG, CODE]},
    "codev": {"system": "Be good.", "prompt": ASK, "response": REPLY},
    "codev on the hub": {"problem_id": 7, "question": CHAT, "ground_truth": [{"content": CODE}]},
    "pyranet": {"code": CODE, "description": json.dumps({"description": ASK, "rank": "20"})},
    "plain descriptions": {"code": CODE, "description": ASK},
}


@pytest.fixture
def read(tmp_path):
    def run(*rows):
        (tmp_path / "rows.jsonl").write_text("\n".join(map(json.dumps, rows)))
        return read_problems(tmp_path / "rows.jsonl")

    return run


@pytest.mark.parametrize("layout", ROWS)
def test_each_layout_gives_a_problem_that_can_be_trained_on(read, grader, layout):
    (problem,) = read(ROWS[layout])
    assert problem.prompt == f"{ASK}\n\nUse this interface:\n```verilog\n{CODE.splitlines()[0]}\n```"
    assert problem.reference == {DESIGN: CODE}
    assert problem.reply == (REPLY if REPLY in ROWS[layout].values() else None)
    assert usable_for_training([problem], grader) == [problem]
    assert [grader.grade(problem, reply).status for reply in (REPLY, WRONG)] == ["passed", "mismatch"]


def test_a_prompt_that_quotes_the_header_is_left_alone(read):
    (problem,) = read({"Instruction": ASK, "Input": CODE.splitlines()[0], "Response": [CODE]})
    assert (problem.prompt, problem.repairs) == (f"{ASK}\n\n{CODE.splitlines()[0]}", ())


def test_a_testbench_and_drafts_in_a_reply_are_no_part_of_the_reference(read):
    reply = "".join(f"Here:\n```verilog\n{text}```\n" for text in (WRONG, CODE, TB))
    assert read({"prompt": ASK, "response": reply})[0].reference == {DESIGN: CODE}


def test_each_line_of_the_vectors_is_a_check_and_x_is_free(read, grader):
    (problem,) = read(VERIREASON)
    verdict = grader.grade(problem, WRONG)
    assert (problem.check, verdict.checks_passed, verdict.checks_total) == (CheckKind.TESTBENCH, 5, 7)
    assert "line 5 of test_vectors.txt is `10 11`, expected `10 01`" in verdict.feedback
    assert grader.grade(problem, CODE.replace("~a", "a === 2'bxx ? 2'd0 : ~a")).passed
    assert grader.grade(problem, CODE.replace("~a", "'x")).checks_passed == 2


def test_the_native_format_keeps_all_that_grades_a_row(read, tmp_path):
    (problem,) = read(VERIREASON)
    write_problems([problem], tmp_path / "native.jsonl")
    (again,) = read_problems(tmp_path / "native.jsonl")
    assert (again.digest, again.prompt, again.reply) == (problem.digest, problem.prompt, REPLY)


BAD_CODE = [
    None,
    "TODO",
    TB,
    CODE + CODE.replace("flip", "flop"),
    CODE.replace("~a", "~b"),
    CODE.replace("output", "inout"),
]


def test_bad_rows_are_counted_by_reason_and_left_out(read, grader, capsys):
    rows = [{"id": "same", "description": ASK, "code": code} for code in (CODE, *BAD_CODE)]
    problems = read(*rows, {"description": None, "code": CODE}, {})
    assert usable_for_training(problems, grader) == problems[:1]
    said = capsys.readouterr().err
    for count in ("4 unsupported (its reference holds no module", "1 unsupported (its reference has several top"):
        assert count in said
    for count in ("1 reference-invalid", "1 needs-testbench", "1 no-prompt", "--allow-untested"):
        assert count in said
    kept = usable_for_training(problems, grader, allow_untested=True)
    assert [grader.grade(problem, CODE).status for problem in kept] == ["passed"] + ["untested"] * len(BAD_CODE)
    assert grader.grade(kept[1], CODE.replace("~a", "~b")).status == "compile_error"


CELLS = st.recursive(
    st.none() | st.integers() | st.text() | st.sampled_from([CODE, REPLY, TB, '{"description": 1}', "module a("]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["content", "description"]), inner),
    max_leaves=3,
)


@given(st.sampled_from(training_sets.LAYOUTS), st.lists(CELLS, min_size=5, max_size=5))
def test_no_row_stops_the_read(layout, cells):
    problem = training_sets.problem_from(dict(zip((*layout, "id", "tb", "tb_result"), cells, strict=True)), layout, 1)
    assert problem.id
    assert problem.unsupported or "module" in problem.reference[DESIGN]


def test_a_native_row_with_no_design_does_not_stop_the_read(read):
    problems = read({"id": 1, "prompt": ASK, "reference": "TODO"}, {"id": 2, "prompt": ASK, "reference": CODE + TB})
    assert [(bool(problem.unsupported), problem.top) for problem in problems] == [(True, None), (False, "flip")]


def test_unknown_columns_are_named(read):
    with pytest.raises(InputError, match=r"line 1: the columns \['text'\] fit no layout.*instruction and output"):
        read({"text": CODE})


def test_a_bad_first_row_does_not_hide_the_layout(read):
    assert [problem.top for problem in read({"id": "a", "instruction": ASK}, VERIREASON)] == [None, "flip"]


def test_a_json_file_may_be_a_list_or_lines(read, tmp_path):
    for text in (json.dumps([VERIREASON], indent=1), json.dumps(VERIREASON)):
        (tmp_path / "rows.json").write_text(text)
        assert read_problems(tmp_path / "rows.json") == read(VERIREASON)


def test_csv_gives_what_json_lines_does(read, tmp_path):
    with (tmp_path / "rows.csv").open("w", newline="", encoding="utf-8-sig") as file:
        csv.writer(file).writerows([VERIREASON.keys(), [], VERIREASON.values()])
    assert read_problems(tmp_path / "rows.csv") == read(VERIREASON)


@pytest.fixture
def parquet(tmp_path):
    arrow, writer = pytest.importorskip("pyarrow"), pytest.importorskip("pyarrow.parquet")

    def write(*rows):
        writer.write_table(arrow.Table.from_pylist(list(rows)), tmp_path / "rows")
        return tmp_path / "rows"

    return write


def test_parquet_gives_what_json_lines_does(read, parquet):
    rows = [{"id": name, "prompt": ASK, "reference": CODE, "context": {name: "text"}} for name in ("a.md", "b.md")]
    assert read_problems(parquet(*rows)) == read(*rows)
    assert read_problems(parquet(ROWS["rtlcoder"])) == read(ROWS["rtlcoder"])
    with pytest.raises(InputError, match=r"row 2: the id 'a\.md' is already on row 1"):
        read_problems(parquet(rows[0], rows[0]))


def test_a_cut_off_parquet_file_is_named(parquet):
    path = parquet(VERIREASON)
    path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(InputError, match="not a whole Parquet file"):
        read_problems(path)


def test_a_pickle_is_never_loaded(parquet, tmp_path):
    class Marks:
        def __reduce__(self):
            return Path.touch, (tmp_path / "loaded",)

    (problem,) = read_problems(parquet({"prompt": CHAT, "reward_model": {"ground_truth": pickle.dumps(Marks())}}))
    assert (problem.prompt, "pickle" in problem.unsupported) == (ASK, True)
    assert not (tmp_path / "loaded").exists()


def test_a_missing_library_is_named_with_its_cure(monkeypatch, tmp_path):
    (tmp_path / "rows.parquet").write_bytes(b"PAR1")
    for library, source in (("pyarrow", tmp_path / "rows.parquet"), ("datasets", "hf:owner/name")):
        monkeypatch.setitem(sys.modules, library, None)
        with pytest.raises(SetupError, match=f"needs {library}.*`train` extra"):
            read_problems(source)


def test_a_hub_name_chooses_a_split_a_slice_or_a_file(monkeypatch, tmp_path):
    """`datasets` takes a local folder of that name before it asks the hub."""
    datasets = pytest.importorskip("datasets")
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    monkeypatch.setattr(datasets.config, "HF_HUB_OFFLINE", True)
    monkeypatch.setattr(datasets.config, "HF_DATASETS_CACHE", tmp_path / "cache")
    monkeypatch.chdir(tmp_path)
    (home := tmp_path / "owner" / "name").mkdir(parents=True)
    for split, ids in (("train", "abc"), ("test", "d")):
        (home / f"{split}.jsonl").write_text("\n".join(json.dumps(VERIREASON | {"id": name}) for name in ids))
    for ending, ids in (("", "abc"), (":test", "d"), (":train[:2]", "ab"), ("/test.jsonl", "d")):
        assert [problem.id for problem in read_problems(f"hf:owner/name{ending}")] == list(ids)
    for spec, said in (("hf:owner/name:dev", 'Unknown split "dev"'), ("hf:owner/", "hf:OWNER/NAME")):
        with pytest.raises(InputError, match=said):
            read_problems(spec)


def rows_file(tmp_path, *rows):
    (path := tmp_path / "rows.jsonl").write_text("".join(f"{json.dumps(row)}\n" for row in rows))
    return path


@pytest.mark.parametrize(
    "columns",
    [
        {"r1_response": [{"content": f"<think>Add one.</think>```verilog\n{CODE.strip()}\n```"}]},
        {"reasoning_trace": "Add one.", "generated_verilog": CODE, "verified": True},
        {"reasoning_trace": "<think>\nAdd one.\n</think>", "verified": "True"},
    ],
)
def test_reasoning_in_a_column_of_its_own_is_kept_in_the_reply(tmp_path, columns):
    (problem,) = read_problems(rows_file(tmp_path, {"question": "Add.", "ground_truth": CODE, **columns}))
    assert problem.reply == f"<think>\nAdd one.\n</think>\n\n```verilog\n{CODE.strip()}\n```"


def test_rows_that_are_not_verified_are_left_out(tmp_path, capsys):
    rows = [{"question": "Add.", "ground_truth": CODE, "reasoning_trace": "So.", "verified": v} for v in (False, True)]
    assert [problem.id for problem in read_problems(rows_file(tmp_path, *rows))] == ["row-2"]
    assert "Left out 1 rows" in capsys.readouterr().err


def test_ignored_columns_are_named_with_a_cure(tmp_path, capsys):
    read_problems(rows_file(tmp_path, {"id": "a", "prompt": "Add.", "Reference": CODE, "system": "Be brief."}))
    assert "`Reference` (did you mean `reference`?), `system` (--system-prompt" in capsys.readouterr().err
