import asyncio

import pytest

from rtlgym.episode import StopReason
from rtlgym.episodes.agent import Workspace
from rtlgym.episodes.dialogue import Dialogue, Task
from rtlgym.episodes.settings import EpisodeSettings
from rtlgym.formats.native import problem_from
from rtlgym.policies.policy import Reply
from rtlgym.problem import TESTBENCH, CheckKind, Problem

GATE = "module gate(input a, b, output y); assign y = a {} b; endmodule".format
PROBLEM = problem_from({"id": "gate", "prompt": "gate: y is a and b", "reference": GATE("&")})
VISIBLE = "module tb; wire y; gate g(1'b1, 1'b0, y); initial #1 $display(\"y is %b\", y); endmodule"
HIDDEN = "module t; wire y; gate g(1'b1, 1'b0, y); initial #1 if (y === 0) $display(\"PASS canary\"); endmodule"
FILES = Problem(
    "files",
    "Build what docs/spec.md says.",
    CheckKind.TESTBENCH,
    targets=("rtl/gate.sv",),
    context={"docs/spec.md": "y is a and b", "verif/tb.sv": VISIBLE},
    hidden={TESTBENCH: HIDDEN},
)


def converse(grader, replies, episode_settings, task=None):
    dialogue = Dialogue(task or Task(FILES if episode_settings.agent else PROBLEM), episode_settings)
    for reply in replies:
        assert not dialogue.done
        dialogue.react(reply if isinstance(reply, Reply) else Reply(reply, StopReason.FINISHED), grader)
    return dialogue


def test_a_repair_episode_shows_each_failure_and_ends_at_the_pass(grader):
    episode = converse(grader, [GATE("& c &"), GATE("|"), GATE("&")], EpisodeSettings(5)).episode()
    assert [verdict.status for verdict in episode.verdicts] == ["compile_error", "mismatch", "passed"]
    assert [turn.trained for turn in episode.turns] == [False, True] * 3
    assert "identifier 'c'" in episode.turns[2].text
    assert all(word in episode.turns[4].text for word in ("a=", "b=", "y is 1, expected 0"))
    assert episode.to_dict()["completion"] == GATE("&")


def test_it_ends_at_the_last_turn_or_when_the_context_is_full(grader):
    assert converse(grader, [GATE("|")] * 2, EpisodeSettings(2)).episode().stop_reason == "max_turns"
    full = converse(grader, [GATE("|"), Reply("", StopReason.CONTEXT_FULL)], EpisodeSettings(5)).episode()
    assert (full.stop_reason, full.verdict.status, full.turns[-1].role) == ("context_full", "mismatch", "assistant")


def test_a_hint_is_graded_with_the_reply_and_dropped_if_it_does_not_fit(grader):
    hint, rest = GATE("&")[:30], GATE("&")[30:]
    row = converse(grader, [rest], EpisodeSettings(), Task(PROBLEM, hint)).episode().to_dict()
    assert (row["passed"], row["hinted"], row["completion"]) == (True, True, GATE("&"))
    full = Reply("", StopReason.CONTEXT_FULL)
    assert not converse(grader, [full, GATE("&")], EpisodeSettings(), Task(PROBLEM, hint)).episode().hinted


def test_reacting_works_from_an_event_loop(grader):
    dialogues = [Dialogue(Task(PROBLEM), EpisodeSettings()) for _ in range(2 * grader.jobs)]

    async def together():
        await asyncio.gather(*(d.react_async(Reply(GATE("&"), StopReason.FINISHED), grader) for d in dialogues))

    asyncio.run(together())
    assert all(dialogue.episode().verdict.passed for dialogue in dialogues)


AGENT = EpisodeSettings(9, agent=True)


def write(text, path="rtl/gate.sv"):
    return f'<write path="{path}">\n```verilog\n{text}\n```\n</write>'


