"""Building as the team builds: lists, macros, settings, and what is no design."""

import pytest

from rtlgym.errors import InputError
from rtlgym.formats.repository.first_settings import write_first_settings
from rtlgym.problem import DESIGN

SOURCES = {
    "top.v": '// Passes a on.\n`include "w.vh"\nmodule top(input a, output y);\n'
    "`ifdef FAST\n cell_ c(a, y);\n`else\n slow c(a, y);\n`endif\nendmodule",
    "slow.v": "module slow(input a, output y); assign y = a; endmodule",
    "asic/cell.v": "module cell_(input a, output y); assign y = a; /* asic */ endmodule",
    "fpga/cell.v": "module cell_(input a, output y); assign y = a; /* fpga */ endmodule",
    "a/w.vh": "`define W 1",
    "z/w.vh": "`define W 2",
}
LISTS = {
    "nested": {
        "sim/all.f": "// ours\n-sverilog +v2k -top top\n+define+FAST+UNUSED=3\n-f $PROJECT/sim/more.f # rest\ntop.v",
        "sim/more.f": '+incdir+../z /* was a */\n"..\\fpga\\cell.v" -f all.f',
    },
    "library": {"all.f": "\ufeff-DFAST -I z\r\n-y fpga +libext+.v\r\n*.v\r\n"},
    "fusesoc": {
        "top.core": """CAPI=2:
name: ::top:1
filesets:
  rtl: {files: [top.v, fpga/cell.v, z/w.vh: {is_include_file: true}], file_type: verilogSource}
  other: {files: [asic/cell.v], file_type: verilogSource}
targets: {default: {filesets: [rtl], parameters: [FAST=true]}}
parameters: {FAST: {datatype: bool, paramtype: vlogdefine}}"""
    },
    "bender": {
        "Bender.yml": """package: {name: top}
export_include_dirs: [z]
sources:
  - {target: "any(asic, not(rtl))", files: [asic/cell.v]}
  - {target: "all(rtl, not(test))", defines: {FAST: ~}, files: [fpga/cell.v, top.v]}"""
    },
    "settings": {"rtlgym.toml": 'defines = ["FAST"]\ninclude_dirs = ["z"]\n[modules.cell_]\nfile = "fpga/cell.v"'},
}


@pytest.mark.parametrize("kind", LISTS)
def test_a_list_chooses_macros_includes_and_helpers(read, kind, capsys):
    files = LISTS[kind]
    problems = read(SOURCES | files)
    assert sorted(problems) == ["cell_", "slow", "top"]
    given = "".join(problems["top"].context.values())
    assert ("fpga" in given, "W 2" in given, "slow" in given) == (True, True, False)
    assert [define[:4] for define in problems["top"].defines] == ["FAST"]
    said = capsys.readouterr().err
    assert "ambiguous" not in said
    assert kind == "settings" or f"Building as in {next(iter(files))}." in said


def test_a_list_that_is_given_limits_the_problems_and_may_include_itself(read):
    assert sorted(read(SOURCES | LISTS["nested"] | {"sim/all.f": "../top.v -f more.f"}, "sim/all.f")) == [
        "cell_",
        "top",
    ]


def test_a_list_apart_from_its_sources_finds_what_lies_beside_them(read):
    files = {"sim/all.f": "rtl/top.v", "rtl/top.v": SOURCES["top.v"], "rtl/w.vh": "`define W 1", "rtl/top.md": "Says."}
    top = read(files, "sim/all.f")["top"]
    assert (list(top.context), top.prompt[:5]) == (["w.vh"], "Says.")


def test_bender_s_checkouts_give_helpers_and_no_problems(read):
    checkout = ".bender/git/checkouts/cells-1f"
    files = {"Bender.yml": "sources: [top.v]", "top.v": SOURCES["top.v"], f"{checkout}/Bender.yml": "sources: [slow.v]"}
    problems = read(files | {f"{checkout}/slow.v": SOURCES["slow.v"]})
    assert {name: list(problem.context) for name, problem in problems.items()} == {"top": ["slow.sv"]}


def test_a_broken_list_stops_the_read_only_if_it_was_given(read, capsys):
    files = SOURCES | {"all.f": "top.v gone.v", "old.core": "CAPI=1"}
    assert "top" in read(files)
    assert "gone.v" in capsys.readouterr().err
    with pytest.raises(InputError, match=r"gone\.v, which is missing"):
        read(files, "all.f")


def test_a_guess_between_two_modules_of_one_name_is_said(read, capsys):
    read(SOURCES | {"rtlgym.toml": 'defines = ["FAST"]'})
    assert "cell_ (asic/cell.v)" in capsys.readouterr().err


def test_a_file_of_macros_counts_for_ifdef_only_where_the_build_compiles_it(read):
    files = SOURCES | {"options.v": "`define FAST"}
    assert "slow.sv" in read(files)["top"].context
    assert "cell_.sv" in read(files | {"all.f": "options.v top.v asic/cell.v"})["top"].context


def test_formal_benches_and_what_only_they_use_are_left_out(read):
    problems = read(
        {
            "inv.v": "module inv(input a, output y); assign y = !a;\n`ifdef FORMAL\n props p(a, y);\n`endif\nendmodule",
            "props.sv": "module props(input a, y); always_comb assert (a != y); endmodule",
            "formal/bench.sv": "module bench(input a, output y); inv i(a, y); endmodule",
        }
    )
    assert {name: problem.context for name, problem in problems.items()} == {"inv": {}}


def test_keywords_are_escaped_only_in_a_file_that_is_verilog_2001(read):
    old, new = "module old(input bit, output do); assign do = bit; endmodule", "module mod(input logic a); endmodule"
    problems = read({"old.v": old, "new.v": new})
    assert "assign \\do  = \\bit ;" in problems["old"].reference[DESIGN]
    assert problems["mod"].reference[DESIGN] == f"{new}\n"


def test_an_id_makes_only_its_own_problem(read):
    assert list(read(SOURCES, ids=["sl*"])) == ["slow"]
    assert len(read(SOURCES, ids=["nothing"])) == 4


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("defines = [", "not valid TOML"),
        ("[modules.top]\nparameter = []", r"`modules\.top\.parameter`: there is no such setting"),
        ('build = "gone.f"', "gone.f, which is missing"),
        ('[modules.top]\nclocks = ["clk"]', "top has no port clk"),
        ('[modules.top]\ncompare = "transactions"', "no output channel"),
    ],
)
def test_a_wrong_setting_is_named(read, text, said):
    with pytest.raises(InputError, match=f"rtlgym.toml.*{said}"):
        read(SOURCES | {"rtlgym.toml": text})


def test_the_first_settings_change_nothing_and_their_suggestions_can_be_switched_on(read, write, case):
    files = SOURCES | {"hop.v": case("idle_data")["rtl/hop.v"]}
    before = read(files)
    path = write_first_settings(write(files))
    assert read(files) == before
    with pytest.raises(InputError, match="exists already"):
        write_first_settings(path.parent)
    start, _, tables = path.read_text().partition("\n[modules.")
    path.write_text(start + "\n[modules." + tables.replace('# file = "asic/cell.v"\n', "").replace("# ", ""))
    after = read(files)
    assert after["hop"] == before["hop"]
    assert after["cell_"].specified
    assert "fpga" in after["cell_"].reference[DESIGN]
