"""Asking any policy for several replies, where one that a server does not give must not cost the others."""

from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor

from rtlgym.policies.policy import Conversation, NoReply, Policy, RemotePolicy, Reply, Sampling


def ask_each(policy: Policy, asked: Mapping[int, Conversation], sampling: Sampling) -> Sequence[Reply | NoReply]:
    """In the order of `asked`. On a server, a conversation's number fixes its seed."""
    if not isinstance(policy, RemotePolicy):
        return policy.reply(list(asked.values()), sampling)

    def ask(number: int) -> Reply | NoReply:
        try:
            return policy.reply([asked[number]], sampling.for_part(number))[0]
        except NoReply as cause:
            return cause

    with ThreadPoolExecutor(policy.concurrency) as pool:
        return list(pool.map(ask, asked))
