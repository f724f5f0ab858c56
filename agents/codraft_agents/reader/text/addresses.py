"""Postal addresses as they are written in English: a street first, and a postcode or a town last."""

import re

from codraft_agents.reader.span import Span
from codraft_agents.reader.text.letter import Letter

_WORD = r"(?:[A-Z][\w'\u2019-]{0,30}\.?|\#?\d[\w/-]{0,8}|of|de|la|upon|&)"
_GAP = r"(?:,? {0,3}\n *|, {0,3}| {1,3})"
_START = r"(?<![\w$/.,-])(?:\d{1,6}[A-Za-z]?|P\.? ?O\.? Box|Flat|Apt\.?|Apartment|Suite|Unit|PSC)"
_POSTCODE = r"\d{5}(?:-\d{4})?|[A-Z]\d[A-Z] ?\d[A-Z]\d|[A-Z]{1,2}\d[A-Z\d]? ?\d[A-Z]{2}|(?<=[A-Z]{2} )\d{4}"
_STREET_TYPES = (
    "Street|St|Avenue|Ave|Road|Rd|Lane|Ln|Drive|Dr|Boulevard|Blvd|Way|Court|Ct|Place|Terrace|Square|Close|Crescent"
    "|Parkway|Highway|Circle|Row"
)
_COUNTRY = r"(?:, (?:USA|U\.S\.A\.|UK|United States|United Kingdom|Canada|Australia)\b)?"
_WITH_POSTCODE = re.compile(rf"{_START}(?:{_GAP}{_WORD}){{2,12}}?{_GAP}(?<!Box )(?:{_POSTCODE})(?![\w-]){_COUNTRY}")
_PLACE = r"(?:(?:Apt\.?|Apartment|Suite|Unit|Flat) \w+|(?!I\b)[A-Z][\w'\u2019-]+(?: [A-Z][\w'\u2019-]+){0,2})"
_WITHOUT_POSTCODE = re.compile(rf"{_START}(?: {_WORD}){{1,4}}? (?:{_STREET_TYPES})\b(?:\.?, {_PLACE}){{0,4}}")
_UNIT = re.compile(r"(?:Apt|Apartment|Suite|Ste|Unit|Flat|Floor|Room|Box|Building|\#)\b|\d", re.I)
_REGION_CODE = re.compile(r"(?<=\w)\s+(?=[A-Z]{2,3}$)")


def find_addresses(letter: Letter) -> list[Span]:
    whole = [Span(*match.span()) for match in _WITH_POSTCODE.finditer(letter.text)]
    short = [Span(*match.span()) for match in _WITHOUT_POSTCODE.finditer(letter.text)]
    return sorted(whole + [span for span in short if not any(span.overlaps(other) for other in whole)])


def on_one_line(address: str) -> str:
    """A line break parts the street from the town, unless a mail program put it there."""
    lines = [" ".join(line.split()) for line in address.splitlines()]
    was_wrapped = address.count(",") > len(lines)
    return " ".join(lines) if was_wrapped else ", ".join(line.rstrip(",") for line in lines)


def address_parts(address: str) -> dict[str, str]:
    """Of `street`, `city`, `region` and `postcode`, those that the address has."""
    address = re.sub(f"{_COUNTRY}$", "", address.strip(" ."))
    parts = {}
    if postcode := re.search(rf"(?<=[ ,])(?:{_POSTCODE})$", address):
        parts["postcode"], address = postcode[0], address[: postcode.start()].strip(" ,")
    street, *places = (piece.strip() for piece in address.split(","))
    while places and _UNIT.match(places[0]):
        street += f", {places.pop(0)}"
    while len(places) > 2:
        street += f", {places.pop(0)}"
    if len(places) == 1:
        places = _REGION_CODE.split(places[0])
    return parts | {"street": street} | dict(zip(("city", "region"), places, strict=False))
