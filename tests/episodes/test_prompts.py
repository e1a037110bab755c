from rtlgym.episodes.prompts import prompt_turns, reference_reply
from rtlgym.episodes.settings import EpisodeSettings
from rtlgym.problem import DESIGN, CheckKind, Problem
from rtlgym.problems.generate import generate


def text(problem):
    return "\n".join(turn.text for turn in prompt_turns(problem))


def test_the_model_sees_context_and_targets_but_neither_harness_nor_solution():
    problem = Problem(
        "p",
        "Build it.",
        targets=("rtl/a.sv",),
        context={"docs/spec.md": "Ports:\n```\ninput a\n```\n"},
        hidden={"src/test.py": "SECRET HARNESS"},
        reference={"rtl/a.sv": "SECRET SOLUTION"},
    )
    assert "The file docs/spec.md:\n````\nPorts:\n```\ninput a\n```\n````" in text(problem)
    assert "Build it." in text(problem)
    assert "rtl/a.sv" in text(problem)
    assert "SECRET" not in text(problem)
    assert "test.py" not in text(problem)


def test_a_prompt_that_involves_no_files_is_sent_word_for_word():
    assert text(Problem("p", "\nBuild it.\n")) == "\nBuild it.\n"


def test_the_reply_to_imitate_earns_a_full_pass(grader):
    for problem in generate(3, 0):
        verdict = grader.grade(problem, reference_reply(problem))
        assert verdict.passed
        assert verdict.well_formed


def test_the_grader_finds_each_file_in_the_reply_to_a_problem_with_several_targets(grader):
    files = {"rtl/a.sv": "module a; b inner(); endmodule\n", "rtl/b.sv": "module b; endmodule\n"}
    problem = Problem("p", "Build both.", targets=tuple(files), reference=files)
    assert reference_reply(problem).startswith("rtl/a.sv\n```verilog\nmodule a;")
    assert grader.grade(problem, reference_reply(problem)).compiled


def test_a_problem_with_no_reference_has_no_reply_to_imitate():
    assert reference_reply(Problem("p", "Build it.")) is None
    assert reference_reply(Problem("p", "Test it.", CheckKind.MUTATION, reference={DESIGN: "SECRET"})) is None
    assert reference_reply(Problem("p", "Build it.", reference={DESIGN: " \n"})) is None


def test_a_system_prompt_and_a_template_go_around_the_prompt():
    settings = EpisodeSettings(system_prompt="Be brief.", prompt_template="Like {{8{a[7]}}, a}:\n{prompt}\nAnswer:")
    assert [(turn.role, turn.text) for turn in prompt_turns(Problem("p", r"Keep {prompt} and \1."), settings)] == [
        ("system", "Be brief."),
        ("user", "Like {{8{a[7]}}, a}:\nKeep {prompt} and \\1.\nAnswer:"),
    ]


def test_a_file_that_the_prompt_spells_out_is_not_shown_again():
    prompt = "Build on this:\nmodule half; endmodule\n"
    assert text(Problem("p", prompt, context={"half.sv": "module half; endmodule"})) == prompt
