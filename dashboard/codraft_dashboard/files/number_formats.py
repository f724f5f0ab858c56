"""A spreadsheet's value as its cell shows it: 20%, €1,234.50 or 00123.

A file does not say how its reader's country writes numbers and dates. So a decimal point is a point, and a date is in
ISO order, which no one mistakes.
"""

import re
from datetime import date, datetime, time, timedelta
from decimal import ROUND_HALF_UP, Decimal
from typing import NamedTuple

# The formats that a file names by number alone. Those with a currency sign take it from the reader's country.
BUILT_IN = {1: "0", 2: "0.00", 3: "#,##0", 4: "#,##0.00", 9: "0%", 10: "0.00%"}
BUILT_IN |= dict.fromkeys((5, 6, 37, 38, 41, 42), "#,##0") | dict.fromkeys((7, 8, 39, 40, 43, 44), "#,##0.00")

_TOKEN = re.compile(
    r"""
    "(?P<quoted>[^"]*)" | \\(?P<escaped>.) | \[\$(?P<currency>[^\]-]*)[^\]]*\]
    | \[[^\]]*\] | [_*].  # A colour or padding.
    | (?P<digits>[#0?][#0?,]*(?:\.[#0?]*)? | \.[#0?]+ | (?i:general))
    | (?P<other>.)
    """,
    re.VERBOSE,
)
# Excel keeps this many digits.
_DIGITS = 15
_CONDITION = re.compile(r"\[[<>=]")
# Stands for a percent sign that multiplies by 100, which one in quotes does not.
_PERCENT = "\0"


class _Section(NamedTuple):
    """Each run of places for digits stands between two of the texts."""

    texts: list[str]
    digits: list[str]


def shown(value: object, number_format: str | None) -> str:
    match value:
        case bool():
            return str(value).upper()
        case int() | float():
            number = Decimal(f"{value:.{_DIGITS}g}")
            return _formatted(number, number_format or "") or f"{number:f}"
        case datetime():
            moment = (value + timedelta(seconds=0.5)).replace(microsecond=0)
            return f"{moment.date()} {_clock(moment.time())}".removesuffix(" 00:00")
        case date():
            return value.isoformat()
        case time():
            return _clock(value)
        case timedelta():
            minutes, seconds = divmod(round(abs(value.total_seconds())), 60)
            return f"{'-' if value.days < 0 else ''}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
        case _:
            return str(value)


def _clock(value: time) -> str:
    return value.isoformat("seconds").removesuffix(":00")


def _formatted(number: Decimal, number_format: str) -> str | None:
    """None for a format that is not a plain number with text around it, such as a fraction or a number of thousands."""
    if _CONDITION.search(number_format):
        return None
    positive, *others = _sections(number_format)
    # A negative number gets a minus sign, and never brackets or a colour. Only a word of its own, such as DR, is kept.
    if number < 0 and others and _letters(others[0]) not in ("", _letters(positive)):
        return _in_section(-number, others[0])
    return _in_section(number, positive)


def _sections(number_format: str) -> list[_Section]:
    """The format for positive numbers, then any for negative ones, for zero and for text."""
    sections = [_Section([""], [])]
    for token in _TOKEN.finditer(number_format):
        texts, digits = sections[-1]
        if token["other"] == ";":
            sections.append(_Section([""], []))
        elif token["digits"]:
            digits.append(token["digits"])
            texts.append("")
        elif token["other"] == "%":
            texts[-1] += _PERCENT
        else:
            texts[-1] += token["quoted"] or token["escaped"] or token["currency"] or token["other"] or ""
    return sections


def _letters(section: _Section) -> str:
    return "".join(filter(str.isalpha, "".join(section.texts)))


def _in_section(number: Decimal, section: _Section) -> str | None:
    if len(section.digits) != 1:
        return _in_groups(number, section) if section.digits else None
    before, after = section.texts
    number *= 100 ** (before + after).count(_PERCENT)
    before, after = before.replace(_PERCENT, "%"), after.replace(_PERCENT, "%")
    if section.digits[0].lower() == "general":
        return f"{'-' if number < 0 else ''}{before}{abs(number).normalize():f}{after}"
    whole, _, fraction = section.digits[0].partition(".")
    if whole.endswith(",") or after.startswith(",") or number.adjusted() + len(fraction) > 25:
        return None

    rounded = abs(number).quantize(Decimal(10) ** -len(fraction), ROUND_HALF_UP)
    units, _, decimals = format(rounded, ",f" if "," in whole else "f").partition(".")
    decimals = decimals.rstrip("0").ljust(fraction.count("0"), "0")
    sign = "-" if number < 0 and rounded else ""
    return f"{sign}{before}{units.zfill(whole.count('0'))}{'.' if decimals else ''}{decimals}{after}"


def _in_groups(number: Decimal, section: _Section) -> str | None:
    """A postal code, a phone number or an id, whose format holds its leading zeros: 02134-0001."""
    places = "".join(section.digits)
    if number < 0 or number != int(number) or places.strip("#0") or re.search("[/Ee]", "".join(section.texts[1:-1])):
        return None
    left = str(int(number)).zfill(len(places.lstrip("#")))
    written = section.texts[-1]
    for text, digits in zip(section.texts[-2:0:-1], section.digits[:0:-1], strict=True):
        left, written = left[: -len(digits)], text + left[-len(digits) :] + written
    return section.texts[0] + left + written
