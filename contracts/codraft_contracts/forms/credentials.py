"""Which keys look like credentials. The page applies the same rule from the same file, `credentials.json`."""

import json
import re
from collections.abc import Iterator
from importlib.resources import files
from itertools import pairwise
from typing import Any

from codraft_contracts.unicode_forms import normalized
from codraft_contracts.work import spend

_RULE = json.loads(files(__package__).joinpath("credentials.json").read_bytes())
_WORD = re.compile(_RULE["wordPattern"])
_PAIRS = frozenset(_RULE["pairs"])
_WORDS = frozenset(_RULE["words"]) | {pair.replace(" ", "") for pair in _PAIRS}
_HARMLESS_PAIRS = frozenset(_RULE["harmlessPairs"])
_OTHER_LANGUAGES = re.compile("|".join(map(re.escape, _RULE["otherLanguages"])))


def words(key: str) -> list[str]:
    spend(2 + len(key) // 4)
    return [word.lower() for word in _WORD.findall(key)]


def spaced(key: str) -> str:
    """`nuevaContraseña` is " nueva contrasena ", in any alphabet."""
    spend(5 + len(key) // 2)
    letters = re.sub("[\u0300-\u036f]", "", normalized("NFD", key))
    parted = "".join(
        f" {each}" if before.islower() and each.isupper() else each for before, each in pairwise(f" {letters}")
    )
    return re.sub(r"[\W\d_]+", " ", f" {parted.lower()} ")


def is_credential(key: str) -> bool:
    return is_english_credential(key) or _OTHER_LANGUAGES.search(spaced(key)) is not None


def is_english_credential(key: str) -> bool:
    found = words(key)
    pairs = [" ".join(pair) for pair in pairwise(found)]
    harmless = {at + offset for at, pair in enumerate(pairs) if pair in _HARMLESS_PAIRS for offset in (0, 1)}
    return not _PAIRS.isdisjoint(pairs) or any(word in _WORDS for at, word in enumerate(found) if at not in harmless)


def keys_in(value: Any) -> Iterator[str]:
    """Every key of a JSON value, at any depth."""
    waiting = [value]
    while waiting:
        value = waiting.pop()
        if isinstance(value, dict):
            yield from value
            waiting.extend(value.values())
        elif isinstance(value, list):
            waiting.extend(value)


def credential_key(value: Any) -> str | None:
    return next(filter(is_credential, dict.fromkeys(keys_in(value))), None)