def test_an_agent_reads_writes_runs_and_submits(grader):
    replies = [
        "<list/><read>./docs/spec.md</read>",
        write(GATE("|")) + "<run/>",
        write(GATE("&")) + "<run/>",
        "<submit/>",
    ]
    episode = converse(grader, replies, AGENT).episode()
    opening, listed, first, second = (turn.text for turn in episode.turns if turn.role == "user")
    assert "y is a and b" not in opening
    assert listed == "docs/spec.md\nverif/tb.sv\n\ndocs/spec.md:\ny is a and b"
    assert ("y is 1" in first, "y is 0" in second) == (True, True)
    assert (episode.verdict.passed, episode.verdict.well_formed, episode.stop_reason) == (True, True, "finished")
    assert grader.grade(FILES, episode.to_dict()["completion"]).passed


def test_an_agent_never_sees_the_hidden_test_or_the_machine(grader, tmp_path):
    (tmp_path / "secret").write_text("canary")
    reads = "".join(f'$display("%0d", $fopen("{name}", "r"));' for name in (TESTBENCH, tmp_path / "secret"))
    actions = f"<read>{TESTBENCH}</read><read>{tmp_path}/secret</read>{write('x', '../x')}{write('x', 'docs')}"
    actions += write(f"module spy; initial begin {reads} end endmodule", "verif/spy.sv") + "<run>verif/spy.sv</run>"
    results = converse(grader, [write(GATE("&")) + actions], AGENT).conversation[-1].text
    assert "canary" not in results
    assert (results.count("There is no file"), results.count("Cannot write")) == (2, 2)
    assert results.endswith("Ran verif/spy.sv.\n0\n0")


@pytest.mark.parametrize(
    ("replies", "status"),
    [
        (["<submit/>"], "no_code"),
        ([f"```verilog\n{GATE('&')}\n```"], "passed"),
        ([write(GATE("&")), "Hmm."], "passed"),
        ([write(GATE("&"), "verif/tb.sv"), "<submit/>"], "no_code"),
    ],
)
def test_an_agent_is_judged_on_its_target_files_however_it_stops(grader, replies, status):
    assert converse(grader, replies, EpisodeSettings(2, agent=True)).episode().verdict.status == status


def test_code_in_an_agents_closing_remark_does_not_replace_its_files(grader):
    workspace = Workspace(Problem("p", "Write it.", targets=("a.sv",)))
    written, _ = workspace.act('<write path="a.sv">module a; endmodule</write>', grader)
    assert workspace.act("Test it so:\n```\nmodule tb; a d(); endmodule\n```", grader) == (written, None)


def test_an_agents_testbench_that_prints_like_a_failed_launch_stops_nothing(grader):
    testbench = 'module tb; initial begin $display("bwrap: no"); $fatal; end endmodule'
    _, results = Workspace(FILES).act(write(testbench, "verif/tb.sv") + "<run/>", grader)
    assert "bwrap: no" in results[-1]


@pytest.mark.parametrize("end", ["<submit/>", Reply("", StopReason.CONTEXT_FULL), "<list/>"])
def test_the_hidden_test_runs_once_when_an_agents_episode_ends(grader, monkeypatch, end):
    graded, grade = [], grader.grade
    monkeypatch.setattr(grader, "grade", lambda *answer: graded.append(answer) or grade(*answer))
    replies = ["<list/>", write(GATE("|")), write(GATE("&")), end]
    assert converse(grader, replies, EpisodeSettings(4, agent=True)).episode().verdict.passed
    assert len(graded) == 1


@pytest.mark.parametrize(("hint", "given"), [("<think>Hm", []), ("<think>Hm</think>module", ["module"])])
def test_with_thinking_off_a_hint_holds_no_reasoning(hint, given):
    dialogue = Dialogue(Task(PROBLEM, hint), EpisodeSettings(thinking=False))
    assert [turn.text for turn in dialogue.conversation[1:]] == given
