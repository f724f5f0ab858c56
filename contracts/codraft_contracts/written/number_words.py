"""English words for the numbers up to 99, and for the days of a month."""

import re

_UNITS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
_TEENS = ("ten", "eleven", "twelve", "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen")
_TENS = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
_FIRST_NINE = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth")
_ORDINALS = (*_FIRST_NINE, "tenth", "eleventh", "twelfth", *(f"{teen}th" for teen in _TEENS[3:]), "twentieth")
_VALUES = {
    **{word: value for value, word in enumerate(("zero", *_UNITS, *_TEENS))},
    **{word: value * 10 for value, word in enumerate(_TENS, 2)},
    **{word: value for value, word in enumerate(_ORDINALS, 1)},
    "thirtieth": 30,
    "a": 1,
    "an": 1,
}

# Parts of regular expressions.
CARDINAL = rf"(?:(?:{'|'.join(_TENS)})(?:[- ](?:{'|'.join(_UNITS)}))?|{'|'.join((*_TEENS, *_UNITS))}|zero)\b"
ORDINAL = rf"(?:(?:twenty|thirty)[- ](?:{'|'.join(_FIRST_NINE)})|{'|'.join(_ORDINALS)}|thirtieth)\b"


def small_number(text: str) -> int:
    """The value of digits, of "a" or "an", or of lower-case text that matches `CARDINAL` or `ORDINAL`."""
    return int(text) if text.isdecimal() else sum(_VALUES[word] for word in re.split("[- ]", text))
