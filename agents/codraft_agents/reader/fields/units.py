"""A number in another unit than its field's label states is not that field's value: "9 lbs" for "Weight (kg)"."""

import re

from codraft_agents.reader.span import Span
from codraft_agents.reader.text.words import word_set

# The spellings of each unit, in the singular.
_SPELLINGS = (
    "kg kilo kilogram|g gram|mg milligram|t ton tonne|lb pound|oz ounce|st stone"
    "|mm millimeter millimetre|cm centimeter centimetre|m meter metre|km kilometer kilometre"
    "|in inch inche|ft foot feet|yd yard|mi mile|ml milliliter millilitre|l liter litre|gal gallon"
    "|sec second|min minute|h hr hour|day|week|month|yr year|kb|mb|gb|tb|% percent"
    "|$ usd dollar|$ cad dollar|$ aud dollar|€ eur euro|£ gbp pound|¥ jpy yen|chf franc"
)
_UNITS = [word_set(spellings) for spellings in _SPELLINGS.split("|")]
_WORD = re.compile(r"[^\W\d]+|[%$€£¥]")
# "In" is more often the preposition.
_NEXT_WORD = re.compile(rf"[ -]?(?!in\b)(?:{_WORD.pattern})", re.I)


def in_another_unit(unit: str, text: str, number: Span) -> str | None:
    """The number with its unit as written, if that is not `unit`. None also if either is not a known one."""
    following = _NEXT_WORD.match(text, number.end)
    written = text[number.start : following.end() if following else number.end]
    wanted = _units_called(unit)
    given = [units for word in _WORD.findall(written) if (units := _units_called(word))]
    return written if wanted and given and not wanted & given[0] else None


def _units_called(word: str) -> set[frozenset[str]]:
    word = word.casefold()
    return {spellings for spellings in _UNITS if word in spellings or word.removesuffix("s") in spellings}
