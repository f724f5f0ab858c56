"""Other spellings of the same text, for a field whose pattern refuses it as it was typed."""

import re
from collections.abc import Iterator

from codraft_contracts.forms.patterns.examples import examples
from codraft_contracts.forms.patterns.matching import matcher

_GROUPED_DIGITS = re.compile(r"\(?[0-9][0-9 ()-]{7,40}|[0-9]{2,4}(?:\.[0-9]{2,4}){2,4}")
_INTERNATIONAL_PHONE = re.compile(r"\+[1-9][0-9 .-]{7,24}")
# Eleven digits with no plus and no groups may be any number with one digit too many.
_NORTH_AMERICAN_PHONE = re.compile(r"(?:\+1|1(?=[ .(-]))[ .-]?\(?[2-9][0-9]{2}\)?[ .-]?[0-9]{3}[ .-]?[0-9]{4}")
_LONGEST_CODE = 100
# A phone's keyboard types the first of each pair for the second.
_PLAIN_MARKS = str.maketrans("\u2018\u2019\u201c\u201d\u2010\u2011\u2013\u2014\u00a0", "''\"\"---- ")


def fitting_spelling(pattern: str, typed: str) -> str | None:
    return next(filter(matcher(pattern), _spellings(pattern, typed)), None)


def _spellings(pattern: str, typed: str) -> Iterator[str]:
    plain = re.sub(" +", " ", typed.translate(_PLAIN_MARKS))
    yield plain
    digits = re.sub(r"\D", "", plain)
    if _GROUPED_DIGITS.fullmatch(plain):
        yield from _regrouped(pattern, digits)
    if _INTERNATIONAL_PHONE.fullmatch(plain):
        yield f"+{digits}"
    if _NORTH_AMERICAN_PHONE.fullmatch(plain):
        yield f"+{digits}"
        yield from _regrouped(pattern, digits.removeprefix("1"))
    if not _takes_a_small_letter(pattern, plain.upper()):
        yield plain.upper()
    # Spaces only group a code such as an IBAN. Where small letters are allowed too, they part words.
    joined = plain.replace(" ", "")
    if re.search(r"\d", joined) and not matcher(pattern)(joined.lower()):
        yield joined.upper()


def _takes_a_small_letter(pattern: str, capitals: str) -> bool:
    """If it does, letter case was not the fault. Capitals would only slip past a rule such as `^(?!admin$)`."""
    letters = list(re.finditer("[A-Z]", capitals[:_LONGEST_CODE]))
    mixed = (capitals[: each.start()] + each[0].lower() + capitals[each.end() :] for each in letters[:1] + letters[-1:])
    return any(map(matcher(pattern), mixed))


def _regrouped(pattern: str, digits: str) -> Iterator[str]:
    """The digits alone, and in the pattern's own groups. Never as a date, whose parts might be in another order."""
    yield digits
    for example in examples(pattern):
        groups = re.findall(r"\d+", example)
        is_date = len(groups) == 3 and sorted(map(len, groups))[:2] == [2, 2]
        if sum(map(len, groups)) == len(digits) and not is_date and not re.search("[A-Za-z]", example):
            rest = iter(digits)
            yield "".join(next(rest) if character.isdigit() else character for character in example)
