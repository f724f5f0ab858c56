"""Who wrote a text, and what their locale settles, from Babel's CLDR data. An unknown locale settles nothing."""

import re
from dataclasses import dataclass
from datetime import date
from functools import lru_cache
from typing import TYPE_CHECKING, Literal

from codraft_contracts.work import leave_the_loop

if TYPE_CHECKING:
    from babel import Locale

DateOrder = Literal["day_first", "month_first", "year_first"]

# CLDR gives each region one order, but people in these write dates both ways.
_REGIONS_WITH_BOTH_ORDERS = {"CA", "ZA", "KE"}
# These follow the United States.
_MONTH_FIRST_REGIONS = {"US", "PH", "FM", "MH", "PR", "GU", "AS", "VI"}
_TAG = re.compile(r"([a-z]{2,3})(?:[-_]([a-z]{4}))?(?:[-_]([a-z]{2}|[0-9]{3}))?(?![a-z0-9])", re.I | re.A)


@dataclass(frozen=True)
class Writer:
    """`locale` is a language tag such as `en-GB`. `time_zone` is an IANA name, needed only for a date with a time."""

    today: date
    locale: str | None
    time_zone: str | None = None


@lru_cache(maxsize=256)
def babel_locale(tag: str | None) -> "Locale | None":
    """The nearest locale that Babel has: `en-JP` gives `en`."""
    language, script, region = _subtags(tag)
    return _load(language, script, region) or _load(language, script, "")


@lru_cache(maxsize=256)
def date_order(tag: str | None) -> DateOrder | None:
    """The region decides: `en-DE` writes the day first, and `en` alone could be anywhere."""
    language, script, region = _subtags(tag)
    if not region or region in _REGIONS_WITH_BOTH_ORDERS:
        return None
    if region in _MONTH_FIRST_REGIONS:
        return "month_first"
    leave_the_loop()
    from babel.core import get_global

    main_language, main_script, _ = _subtags(get_global("likely_subtags").get(f"und_{region}", "en"))
    locale = _load(language, script, region) or _load(main_language, main_script, region)
    if locale is None:
        return None
    day_and_month = locale.datetime_skeletons["Md"].pattern.replace("L", "M")
    if day_and_month.index("d") < day_and_month.index("M"):
        return "day_first"
    # Month first is also what CLDR falls back on for a language that it has little data for.
    return "year_first" if locale.date_formats["short"].pattern.startswith("y") else None


@lru_cache(maxsize=256)
def decimal_mark(tag: str | None) -> str | None:
    locale = babel_locale(tag)
    # CLDR has a comma for South African English, where the point is at least as common.
    if locale is None or str(locale) == "en_ZA":
        return None
    return str(locale.number_symbols["latn"]["decimal"])


def writes_24_hours(tag: str | None) -> bool:
    """English speakers write 2:30 for the afternoon even where their timetables do not."""
    locale = babel_locale(tag)
    return locale is not None and locale.language != "en" and "H" in locale.time_formats["short"].pattern


def _subtags(tag: str | None) -> tuple[str, str, str]:
    match = _TAG.match((tag or "").strip())
    language, script, region = match.groups("") if match else ("", "", "")
    return language.lower(), script.title(), region.upper()


def _load(language: str, script: str, region: str) -> "Locale | None":
    """Only a locale of that very region. Babel names some with their script and others without."""
    if not language:
        return None
    leave_the_loop()
    from babel import Locale, localedata

    names = ("_".join(filter(None, subtags)) for subtags in ((language, script, region), (language, region)))
    return next((Locale.parse(name) for name in names if localedata.exists(name)), None)
