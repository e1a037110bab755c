import json

import pytest

from rtlgym.errors import InputError
from rtlgym.formats.problems import read_problems
from rtlgym.problem import DESIGN, TESTBENCH

HEADER = "module {} (input clk, input d, output reg q);\n"
BODY = "  always @(posedge clk) q <= ~d;\nendmodule\n"
# Laid out as the benchmark's are, with its three faults: a dump, a short watchdog, and a stimulus that races.
TEST = """`timescale 1 ps/1 ps
module stimulus_gen (input clk, output logic d);
  initial begin repeat (40) @(posedge clk) d = $random; #1 $finish; end
endmodule
module tb();
  reg clk = 0; logic d, q_ref, q_dut; int errors;
  initial forever #5 clk = ~clk;
  initial begin $dumpfile("wave.vcd"); $dumpvars(1, later); end
  wire later;
  stimulus_gen stim1 (.*);
  {model} good1 (.clk, .d, .{q}(q_ref));
  {top} top_module1 (.clk, .d, .{q}(q_dut));
  always @(clk) errors += q_ref !== q_dut;
  final $display("Mismatches: %0d", errors);
  initial begin #20 $display("TIMEOUT"); $finish; end
endmodule
"""


def write_v2(folder, q="q"):
    (folder / "Prob001_flip_prompt.txt").write_bytes("\ufeffInvert d.\r\n".encode())
    (folder / "Prob001_flip_ref.sv").write_text(HEADER.format("RefModule") + BODY)
    (folder / "Prob001_flip_test.sv").write_text(TEST.format(model="RefModule", top="TopModule", q=q))


def test_v2_is_repaired_and_keeps_the_reference_out_of_the_simulation(tmp_path, grader):
    write_v2(tmp_path, q="misnamed")
    [problem] = read_problems(tmp_path)
    assert (problem.id, problem.prompt) == ("Prob001_flip", "Invert d.\n")
    assert problem.repairs == ("no-waveform-dump", "no-watchdog", "port-names")
    assert "RefModule" not in problem.hidden[TESTBENCH]
    header = HEADER.format("TopModule")
    assert grader.grade(problem, header + BODY).checks_passed > 70
    assert grader.grade(problem, f"{header} wire e = ~d; always @(posedge clk) q = e; endmodule").passed
    assert grader.grade(problem, header + BODY.replace("~", "")).status == "mismatch"


def test_a_missing_file_is_named(tmp_path):
    write_v2(tmp_path)
    (tmp_path / "Prob001_flip_ref.sv").unlink()
    with pytest.raises(InputError, match=r"Prob001_flip_ref\.sv: No such file"):
        read_problems(tmp_path)


def test_v1_joins_its_two_files_and_takes_a_body(tmp_path, grader):
    test = HEADER.format("reference_module") + BODY + TEST.format(model="reference_module", top="top_module", q="q")
    row = {"task_id": "flip", "prompt": HEADER.format("top_module"), "canonical_solution": BODY, "test": test}
    path = tmp_path / "VerilogEval_Human.jsonl"
    path.write_text(json.dumps(row))
    with pytest.raises(InputError, match="VerilogDescription_Human"):
        read_problems(path)
    description = {"task_id": "flip", "detail_description": "Invert d."}
    (tmp_path / "VerilogDescription_Human.jsonl").write_text(json.dumps(description))
    [problem] = read_problems(path)
    assert problem.prompt == f"Invert d.\n\n{row['prompt']}"
    assert "reference_module" not in problem.hidden[TESTBENCH]
    assert grader.grade(problem, BODY).passed


@pytest.mark.parametrize(
    ("path", "count"),
    [
        ("verilog-eval/dataset_spec-to-rtl", 156),
        ("verilog-eval/dataset_code-complete-iccad2023", 156),
        ("verilog-eval-v1/VerilogEval_Human.jsonl", 156),
        ("verilog-eval-v1/VerilogEval_Machine.jsonl", 143),
    ],
)
@pytest.mark.slow
def test_the_references_pass(data, grader, path, count):
    problems = read_problems(data / path)
    assert len(problems) == count
    # The slowest are left to benchmarks/own_rules.py.
    quick = [p for p in problems if not p.id.endswith(("conwaylife", "lfsr32", "count_clock", "fancytimer"))]
    verdicts = grader.grade_many((problem, problem.reference[DESIGN]) for problem in quick)
    assert [problem.id for problem, verdict in zip(quick, verdicts, strict=True) if not verdict.passed] == []


@pytest.mark.parametrize(
    ("answers", "differing"),
    # These two are right designs after a stray line that the prompt itself shows. We read that line as prose.
    [("gemini", ["Prob123_bugs_addsubz"] * 2), ("tricky", [])],
)
@pytest.mark.slow
def test_real_and_tricky_answers_get_their_expected_verdicts(data, cli, answers, differing):
    path = data / f"answers/verilog-eval-{answers}.jsonl"
    result = cli("grade", data / "verilog-eval/dataset_spec-to-rtl", path, "--json", "--no-cache")
    pairs = zip(
        map(json.loads, path.read_text().splitlines()), map(json.loads, result.stdout.splitlines()), strict=True
    )
    assert [answer["id"] for answer, verdict in pairs if answer["expect"] != verdict["passed"]] == differing


@pytest.mark.parametrize(
    ("path", "faulty"),
    [
        ("verilog-eval/dataset_spec-to-rtl", ["Prob031", "Prob062", "Prob093", "Prob149"]),
        ("verilog-eval-v1/VerilogEval_Machine.jsonl", []),
    ],
)
def test_a_prompt_fault_is_noted_only_in_the_versions_that_have_it(data, path, faulty):
    assert [problem.id[:7] for problem in read_problems(data / path) if problem.prompt_fault] == faulty
