"""Whether some words look like a field's value, or are a remark about it: "my name is wrong"."""

import re

from codraft_agents.reader.fields.targets import Kind, Target
from codraft_agents.reader.text.names import MOST_NAME_WORDS
from codraft_agents.reader.text.words import FUNCTION_WORDS

_VERDICT = re.compile(
    r"(?:(?:not|all|still|also|already|now|just|quite|\w+ly)\s+)*"
    r"(?:wrong|incorrect|unknown|missing|right|correct|fine|ok|okay|good|empty|blank|mis-?spel(?:t|led)|outdated"
    r"|out of date|unchanged|the same|private|secret|optional|required|there|filled(?: in)?|a typo|a mistake"
    r"|known)(?:\s+(?:now|again|too|though|already))?\W*",
    re.I,
)
_LIKE_A_REMARK = re.compile(r"(?:not|no longer|in|on|at|with|from|somewhere|my|his|her|our|their|mine)\b")
_HOLDS = {
    Kind.EMAIL: re.compile(r"\S@\S"),
    Kind.URL: re.compile(r"\w[./]\w"),
    Kind.PHONE: re.compile(r"\d"),
    Kind.IDENTIFIER: re.compile(r"\d|^[A-Z-]+$"),
}


def is_a_verdict(words: str) -> bool:
    """Such as "wrong", "still missing" or "not right"."""
    return bool(_VERDICT.fullmatch(words))


def opens_like_a_remark(words: str) -> bool:
    """Such as "in the glovebox" or "my wife's". For a free text field that may be the value, or a remark."""
    return bool(_LIKE_A_REMARK.match(words))


def has_the_shape(target: Target, words: str) -> bool:
    """For a field of text. Any other type refuses by itself the words that it cannot read."""
    each = words.split()
    is_a_sentence = any(word in FUNCTION_WORDS for word in each[1:]) or len(each) > MOST_NAME_WORDS
    if Kind.PERSON in (target.kind, target.part_of):
        return not (is_a_sentence or opens_like_a_remark(words) or any(map(str.isdigit, words)))
    if target.kind is Kind.IDENTIFIER and is_a_sentence:
        return False
    return target.kind not in _HOLDS or bool(_HOLDS[target.kind].search(words))
