"""From conversations to replies, for every policy that draws tokens: the limits, and the budget for thinking."""

from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace

from rtlgym.episode import StopReason
from rtlgym.policies.context_window import ContextWindow, Tokens
from rtlgym.policies.policy import Conversation, Reply, Sampling


@dataclass(frozen=True)
class Request:
    """A prompt, and the most tokens that its reply may have."""

    prompt: Tokens
    limit: int


@dataclass(frozen=True)
class Drawn:
    """The tokens for the request at `index`, with their log-probabilities where the sampler tells them."""

    index: int
    tokens: Tokens
    cut_off: bool
    logprobs: tuple[float, ...] = ()


Draws = Generator[Drawn, None, None]
"""In the order that they end."""


def draw_replies(
    chat: ContextWindow,
    draw: Callable[[Sequence[Request], Sampling], Draws],
    conversations: Sequence[Conversation],
    sampling: Sampling,
    take: Callable[[int, Reply], None],
) -> None:
    """As `StreamingPolicy.reply_each`. Under a budget, the replies that reach it go on in a second round."""
    fitting: list[tuple[int, Request]] = []
    for index, prompt in enumerate(map(chat.prompt_tokens, conversations)):
        if chat.fits(prompt, sampling.max_tokens):
            fitting.append((index, Request(prompt, min(sampling.max_tokens, chat.context_length - len(prompt)))))
        else:
            take(index, Reply("", StopReason.CONTEXT_FULL))
    if not fitting:
        return
    budget = sampling.thinking_budget or sampling.max_tokens
    paused: list[tuple[Drawn, Tokens]] = []
    with closing(draw([Request(r.prompt, min(r.limit, budget)) for _, r in fitting], sampling)) as draws:
        for first in draws:
            index, request = fitting[first.index]
            if first.cut_off and len(first.tokens) < request.limit:
                forced = chat.closing_tokens(request.prompt, first.tokens)
                if len(first.tokens + forced) < request.limit:
                    paused.append((first, forced))
                    continue
            take(index, replace(chat.reply(request.prompt, first.tokens, first.cut_off), logprobs=first.logprobs))
    if not paused:
        return
    paused.sort(key=lambda pair: pair[0].index)
    starts = [(fitting[first.index][1], first.tokens + forced) for first, forced in paused]
    rest = [Request(request.prompt + start, request.limit - len(start)) for request, start in starts]
    with closing(draw(rest, sampling.for_part(-2))) as draws:
        for second in draws:
            (first, forced), (request, start) = paused[second.index], starts[second.index]
            reply = chat.reply(request.prompt, start + second.tokens, second.cut_off)
            logprobs = first.logprobs and (*first.logprobs, *[0.0] * len(forced), *second.logprobs)
            take(
                fitting[first.index][0], replace(reply, forced=range(len(first.tokens), len(start)), logprobs=logprobs)
            )
