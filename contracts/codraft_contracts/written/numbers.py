"""Numbers and amounts. The marks in a number say which is the decimal one, except in `1,234`: there the locale does."""

import re
from decimal import Decimal

from codraft_contracts.written.folding import fold
from codraft_contracts.written.number_words import CARDINAL, small_number
from codraft_contracts.written.results import Found, without_overlaps
from codraft_contracts.written.writer import Writer, decimal_mark

Number = int | float

_MOST_CHARACTERS = 80
# A page holds numbers as doubles, which keep this many digits exactly.
MOST_DIGITS = 15
_SCALES = {
    "dozen": 12,
    "hundred": 100,
    "lakh": 10**5,
    "crore": 10**7,
    **dict.fromkeys(("k", "thousand", "grand"), 10**3),
    **dict.fromkeys(("m", "mn", "mio", "million", "millions", "millionen"), 10**6),
    **dict.fromkeys(("b", "bn", "mrd", "billion"), 10**9),
}
# Without a currency, "5m" may be metres or minutes and "4b" a flat.
_SCALES_OF_MONEY = ("m", "b")

_CODES = "usd|eur|gbp|chf|cad|aud|nzd|jpy|cny|inr|sek|nok|dkk|pln|czk|brl|mxn|zar|kr|zł|rs"
_SYMBOL = r"(?:(?:us|ca|au|nz|hk|[acrs])?\$|[£¥\u20a0-\u20bf])"
_CURRENCY_WORD = "dollars?|euros?|pounds?|francs?|rupees?|yen"
_SCALE_WORD = "|".join(sorted((scale for scale in _SCALES if len(scale) > 2), key=len, reverse=True))
_UNIT = rf"(?: ?(?P<currency_after>{_SYMBOL}(?! ?\d)|(?:{_CODES}|{_CURRENCY_WORD})\b)| ?%| per ?cent\b)?"
# This and `_WORDS` are slow to compile, which is left to their first use.
_DIGITS = (
    rf"(?<![\w#])(?<!\d[.,:/'-])(?<![a-z]-)(?P<sign>[+-]|minus )?"
    rf"(?:(?P<currency>{_SYMBOL}|(?:{_CODES})\.?) ?(?P<inner_sign>-)?)?"
    r"(?P<digits>(?>[1-9]\d{0,2}(?: \d{3}(?!\d)){1,5}(?:[.,]\d{1,20})?"
    r"|\d{1,30}(?:[.,']\d{1,20}){0,6}|(?<!\.)\.\d{1,20}))"
    rf"(?:[.,]-(?!\d))?(?P<scale> ?(?:{_SCALE_WORD}|k|mn|bn)\b|[mb]\b)?{_UNIT}"
)
_BELOW_1000 = rf"(?:{CARDINAL}|a(?= (?:{_SCALE_WORD})\b))(?: hundred\b(?: (?:and )?{CARDINAL})?)?"
_WORDS = (
    rf"(?<![\w-])(?<!\bno (?=one\b))(?P<sign>minus )?"
    rf"(?P<words>{_BELOW_1000}(?: (?:million|thousand)\b,? (?:and )?{_BELOW_1000}){{0,2}}"
    rf"(?: (?:{_SCALE_WORD})\b)?)(?P<half> and a half\b)?{_UNIT}"
)
# What makes digits part of a date, a time, a phone number, an ordinal or an id.
_CONTINUES = re.compile(r"[\d_]|[.,:/-]\d|(?:st|nd|rd|th)\b|[a-z]{1,3}\d")
_RANGE = re.compile(r"(?<![\w.,:/-])([1-9]\d?)-([1-9]\d?)(?![\w:/-]|[.,]\d)")
_GROUPED = re.compile(r"[1-9]\d{0,2}(?:_\d{3})+|[1-9]\d?(?:_\d\d)+_\d{3}")
_ONE_MARK_THEN_THREE_DIGITS = re.compile(r"[1-9]\d{0,2}([.,])\d{3}")


