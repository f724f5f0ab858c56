"""What to type where a pattern refused some text. It quotes no pattern, and of the text only a sign at fault."""

import re
import string
from functools import lru_cache

from codraft_contracts.forms.patterns.dates import date_example, partial_date_as_asked, years_taken
from codraft_contracts.forms.patterns.examples import KEYBOARD, characters, examples
from codraft_contracts.forms.patterns.matching import matcher
from codraft_contracts.work import OverBudget, budget, spend

_LONGEST_PROBE = 256
_MOST_STEPS = 150_000
_EMAIL = "name@example.com"
_LIKE_AN_EMAIL = re.compile(r"[^\s@<>,;:]{1,64}@(?:[\w-]{1,63}\.){1,10}\w{2,63}")
_YEAR = re.compile(r"\b\d{4}\b")
_UNKNOWN = "The form does not take this spelling. Check it for mistakes and for unusual characters."
_KINDS = {"A": "a capital letter", "a": "a small letter", "1": "a digit", "!": "a sign"}
_ALPHABETS = (
    (string.ascii_letters, "letters without accents"),
    (string.ascii_uppercase, "capital letters without accents"),
    (string.ascii_lowercase, "small letters without accents"),
    (string.digits, "digits"),
    (" ", "spaces"),
)


def advice(pattern: str, refused: str) -> str:
    """It is found by trying many texts, which a slow pattern may not leave time for."""
    spend(len(refused) // 4)
    try:
        with budget(_MOST_STEPS):
            return _advice(pattern, refused)
    except OverBudget:
        return _UNKNOWN


def _advice(pattern: str, refused: str) -> str:
    fits = matcher(pattern)
    if day := date_example(pattern):
        return _about_date(pattern, refused, day)
    if fits(_EMAIL) and not fits(_EMAIL.replace("@", ".")):
        return _about_email(pattern, refused)
    if not refused.strip():
        return "Must not be blank."
    allowed, samples = characters(pattern), examples(pattern)
    if allowed.isdigit() and samples and (counts := _digit_counts(pattern)):
        return f"Must be {counts}, such as {samples[-1]}."
    if _is_free_text(pattern) and (sentence := _about_free_text(pattern, refused)):
        return sentence
    if sentence := _about_mixture(pattern):
        return sentence
    return _like(pattern, samples) if samples else _UNKNOWN


def _about_date(pattern: str, refused: str, example: str) -> str:
    if typed_year := _YEAR.search(refused):
        years = years_taken(pattern)
        if not years[0] <= int(typed_year[0]) <= years[-1]:
            return f"The year must be from {years[0]} to {years[-1]}."
    shorter = [text for month in (3, None) if (text := partial_date_as_asked(pattern, 1990, month))]
    if shorter:
        return f"Must be a real date, such as {_joined([example, *shorter], 'or')}."
    if typed_year:
        return f"Must be a real day, written like {example}."
    return f"Must be a real date with its year, such as {example}."


def _about_email(pattern: str, refused: str) -> str:
    if not _LIKE_AN_EMAIL.fullmatch(refused):
        return f"Must be an email address, such as {_EMAIL}."
    strays = [each for each in dict.fromkeys(refused) if each not in characters(pattern)]
    if signs := [each for each in strays if each in string.punctuation]:
        return f"This form does not take {_joined(signs, 'or')} in an email address."
    if not refused.isascii():
        return "This form takes only the letters a to z in an email address."
    return "This form does not take this address. Check it, or give another."


def _like(pattern: str, samples: tuple[str, ...]) -> str:
    """A pattern without `^` or `$` speaks of a part of the text."""
    fits = matcher(pattern)
    is_open_before, is_open_after = fits(f"x ~{samples[0]}"), fits(f"{samples[0]}~ x")
    shown = " or ".join(samples[:2])
    if is_open_before and is_open_after:
        return f"Must contain something like {shown}."
    if is_open_before or is_open_after:
        return f"Must {'end' if is_open_before else 'start'} with something like {shown}."
    return f"Must be written like {shown}."


@lru_cache(maxsize=256)
def _about_mixture(pattern: str) -> str | None:
    """For a password's rule, which wants some of each of several kinds of character."""
    fits, mixed = matcher(pattern), "".join(_KINDS)
    lengths = [length for length in range(len(mixed), 33) if fits((mixed * 8)[:length])]
    if not lengths:
        return None
    sample = (mixed * 8)[: lengths[-1]]
    needed = [name for kind, name in _KINDS.items() if not fits(sample.replace(kind, "A" if kind == "a" else "a"))]
    if len(needed) < 2:
        return None
    size = f"at least {lengths[0]} characters, with " if lengths[0] > len(mixed) else ""
    return f"Must have {size}{_joined(needed)}."


def _joined(names: list[str], conjunction: str = "and") -> str:
    return f"{', '.join(names[:-1])} {conjunction} {names[-1]}" if len(names) > 1 else names[0]


@lru_cache(maxsize=256)
def _digit_counts(pattern: str) -> str | None:
    """None if the pattern cares which digits they are, as `[2-9][0-9]{2}` does."""
    fits = matcher(pattern)
    counts = [count for count in range(1, _LONGEST_PROBE + 1) if fits("1" * count) and fits("9" * count)]
    if not counts or not fits("0" * counts[0]):
        return None
    least, most = counts[0], counts[-1]
    if most == _LONGEST_PROBE:
        return "digits only" if least == 1 else f"{least} digits or more"
    if len(counts) > 2 and len(counts) == most - least + 1:
        return f"{least} to {most} digits"
    return "1 digit" if counts == [1] else f"{' or '.join(map(str, counts))} digits"


def _is_free_text(pattern: str) -> bool:
    """Whether it takes a plain word, as the pattern of a name or a street does."""
    return any(matcher(pattern)(letter * length) for letter in "aA" for length in (4, 8))


@lru_cache(maxsize=256)
def _lengths_taken(pattern: str, letter: str) -> tuple[int, ...]:
    fits = matcher(pattern)
    return tuple(length for length in range(1, _LONGEST_PROBE + 1) if fits(letter * length))


def _about_free_text(pattern: str, refused: str) -> str | None:
    fits, allowed = matcher(pattern), characters(pattern)
    letter = "a" if "a" in allowed else "A"
    lengths = _lengths_taken(pattern, letter)
    takes_accents = fits("é" * lengths[0]) if lengths else False
    if any(each not in allowed and not (takes_accents and each.isalpha()) for each in refused):
        if len(allowed) == len(KEYBOARD):
            return "Must be on one line." if "\n" in refused else None
        return f"Use only {_named(allowed, takes_accents=takes_accents)}"
    if lengths and len(refused) < lengths[0]:
        return f"Must have at least {lengths[0]} characters."
    if lengths and len(refused) > lengths[-1] and lengths[-1] < _LONGEST_PROBE:
        return f"Must have at most {lengths[-1]} characters."
    if "  " in refused and fits(" ".join(refused.split())):
        return "Put only one space between words."
    if not refused[0].isalpha() and fits(letter + refused[1:]):
        return "Must start with a letter."
    return None


def _named(allowed: str, *, takes_accents: bool) -> str:
    """The rest of the sentence. After signs comes no full stop, which would read as one of them."""
    names, rest = [], allowed
    for alphabet, name in _ALPHABETS:
        if set(alphabet) <= set(rest):
            names.append(name.removesuffix(" without accents") if takes_accents else name)
            rest = "".join(each for each in rest if each not in alphabet)
    if rest:
        names.append(f"these: {' '.join(rest)}")
    return _joined(names) + ("" if rest else ".")
