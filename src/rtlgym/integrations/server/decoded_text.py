"""The reply in text that a trainer has decoded from tokens, with its special tokens and perhaps its prompt."""

import re
import unicodedata
from itertools import islice

from rtlgym.policies.reasoning import with_opening

_END_TOKENS = re.compile(r"(?:<[|\uff5c][^<>\n]{1,40}[|\uff5c]>|</s>|<eos>|<pad>|<end_of_turn>|\s)+\Z")
_LONGEST_ENDING = 256
_ANCHOR = 48
"""So many characters in common are no accident."""
_BROKEN_START = 4
"""A cut inside a character leaves replacement characters."""


def reply_of(prompt: str, response: str) -> str:
    """`response` without its end tokens, which would keep its last fence from closing."""
    ending = _END_TOKENS.search(response[-_LONGEST_ENDING:])
    return with_opening(prompt, response.removesuffix(ending[0]) if ending else response)


def after_prompt(prompt: str, query: str) -> str:
    """What follows `prompt` in `query`, or all of a query that does not hold it.

    A round trip through a tokenizer can change spaces and accents, and OpenRLHF cuts a long prompt from the left.
    """
    if query.startswith(prompt):
        return query[len(prompt) :]
    query = unicodedata.normalize("NFC", query)
    wanted, text = "".join(unicodedata.normalize("NFC", prompt).split()), "".join(query.split())
    end = _end_of(wanted, text)
    last = next(islice(re.finditer(r"\S", query), end - 1, None)) if end else None
    return query[last.end() :] if last else query


def _end_of(prompt: str, query: str) -> int:
    """Where `prompt` ends in `query`, or 0. Neither has any spaces."""
    if (start := query.find(prompt)) >= 0:
        return start + len(prompt)
    opening = query[_BROKEN_START : _BROKEN_START + _ANCHOR]
    places = [found.start() for found in re.finditer(f"(?={re.escape(opening)})", prompt)] if opening else []
    for place in islice(places, _ANCHOR):
        if query.startswith(prompt[place:], _BROKEN_START):
            return _BROKEN_START + len(prompt) - place
    # The tokenizer lost something in the middle, such as a character that it has no token for.
    if prompt[:_ANCHOR] in query and (start := query.find(prompt[-_ANCHOR:])) >= 0:
        return start + _ANCHOR
    return 0
