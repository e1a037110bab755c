"""A folder of the user's own Verilog."""

import pytest

from rtlgym.audit.usability import usable_for_training
from rtlgym.errors import InputError
from rtlgym.formats.exported import write_exported
from rtlgym.formats.problems import read_problems
from rtlgym.problem import DESIGN, CheckKind

INV = "module inv(input a, output y); assign y = ~a; endmodule\n"
PROJECT = {
    "include/sizes.vh": '`ifndef SIZES\n`define SIZES\n`include "more.vh"\n`define W 4\n`endif\n',
    "include/more.vh": "`define STEP 1\n",
    "rtl/defines.v": "`define LIMIT 9\n",
    "rtl/ops.sv": "package ops; localparam int ZERO = 0; endpackage : ops\n",
    "rtl/parts.v": """/* Copyright someone. */
        `timescale 1ns/1ps
        `include "../include/sizes.vh"
        // Adds STEP to a.
        module bump(a, y);
          localparam TOP = `W - 1, SECRET = 0;
          input [TOP:0] a; output [TOP:0] y;
          function f; input unused; f = 0; endfunction
          assign y = a + `STEP;
        endmodule // bump

        /** Counts to LIMIT,
         *  and starts again. */
        module count import ops::*; (input clk, rst, output reg [`W-1:0] q);
          wire [`W-1:0] next; wire inv = 0;
          bump b(q, next);
          always @(posedge clk) q <= rst || q == `LIMIT ? ZERO : next;
        endmodule""",
    "rtl/inv.v": f"// Inverts.\n{INV}",
    "rtl/rom.v": """`include "inv.v"
        module rom(input a, output [3:0] y); reg [3:0] m [0:1]; wire n; inv i(a, n);
        initial $readmemh("../data/table.hex", m); assign y = m[n]; endmodule""",
    "rtl/rom.md": "Looks up the table.",
    "data/table.hex": "3\nc\n",
    "sim/bump_test.sv": """`include "sizes.vh"
        module bump_test; reg [`W-1:0] a; wire [`W-1:0] y; wire low; inv other(a[0], low); bump d(a, y);
        initial for (int i = 0; i < 8; i++) begin a = i;
          #1 if (y === i + 1) $display("PASS"); else $display("FAIL"); end
        endmodule""",
    "sim/waves.v": 'module waves(); reg a = 0; wire y; inv d(a, y); initial #1 $display("PASS: it ran"); endmodule',
    ".git/old.v": INV,
}


def folder(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return {problem.id: problem for problem in read_problems(root)}


@pytest.fixture
def project(tmp_path):
    return folder(tmp_path / "my project", PROJECT)


def test_each_module_with_ports_is_a_problem_that_can_be_trained_on(project, grader):
    assert sorted(project) == ["bump", "count", "inv", "rom"]
    assert usable_for_training(list(project.values()), grader) == list(project.values())


def test_helpers_includes_and_data_are_the_context_and_the_module_itself_is_not(project):
    assert sorted(project["count"].context) == ["bump.sv", "defines.vh", "more.vh", "ops.sv", "sizes.vh"]
    assert sorted(project["rom"].context) == ["inv.sv", "table.hex"]
    for problem in project.values():
        assert f"module {problem.top}" not in "".join(problem.context.values())
        assert problem.reference[DESIGN].count("endmodule") == 1


def test_an_answer_may_use_the_helpers_or_do_without(project, grader):
    flat = "module rom(input a, output [3:0] y); assign y = a ? {} : 12; endmodule".format
    assert [grader.grade(project["rom"], flat(value)).passed for value in (3, 2)] == [True, False]


def test_the_prompt_is_the_description_and_the_interface(project):
    assert project["count"].prompt.startswith("Counts to LIMIT,\nand starts again.\n\nYou may use bump, ops")
    assert project["rom"].prompt.startswith("Looks up the table.")
    prompt = project["bump"].prompt
    assert prompt.startswith("Adds STEP to a.\n")
    assert all(part in prompt for part in ('`include "sizes.vh"', "localparam TOP", "output [TOP:0] y;"))
    assert not any(part in prompt for part in ("unused", "assign"))


def test_only_a_testbench_that_can_pass_and_fail_judges(project, grader):
    assert [name for name, problem in project.items() if problem.check is CheckKind.TESTBENCH] == ["bump"]
    assert grader.grade(project["bump"], f"```\n{project['bump'].reference[DESIGN]}```").checks_total == 8


def test_an_exported_file_keeps_all_that_grades_a_module(project, tmp_path):
    write_exported(project.values(), tmp_path / "native.jsonl")
    assert read_problems(tmp_path / "native.jsonl") == list(project.values())


def test_modules_of_one_name_get_their_paths_and_their_nearest_helpers(tmp_path):
    top = "module top(input a, output y); inv i(a, y); endmodule"
    problems = folder(tmp_path, {"a/top.v": top, "a/inv.v": INV, "b/top.v": top, "b/inv.v": INV.replace("~", "!")})
    assert problems["a/top.v:top"].context == {"inv.sv": INV}
    assert problems["b/top.v:top"].context == {"inv.sv": INV.replace("~", "!")}
    assert [problem.context for problem in read_problems(tmp_path / "a" / "top.v")] == [{"inv.sv": INV}]


def test_unreadable_files_and_missing_descriptions_are_reported(tmp_path, capsys):
    assert list(folder(tmp_path, {"inv.v": f"\ufeff{INV}".replace("\n", "\r\n"), "old.v": b"// \xe9"})) == ["inv"]
    said = capsys.readouterr().err
    assert "old.v: not UTF-8" in said
    assert "1 of 1 modules have no description" in said


def test_no_file_outside_the_folder_reaches_a_prompt(tmp_path):
    (tmp_path / "secret").write_text("hidden words")
    (root := tmp_path / "rtl").mkdir()
    for name in ("inv.md", "link.vh", "link.hex"):
        (root / name).symlink_to(tmp_path / "secret")
    text = '`include "../secret"\n`include "link.vh"\n' + INV.replace(
        "assign", 'initial $readmemh("link.hex", m); assign'
    )
    assert "hidden words" not in repr(folder(root, {"inv.v": text}))


@pytest.mark.parametrize(
    ("files", "said"),
    [({"tb.v": "module tb; endmodule"}, "no Verilog module with ports"), ({"data/a.parquet": ""}, "data/a.parquet")],
)
def test_a_folder_without_designs_says_so(tmp_path, files, said):
    with pytest.raises(InputError, match=said):
        folder(tmp_path, files)
