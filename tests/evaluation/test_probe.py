import pytest

from rtlgym.episode import Episode, StopReason
from rtlgym.evaluation.probe import ProbeSettings, advise, describe_probe, measure, probe
from rtlgym.policies.local import open_model
from rtlgym.rewards import Reward
from rtlgym.verdict import Stage, Status, Verdict

VERDICTS = {
    "P": Verdict(Status.PASSED, Stage.TEST, "", True),
    "W": Verdict(Status.MISMATCH, Stage.TEST, "", True),
    "C": Verdict(Status.NO_CODE, Stage.EXTRACT, ""),
    "E": Verdict(Status.ERROR, Stage.EXTRACT, ""),
}


def facts(letters):
    stops = {"C": StopReason.MAX_TOKENS}
    return measure([Episode("p", (), (VERDICTS[c],), stops.get(c, StopReason.FINISHED)) for c in letters], Reward(), 2)


def test_an_error_is_no_signal():
    found = facts("PWPEWWCC")
    assert found["rewards"] == {"0.0": 2, "0.4": 3, "1.4": 2}
    assert (found["groups_with_signal"], found["cut_off"], found["errors"]) == (0.25, 0.25, 1)


def test_a_sample_that_a_reward_leaves_out_is_no_failure_of_the_grader():
    episodes = [Episode("p", (), (VERDICTS[letter],), StopReason.FINISHED) for letter in "WE"]
    assert measure(episodes, lambda verdict: None, 2)["errors"] == 1


@pytest.mark.parametrize(
    ("letters", "advice"),
    [
        ("CCCC", "--max-tokens"),
        ("CCCC", "train sft"),
        ("WWWW", "--hints"),
        ("PPPP", "harder"),
        ("PPWW", "--group-size"),
        ("PWPW", "There is a signal"),
        ("PWPE", "audit"),
    ],
)
def test_the_advice_follows_the_facts(letters, advice):
    assert advice in " ".join(advise(facts(letters)))


def test_a_real_model_is_probed(tiny_llama, inverters, grader):
    settings = ProbeSettings(problems=inverters, groups=4, group_size=8, max_tokens=1)
    found = probe(open_model(tiny_llama), settings, Reward(), grader)
    assert sum(found["rewards"].values()) == 32
    assert found["groups_with_signal"] > 0
    assert "of 4 groups have a signal" in describe_probe(found)
