from datetime import date

import pytest

from codraft_contracts.written import Writer, find_dates, read_date

TODAY = date(2027, 1, 13)  # A Wednesday.


def found(text, locale=None, past=None):
    spans = find_dates(text, Writer(TODAY, locale), past=past)
    return [(text[span.start : span.end], " ".join(map(str, span.readings))) for span in spans]


def whole(typed, locale=None, past=None):
    return " ".join(map(str, read_date(typed, Writer(TODAY, locale), past=past)))


@pytest.mark.parametrize(
    ("typed", "locale", "readings"),
    [
        ("March 3rd, 1990", None, "1990-03-03"),
        ("3 MARCH 1990", None, "1990-03-03"),
        ("3\xa0March\xa01990", None, "1990-03-03"),
        ("the third of March, 1990", None, "1990-03-03"),
        ("the 21st day of Sept. 1990", None, "1990-09-21"),
        ("03-Mar-90", None, "1990-03-03"),
        ("03MAR1990", None, "1990-03-03"),
        ("Mar 3, '90", None, "1990-03-03"),
        ("1990-03-04", "en-GB", "1990-03-04"),
        ("1990/3/4", None, "1990-03-04"),
        ("4/3/90", "en-US", "1990-04-03"),
        ("4/3/90", "en-GB", "1990-03-04"),
        ("4/3/90", None, "1990-03-04 1990-04-03"),
        ("4/3/40", "en-GB", "1940-03-04 2040-03-04"),
        ("27-01-15", None, "2027-01-15 2015-01-27"),
        ("4/4/1990", None, "1990-04-04"),
        ("13/4/1990", "en-US", "1990-04-13"),
        ("03.04.1990", "de-DE", "1990-04-03"),
        ("3. März 1990", "de", "1990-03-03"),
        ("1er août 1990", "fr", "1990-08-01"),
        ("3 de marzo de 1990", "es", "1990-03-03"),
        ("the 3rd of March", None, "2027-03-03 2026-03-03"),
        ("Tuesday, 5 Jan", None, "2027-01-05"),
        ("Thursday 3/4/2027", None, "2027-03-04"),
        ("tomorrow", None, "2027-01-14"),
        ("the day before yesterday", None, "2027-01-11"),
        ("last Tuesday", None, "2027-01-12"),
        ("last Wednesday", None, "2027-01-06"),
        ("next Friday", None, "2027-01-15"),
        ("next Wednesday", None, "2027-01-20"),
        ("Friday next week", None, "2027-01-22"),
        ("Friday", None, "2027-01-15 2027-01-08"),
        ("in two weeks", None, "2027-01-27"),
        ("3 months ago", None, "2026-10-13"),
        ("a week from tomorrow", None, "2027-01-21"),
        ("the end of next month", None, "2027-02-28"),
    ],
)
def test_a_date_is_read_alike_alone_and_in_a_sentence(typed, locale, readings):
    assert whole(typed, locale) == readings
    assert found(f"İ wrote 😀 that it was {typed}, I think.", locale) == [(typed, readings)]


@pytest.mark.parametrize(
    ("typed", "locale", "readings"),
    [
        ("15 1 2027", None, "2027-01-15"),
        ("2027 Jan 15", None, "2027-01-15"),
        ("20270115", None, "2027-01-15"),
        ("2027年1月15日", None, "2027-01-15"),
        ("4 July 1776.", None, "1776-07-04"),
        ("1.2.10", "de-DE", "2010-02-01"),
        ("übermorgen", "de", "2027-01-15"),
        ("dans 3 jours", "fr-FR", "2027-01-16"),
        ("3 Tage", "de", ""),
        ("nächste Woche", "de", ""),
        ("next week", None, ""),
        ("March 1990", None, ""),
        ("31 February 2027", None, ""),
        ("3 March 1990 or later", None, ""),
        ("soon", "kw-GB", ""),
    ],
)
def test_a_whole_value(typed, locale, readings):
    assert whole(typed, locale) == readings


