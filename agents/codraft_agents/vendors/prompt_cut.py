"""Notices that a server has read only part of a prompt, from the number of tokens that it says it read.

Ollama's OpenAI-style route first drops whole earlier messages, then cuts what is left to its context, and answers 200.
A low count alone proves nothing, because some servers leave cached tokens out of it. So the count must also be the size
of a context, or come from Ollama, which counts cached tokens.
"""

import re

from codraft_agents.mcp_client import Json

# Tokenizers split text at least this finely: words, numbers, and runs of punctuation.
PIECE = re.compile(r"[^\W\d_]+|\d+|[^\w\s]{2,}")
# For the few tokens that span two pieces.
MARGIN = 0.9
# A context is a multiple of one of these, and a server may keep a few tokens of it back.
CONTEXT_STEPS = (1024, 1000)
KEPT_BACK_TOKENS = 5


class PromptMeter:
    def __init__(self) -> None:
        self._last_messages: list[Json] = []
        self._last_tokens = 0

    def was_cut(self, messages: list[Json], tokens_read: int, *, counts_cached_tokens: bool) -> bool:
        earlier = self._last_messages
        has_grown = len(messages) > len(earlier) and messages[: len(earlier)] == earlier
        was_no_more_read = has_grown and tokens_read <= self._last_tokens
        self._last_messages, self._last_tokens = list(messages), tokens_read
        if not tokens_read or not (counts_cached_tokens or _is_a_context_size(tokens_read)):
            return False
        if counts_cached_tokens and (was_no_more_read or _fills_a_context(tokens_read)):
            return True
        return tokens_read < MARGIN * sum(len(PIECE.findall(message["content"])) for message in messages)


def _is_a_context_size(tokens: int) -> bool:
    return any(-tokens % step <= KEPT_BACK_TOKENS for step in CONTEXT_STEPS)


def _fills_a_context(tokens: int) -> bool:
    """A prompt that is only a little too long is cut to exactly the context, which is a power of two by default."""
    return tokens >= 2048 and tokens.bit_count() == 1