def find_numbers(text: str, writer: Writer) -> list[Found[Number]]:
    """A span includes its currency or percent sign. `12%` is 12."""
    folded = fold(text)
    candidates = [Found(*match.span(), _from_words(match)) for match in re.finditer(_WORDS, folded)]
    for match in re.finditer(_DIGITS, folded):
        if match.end() > match.end("digits") or not _CONTINUES.match(folded, match.end()):
            candidates.append(Found(*match.span(), _from_digits(match, writer)))
    for match in _RANGE.finditer(folded):
        candidates += [Found(*match.span(end), (int(match[end]),)) for end in (1, 2)]
    return without_overlaps(candidates)


def read_number(typed: str, writer: Writer) -> tuple[Number, ...]:
    """What a whole value can mean. Accounts write a negative amount in brackets: `($40.00)`."""
    text = " ".join(fold(typed).split()).removesuffix(".")
    if len(text) > _MOST_CHARACTERS:
        return ()
    in_brackets = text.startswith("(") and text.endswith(")")
    if match := re.fullmatch(_DIGITS, f"-{text[1:-1]}" if in_brackets else text):
        has_currency = match["currency"] or match["currency_after"]
        is_doubtful = not has_currency and (in_brackets or match["scale"] in _SCALES_OF_MONEY)
        return () if is_doubtful else _from_digits(match, writer)
    match = re.fullmatch(_WORDS, text)
    return _from_words(match) if match else ()


def number_in_words(number: Number) -> str:
    """Read alike in every locale: three decimals get a fourth, or they could be thousands."""
    text = f"{Decimal(repr(number)):f}"
    return f"{text}0" if _ONE_MARK_THEN_THREE_DIGITS.fullmatch(text.lstrip("-")) else text


def _from_digits(match: re.Match[str], writer: Writer) -> tuple[Number, ...]:
    is_money = bool(match["currency"] or match["currency_after"])
    scale = (match["scale"] or "").strip()
    factor = 1 if scale in _SCALES_OF_MONEY and not is_money else _SCALES.get(scale, 1)
    if match["inner_sign"] or match["sign"] in ("-", "minus "):
        factor = -factor
    marks = _decimal_marks(match["digits"], writer, is_price=is_money and not scale)
    amounts = [amount * factor for mark in marks if (amount := _parse(match["digits"], mark)) is not None]
    return _exact(sorted(amounts, key=abs, reverse=True))


def _decimal_marks(digits: str, writer: Writer, *, is_price: bool) -> str:
    """The marks to try as the decimal one. For all but numbers like `1,234`, at most one of them parses."""
    doubtful = _ONE_MARK_THEN_THREE_DIGITS.fullmatch(digits)
    if not doubtful:
        return ".,"
    own = decimal_mark(writer.locale)
    # A price seldom has three decimals, so one that seems to was probably written in another locale.
    if is_price and own == doubtful[1]:
        return ".,"
    if is_price and own is None and doubtful[1] == ",":
        return "."
    return own or ".,"


def _parse(digits: str, mark: str) -> Decimal | None:
    whole, _, fraction = digits.partition(mark)
    separators = set(re.findall(r"\D", whole))
    if fraction and not fraction.isdecimal():
        return None
    if len(separators) > 1:
        return None
    if separators:
        whole = whole.replace(separators.pop(), "_")
        if not _GROUPED.fullmatch(whole):
            return None
    return Decimal(f"{whole.replace('_', '')}.{fraction}0")


def _from_words(match: re.Match[str]) -> tuple[Number, ...]:
    total, group, scale = 0, 0, 1
    for word in re.findall(r"[a-z]+", match["words"]):
        scale = _SCALES.get(word, 1)
        if scale >= 1000:
            total, group = total + group * scale, 0
        elif scale > 1:
            group *= scale
        elif word != "and":
            group += small_number(word)
    amount = total + group + (Decimal(scale) / 2 if match["half"] else Decimal(0))
    return _exact([-amount if match["sign"] else amount])


def _exact(amounts: list[Decimal]) -> tuple[Number, ...]:
    if any(abs(amount) >= 10**MOST_DIGITS or Decimal(repr(float(amount))) != amount for amount in amounts):
        return ()
    return tuple(dict.fromkeys(int(amount) if amount == int(amount) else float(amount) for amount in amounts))
