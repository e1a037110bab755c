from random import Random

import pytest

from rtlgym.report.warnings import warnings_of


def run(**changes):
    """100 noisy steps of a healthy run. A metric is a function of how far the run is, from 0 to 1."""
    random = Random(0)
    curves = {
        "reward": lambda t: 0.4 + 0.5 * t,
        "pass_rate": lambda t: 0.1 + 0.5 * t,
        "groups_with_signal": lambda t: 0.6,
        "entropy": lambda t: 1 - t / 2,
        "reply_tokens": lambda t: 200,
        "held_out": lambda t: 0.1 + 0.4 * t,
    } | changes
    rows = [
        {name: curve(step / 100) * random.uniform(0.8, 1.2) for name, curve in curves.items()} for step in range(100)
    ]
    return [
        row | {"step": step} | ({} if step % 20 else {"eval/pass@1": curves["held_out"](step / 100)})
        for step, row in enumerate(rows, 1)
    ]


@pytest.mark.parametrize(
    "changes",
    [{}, {"pass_rate": lambda t: 1, "groups_with_signal": lambda t: 0.5 * (t < 0.5), "held_out": lambda t: 1}],
)
def test_a_healthy_or_finished_run_gets_no_warning(changes):
    assert list(warnings_of(run(**changes))) == []


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"reward": lambda t: 0.9 if t < 0.7 else 0.1}, "Collapse: the reward fell"),
        ({"groups_with_signal": lambda t: 0.5 * (t < 0.5)}, "no longer differ"),
        ({"entropy": lambda t: 1 - t**0.3}, "the entropy fell"),
        ({"reply_tokens": lambda t: 200 if t < 0.5 else 5}, "length of a reply fell"),
        ({"held_out": lambda t: 0.2}, "held-out pass rate went from 20% to 20%"),
    ],
)
def test_each_sign_gets_its_warning(changes, words):
    (warning,) = warnings_of(run(**changes))
    assert words in warning


@pytest.mark.parametrize(
    ("curves", "words"),
    [
        ({"loss": [0.7, 9, 12, 8]}, "the loss rose from 0.7 to 9"),
        ({"loss": [0.7, None, None]}, "loss is not a number at step 2"),
        ({"reward": [0.5] * 4, "grad_norm": [0.4, 90, 300, 70]}, "the gradient's norm rose"),
        ({"reward": [0.5] * 4, "kl": [0, 4, 9, 7]}, "the KL rose from 0 to 7"),
        ({"reward": [0.6] + [0] * 23, "groups_with_signal": [0.75] + [0] * 23}, "after step 1 no group's rewards"),
    ],
)
def test_a_rate_far_too_high_gets_one_warning_that_says_to_lower_it(curves, words):
    steps = enumerate(zip(*curves.values(), strict=True), 1)
    (warning,) = warnings_of([{"step": step, **dict(zip(curves, values, strict=True))} for step, values in steps])
    assert words in warning and "lower --learning-rate" in warning
