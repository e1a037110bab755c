"""Signs, in a run's metrics, that training has gone wrong. Most compare stretches of steps, since one is noisy."""

from collections.abc import Iterator, Sequence
from statistics import fmean, median

from rtlgym.runs.log import Row

_SHORTEST_STRETCH, _STRETCHES = 4, 5


def warnings_of(metrics: Sequence[Row]) -> Iterator[str]:
    if signs := list(_signs_of_divergence(metrics)):
        # Whatever else went wrong follows from this.
        yield f"Divergence: {'; '.join(signs)}. Go back to an earlier checkpoint, and lower --learning-rate."
        return
    rewards = _means(metrics, "reward")
    if len(rewards) < 2:
        return
    passes, signal = _means(metrics, "pass_rate"), _means(metrics, "groups_with_signal")
    solved = bool(passes) and passes[-1] > 0.9
    if rewards[-1] < max(rewards) / 2 and max(rewards) - rewards[-1] > 0.1:
        yield (
            f"Collapse: the reward fell from {max(rewards):.2f} to {rewards[-1]:.2f}. "
            "Go back to an earlier checkpoint, and lower --learning-rate."
        )
    if signal and signal[-1] < 0.05 and not solved:
        if max(signal) > 0.2:
            yield (
                "Collapse: the rewards of a group no longer differ, so little is learned. "
                "Try a lower --learning-rate, --kl-coef, or --curriculum."
            )
        else:
            yield "Few groups have a signal, so little is learned. Try --curriculum, --hints or a higher --temperature."
    for name, what in (("entropy", "entropy"), ("reply_tokens", "length of a reply")):
        if (values := _means(metrics, name)) and values[-1] < values[0] / 5 and not solved:
            yield f"Collapse: the {what} fell from {values[0]:.3g} to {values[-1]:.3g}, with problems still unsolved."
    yield from _reward_without_passes(metrics)


def _signs_of_divergence(metrics: Sequence[Row]) -> Iterator[str]:
    """Far too high a rate wrecks a model within a step or two, so these compare the end with the very start."""
    for name in ("loss", "grad_norm"):
        if step := next((row["step"] for row in metrics if name in row and row[name] is None), None):
            yield f"{name} is not a number at step {step}"
            return
    # The loss of RL is near 0 whatever happens, so only that of examples tells.
    imitation = "replay_loss" if _values(metrics, "reward") else "loss"
    for name, words, factor, least in (
        (imitation, "the loss", 2, 1),
        ("grad_norm", "the gradient's norm", 20, 0),
        ("kl", "the KL", 3, 1),
        ("entropy", "the entropy", 4, 2),
    ):
        values = [value for value in _values(metrics, name) if value or name == "kl"]
        if len(values) > 2 and (last := median(values[1:][-_SHORTEST_STRETCH:])) > max(factor * values[0], least):
            yield f"{words} rose from {values[0]:.3g} to {last:.3g}"
    yield from _wrecked_at_once(metrics)


def _wrecked_at_once(metrics: Sequence[Row]) -> Iterator[str]:
    """A wrecked model earns equal rewards, which leave no gradient, loss or KL to see it by."""
    steps = [row for row in metrics if row.get("reward") is not None]
    alive = max((place for place, row in enumerate(steps, 1) if row.get("groups_with_signal")), default=0)
    if not 0 < alive <= min(_SHORTEST_STRETCH, len(steps) - 3) or steps[0].get("groups_with_signal", 0) < 0.5:
        return
    before, after = steps[0]["reward"], fmean(row["reward"] for row in steps[alive:])
    if after < before - 0.05 or not any(row.get("pass_rate") for row in steps[alive:]):
        yield (
            f"after step {steps[alive - 1]['step']} no group's rewards differed any more, so the gradient vanished, "
            f"and the reward went from {before:.2f} to {after:.2f}"
        )


def _reward_without_passes(metrics: Sequence[Row]) -> Iterator[str]:
    tested = [row for row in metrics if row.get("eval/pass@1") is not None]
    if len(tested) < 2:
        return
    # The first score was earned by the steps just before it.
    rewards = _means([row for row in metrics if tested[0]["step"] - _SHORTEST_STRETCH < row["step"]], "reward")
    first, last = tested[0]["eval/pass@1"], tested[-1]["eval/pass@1"]
    if len(rewards) > 1 and rewards[-1] - rewards[0] > 0.1 and last <= first + 0.01 and last < 0.95:
        yield (
            f"The reward rose from {rewards[0]:.2f} to {rewards[-1]:.2f}, while the held-out pass rate went from "
            f"{first:.0%} to {last:.0%}. The model may be learning the training problems, the format or a weak test: "
            "read its rollouts, and run `rtlgym audit`."
        )


def _values(metrics: Sequence[Row], name: str) -> list[float]:
    return [row[name] for row in metrics if row.get(name) is not None]


def _means(metrics: Sequence[Row], name: str) -> list[float]:
    """Over up to five equal stretches of the run."""
    values = _values(metrics, name)
    count = min(_STRETCHES, len(values) // _SHORTEST_STRETCH)
    return [fmean(values[len(values) * n // count : len(values) * (n + 1) // count]) for n in range(count)]
