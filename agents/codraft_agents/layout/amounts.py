"""The numbers in a cell. The document's other numbers say whether `1.234` is a thousand or one."""

import re
from collections import Counter
from dataclasses import dataclass
from decimal import Decimal

from codraft_agents.layout.currencies import CURRENCY

_DIGITS = (
    r"[1-9]\d{0,2}(?:[ \xa0\u202f]\d{3}){1,3}(?:,\d\d|(?=\ ?(?:€|kr|Kč|zł|HUF)))"
    r"|[1-9]\d{0,2}(?:(?:,\d\d)*,\d{3}|(?:[.,'\u2019]\d{3}){1,3})(?:[.,]\d{1,4})?(?!\d)"
    r"|\d{1,9}(?:[.,]\d{1,6})?|(?<![\w.])\.\d\d"
)
_MINUS = r"[-\u2212\u2013]"
_AMOUNT = re.compile(
    rf"(?P<open>\()?(?P<minus>(?<![\w-]){_MINUS} ?)?(?:(?P<before>{CURRENCY.pattern})\.? ?\$?(?P<inner>{_MINUS})? ?)?"
    rf"(?<![\d/#])(?<!\d[.,:'-])(?P<digits>(?>{_DIGITS}))(?![\d/]|[.,:-]\d| ?%)(?P<dash>[.,]-|/-)?"
    rf"(?: ?(?P<after>{CURRENCY.pattern})(?! ?\d))?(?P<close>\))?(?P<credit>-(?!\S)| ?CR\b)?"
)
# A space groups digits before a decimal point only where the number has a cell to itself: "2 150.00" may be two.
_SPACED = re.compile(r"\D{0,5}[1-9]\d{0,2}(?: \d{3}){1,3}\.\d\d\D{0,5}")
# OCR may see a space beside the decimal mark.
_SPLIT_CENTS = re.compile(r"(?<=\d)(?:([.,]) | ([.,]))(\d\d)(?=\D{0,4}$)")
_CENTS = re.compile(r"(?<![\d.,])\d[\d.,]{0,14}?([.,])\d\d(?![\d.,/])")


@dataclass(frozen=True)
class Amount:
    """`start` and `end` are within its cell. It `is_money` if it has a currency or two decimals."""

    value: Decimal
    start: int
    end: int
    currency: str
    is_money: bool
    is_clear: bool


def decimal_mark_of(text: str) -> str | None:
    marks = Counter(_CENTS.findall(text)).most_common()
    return marks[0][0] if marks and (len(marks) == 1 or marks[0][1] > 2 * marks[1][1]) else None


def amounts_in(text: str, decimal_mark: str | None) -> list[Amount]:
    """Percentages, times and the digits of codes are left out."""
    text = _SPLIT_CENTS.sub(lambda found: f"{found[1] or found[2]}{found[3]} ", text).replace("/-", ",-")
    if _SPACED.fullmatch(text):
        text = re.sub(r"(?<=\d) (?=\d)", ",", text)
    found = []
    for match in _AMOUNT.finditer(text):
        currency = match["before"] or match["after"] or ""
        is_money = bool(currency or match["dash"] or re.search(r"[.,]\d\d$", match["digits"]))
        is_in_a_word = text[max(0, match.start() - 1) : match.start()].isalpha()
        if is_in_a_word and not is_money:
            continue
        number, has_one_reading = _parse(match["digits"], decimal_mark)
        is_bracketed = bool(match["open"] and match["close"])
        is_dash_of_a_label = (match["minus"] or "").endswith(" ") and bool(text[: match.start()].strip())
        is_negative = (match["minus"] and not is_dash_of_a_label) or match["inner"] or match["credit"]
        value = -number if is_negative or (is_bracketed and is_money) else number
        # OCR may take a 0 for an O, or a 1 for an l, and so cut a number short.
        is_cut = re.match(r"[.,]?[OolIS][\d.,]|[.,]?[OolIS]{1,2}$", text[match.end() :]) or re.search(
            r"(?:\d|[$€£ ]|^)[OolIS][.,]?$", text[max(0, match.start() - 3) : match.start()]
        )
        found.append(Amount(value, match.start(), match.end(), currency, is_money, has_one_reading and not is_cut))
    return found


def as_number(value: Decimal) -> int | float:
    return int(value) if value == int(value) else float(value)


def _parse(digits: str, decimal_mark: str | None) -> tuple[Decimal, bool]:
    """The number, and whether it has one reading."""
    digits = re.sub(r"[^\d.,]", "", digits)
    marks = re.findall(r"[.,]", digits)
    if not marks:
        return Decimal(digits), True
    whole, mark, last = digits.rpartition(marks[-1])
    is_decimal, is_clear = True, True
    if marks.count(mark) > 1:
        is_decimal = len(last) != 3
        is_clear = not is_decimal
    elif len(marks) == 1 and len(last) == 3 and 0 < len(whole) <= 3 and not whole.startswith("0"):
        is_decimal = mark == decimal_mark
        is_clear = not is_decimal and (decimal_mark is not None or mark == ",")
    whole = re.sub(r"\D", "", whole)
    return Decimal(f"{whole or 0}.{last}" if is_decimal else whole + last), is_clear
