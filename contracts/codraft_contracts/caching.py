"""A cache for a function of one text, where a user chooses the text and so its length."""

from collections.abc import Callable
from functools import lru_cache
from typing import TypeVar

T = TypeVar("T")

LONGEST_CHARACTERS = 200


def cache_for_short_texts(most: int) -> Callable[[Callable[[str], T]], Callable[[str], T]]:
    """As `lru_cache(most)`, but a long text is worked out afresh each time, so the cache is bounded by bytes too."""

    def decorate(function: Callable[[str], T]) -> Callable[[str], T]:
        cached = lru_cache(most)(function)
        return lambda text: cached(text) if len(text) <= LONGEST_CHARACTERS else function(text)

    return decorate