@pytest.mark.parametrize(
    ("typed", "past", "reading"),
    [
        ("3 March", True, "2026-03-03"),
        ("3 January", False, "2028-01-03"),
        ("29 February", True, "2024-02-29"),
        ("3 March 30", True, "1930-03-03"),
        ("3 March 27", True, "1927-03-03"),
        ("3 January 27", True, "2027-01-03"),
        ("3 March 60", False, "2060-03-03"),
        ("3 March 26", False, "2026-03-03"),
        ("Friday", True, "2027-01-08"),
        ("Monday", False, "2027-01-18"),
    ],
)
def test_a_direction_settles_the_year(typed, past, reading):
    assert whole(typed, past=past) == reading


@pytest.mark.parametrize(
    ("locales", "readings"),
    [
        ("en-US es-US en_us fil-PH en-GU en-US-u-hc-h23", "2027-03-04"),
        ("en-GB en-AU en-IN en-DE de-CH sv-SE pt-BR es-419 sr-Latn-RS zh-Hant-HK", "2027-04-03"),
        ("en de en-CA fr-CA en-ZA en-KE ja-JP zh-CN zh-TW ko-KR hu-HU lt-LT en-JP", "2027-04-03 2027-03-04"),
        ("xx-YY und ../en - 12 root 😀 con nul", "2027-04-03 2027-03-04"),
    ],
)
def test_the_region_settles_the_order(locales, readings):
    assert {locale: whole("03/04/2027", locale) for locale in locales.split()} == dict.fromkeys(
        locales.split(), readings
    )


@pytest.mark.parametrize(
    "text",
    [
        "Call 555-12-34, 06.12.10.11.12, +49 30 12-03-45 or (415) 555-0132.",
        "SSN 123-45-6789, sort code 12-03-45, ref AB-2020-03-04, #12/03/20, 2020-03-04-17.",
        "Version 1.2.10, v10.11.12, firmware 2021.3.4 at 10.1.12.30",
        "It cost $3.04, 1,203.04 or 12.03, and 1/2 of it runs 24/7.",
        "You may 5 times ask. Section 3 may apply. May 5 people come? The first march was long.",
        "In March 1990, 12 marketers saw Jan 20% off at https://example.org/2020/03/04/today",
        "12 Sunday Street, or 5 May Road",
        "31 February 2027, or Friday 31 February",
    ],
)
def test_what_only_looks_like_a_date(text):
    assert found(text, "en-GB") == []


@pytest.mark.parametrize(
    ("text", "days"),
    [
        ("from 3 to 5 March 2028", ["2028-03-03", "2028-03-05"]),
        ("3\u20135 March 2028", ["2028-03-03", "2028-03-05"]),
        ("March 3-15, 2028", ["2028-03-03", "2028-03-15"]),
        ("March 3rd to the 5th", ["2027-03-03", "2027-03-05"]),
        ("28 December until 2 January 2030", ["2029-12-28", "2030-01-02"]),
        ("3/4/2028-5/4/2028", ["2028-04-03", "2028-04-05"]),
        ("on 5 Feb 14:30", ["2027-02-05"]),
        ("on 5 Feb, 20 guests, on 6 Feb 1500 more", ["2027-02-05", "2027-02-06"]),
        ("at 2027-01-15T09:30Z", ["2027-01-15"]),
        ("due 4/3, or by may 5 at the latest", ["2027-03-04", "2027-05-05"]),
        ("DOB:03/04/1990.", ["1990-04-03"]),
        ("Ines,1990-04-03,Leeds", ["1990-04-03"]),
        ("Room 12\nMarch 3, 2028", ["2028-03-03"]),
        ("Flat 12, March 3, 2028", ["2028-03-03"]),
    ],
)
def test_dates_among_other_numbers(text, days):
    assert [readings for _, readings in found(text, "en-GB", past=False)] == days
