"""The signs and codes of currencies, and which currency a sign means in one document."""

import re

_DOLLARS = ("USD", "CAD", "AUD", "NZD", "SGD", "HKD", "MXN", "ARS", "CLP", "COP", "TWD")
_CROWNS = ("SEK", "NOK", "DKK", "ISK")
_CODES = (
    *_DOLLARS,
    *_CROWNS,
    *("EUR", "GBP", "CHF", "JPY", "CNY", "INR", "PLN", "CZK", "HUF", "RON", "BRL", "ZAR", "AED", "SAR", "ILS"),
    *("KRW", "THB", "MYR", "IDR", "PHP", "VND", "NGN", "KES", "PKR", "LKR", "KWD", "UAH", "TRY"),
)
_SIGNS = {
    "€": "EUR",
    "Euro": "EUR",
    "EURO": "EUR",
    "Euros": "EUR",
    "euros": "EUR",
    "euro": "EUR",
    "Eur": "EUR",
    "US$": "USD",
    "CA$": "CAD",
    "C$": "CAD",
    "AU$": "AUD",
    "A$": "AUD",
    "NZ$": "NZD",
    "HK$": "HKD",
    "S$": "SGD",
    "£": "GBP",
    "₹": "INR",
    "R$": "BRL",
    "MX$": "MXN",
    "zł": "PLN",
    "Kč": "CZK",
    "₩": "KRW",
    "₪": "ILS",
    "₺": "TRY",
    "₱": "PHP",
    "฿": "THB",
    "RM": "MYR",
    "Rp": "IDR",
    "円": "JPY",
}
# Each of these stands for several currencies. The first is the likeliest.
_SHARED_SIGNS = {"$": _DOLLARS, "¥": ("JPY", "CNY"), "Rs": ("INR", "PKR", "LKR"), "kr": _CROWNS}
_WORDS = "|".join(re.escape(each) for each in (*_CODES, *_SIGNS, *_SHARED_SIGNS) if each[0].isalpha())
_SYMBOLS = "".join(each for each in (*_SIGNS, *_SHARED_SIGNS) if not each[0].isalpha())
CURRENCY = re.compile(rf"(?:(?<![^\W\d])(?:{_WORDS})(?![^\W\d])|[{_SYMBOLS}])")

_STATES = (
    "A[KLRZ]|C[AOT]|D[CE]|FL|GA|HI|I[ADLN]|K[SY]|LA|M[ADEINOST]|N[CDEHJMVY]|O[HKR]|PA|RI|S[CD]|T[NX]|UT|V[AT]|W[AIVY]"
)
_SIGNS_OF_A_COUNTRY = {
    "USD": re.compile(rf"\b(?:{_STATES}),? ?\d{{5}}\b|United States|\bUSA\b"),
    "CAD": re.compile(r"\b[A-Z]\d[A-Z] ?\d[A-Z]\d\b|Canada|\b(?:HST|QST|TPS)\b"),
    "AUD": re.compile(r"\bABN\b|Australia|\b(?:NSW|VIC|QLD) \d{4}\b"),
    "NZD": re.compile(r"New Zealand|\.co\.nz"),
    "SGD": re.compile(r"Singapore"),
    "HKD": re.compile(r"Hong Kong"),
    "MXN": re.compile(r"(?<!New )M[eé]xico|\bRFC\b"),
    "INR": re.compile(r"India|\b(?:GSTIN|[CSI]GST)\b"),
    "JPY": re.compile(r"Japan|Tokyo"),
    "GBP": re.compile(r"\b[A-Z]{1,2}\d[A-Z\d]? \d[A-Z]{2}\b|United Kingdom"),
}


def currencies_of_countries(text: str) -> set[str]:
    """The currencies of the countries whose addresses or taxes the text names."""
    return {code for code, signs in _SIGNS_OF_A_COUNTRY.items() if signs.search(text)}


def codes_of(sign: str) -> tuple[str, ...]:
    return _SHARED_SIGNS.get(sign) or (_SIGNS.get(sign, sign),)


def currency_of(sign: str, text: str) -> tuple[str, bool]:
    """Its code, and whether that is sure. A dollar sign is settled by a code elsewhere, or by the one country named."""
    codes = codes_of(sign)
    if len(codes) == 1:
        return codes[0], True
    written = {codes_of(each)[0] for each in CURRENCY.findall(text) if each not in _SHARED_SIGNS}
    for evidence in (written, currencies_of_countries(text)):
        if fitting := [code for code in codes if code in evidence]:
            return fitting[0], len(fitting) == 1
    return codes[0], False
