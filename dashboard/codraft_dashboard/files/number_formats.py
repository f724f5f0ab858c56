"""A spreadsheet's value as its cell shows it: 20%, €1,234.50 or 00123.

A file does not say how its reader's country writes numbers and dates. So a decimal point is a point, and a date is in
ISO order, which no one mistakes.
"""

import re
from datetime import date, datetime, time, timedelta
from decimal import ROUND_HALF_UP, Decimal

# The formats that a file names by number alone. Those with a currency sign take it from the reader's country.
BUILT_IN = {1: "0", 2: "0.00", 3: "#,##0", 4: "#,##0.00", 9: "0%", 10: "0.00%"}
BUILT_IN |= dict.fromkeys((5, 6, 37, 38, 41, 42), "#,##0") | dict.fromkeys((7, 8, 39, 40, 43, 44), "#,##0.00")

_TOKEN = re.compile(
    r"""
    "(?P<quoted>[^"]*)" | \\(?P<escaped>.) | \[\$(?P<currency>[^\]-]*)[^\]]*\]
    | \[[^\]]*\] | [_*].  # A colour, a condition or padding.
    | (?P<digits>[#0?][#0?,]*(?:\.[#0?]*)? | \.[#0?]+)
    | (?P<other>.)
    """,
    re.VERBOSE,
)
# Excel keeps this many digits.
_DIGITS = 15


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
    before, digits, after = "", "", ""
    for token in _TOKEN.finditer(number_format):
        if token["other"] == ";":
            # What follows is for negative numbers, which get a minus sign here and never brackets or a colour.
            break
        if token["digits"] and not digits:
            digits = token["digits"]
            continue
        if token["digits"]:
            return None
        if token["other"] == "%":
            number *= 100
        text = token["quoted"] or token["escaped"] or token["currency"] or token["other"] or ""
        before, after = (before, after + text) if digits else (before + text, after)
    whole, _, fraction = digits.partition(".")
    if not digits or whole.endswith(",") or after.startswith(",") or number.adjusted() + len(fraction) > 25:
        return None

    rounded = abs(number).quantize(Decimal(10) ** -len(fraction), ROUND_HALF_UP)
    units, _, decimals = format(rounded, ",f" if "," in whole else "f").partition(".")
    decimals = decimals.rstrip("0").ljust(fraction.count("0"), "0")
    sign = "-" if number < 0 and rounded else ""
    return f"{sign}{before}{units.zfill(whole.count('0'))}{'.' if decimals else ''}{decimals}{after}"
