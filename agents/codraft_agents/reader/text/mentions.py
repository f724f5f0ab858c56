"""Finds the words of a text that have a type of their own: dates, amounts, addresses, names and the like."""

import re
from collections.abc import Iterator

import phonenumbers

from codraft_agents.reader.fields.targets import Kind
from codraft_agents.reader.span import Span
from codraft_agents.reader.text.addresses import find_addresses
from codraft_agents.reader.text.letter import Letter
from codraft_agents.reader.text.names import find_names
from codraft_contracts.written import Writer, find_dates, find_numbers, find_times

Mentions = dict[Kind, list[Span]]

_EMAIL = re.compile(r"(?<![\w.+'-])\w[\w.+'-]{0,63}@[\w-]{1,63}(?:\.[\w-]{1,63}){1,6}")
_URL = re.compile(
    r"""(?:https?://|www\.|(?<![\w@.-])[\w-]{2,63}(?:\.[\w-]{2,63}){0,3}\.(?:com|org|net|io|dev|edu|gov)\b)"""
    r"""(?:[^\s<>"\u201d\]]{0,500}[^\s<>"\u201d\].,;:!?)'])?"""
)
_IDENTIFIER = re.compile(r"(?<![\w$€£])(?<!\d[,.])(?=[\w./-]{0,40}\d)[^\W_]+(?:[-/._][^\W_]+)*")
_PHONE_LIKE = re.compile(
    r"(?<![\w$.,/-])\+?\(?\d[\d ().-]{5,22}\d(?:,? ?(?:x|ext\.?|extension) ?\d{1,6})?(?![\w/-])", re.I
)
_SOCIAL_SECURITY_OR_TAX = re.compile(r"\d{3}-\d\d-\d{4}|\d\d-\d{7}|\d{5}-\d{4}|\d+\.\d+")
_BETWEEN_DATE_AND_TIME = re.compile(r",?\s*(?:at|on|around|at about|@|T)?\s*")
SHORTEST_IDENTIFIER = 3


def find_mentions(letter: Letter, writer: Writer) -> Mentions:
    """The surer kinds take their words first, so that the digits of a date are not also an amount."""
    text, taken = letter.text, bytearray(len(letter.text))

    def free(spans: Iterator[Span] | list[Span], *, take: bool = True) -> list[Span]:
        found = [span for span in spans if not any(taken[span.start : span.end])]
        for span in found if take else ():
            taken[span.start : span.end] = b"\1" * (span.end - span.start)
        return [span for span in found if not letter.is_about_the_recipient(span)]

    mentions = {
        Kind.EMAIL: free(_matches(_EMAIL, text)),
        Kind.URL: free(_matches(_URL, text)),
        Kind.DATE: free([Span(found.start, found.end) for found in find_dates(text, writer)]),
        Kind.TIME: free([Span(found.start, found.end) for found in find_times(text)]),
        Kind.ADDRESS: free(find_addresses(letter)),
    }
    identifiers = [span for span in _matches(_IDENTIFIER, text) if span.end - span.start >= SHORTEST_IDENTIFIER]
    identifiers = free(identifiers, take=False)
    mentions[Kind.PHONE] = free(_phones(text, writer))
    # A run of digits may be a phone number or an id, but a part of a phone number is no id.
    mentions[Kind.IDENTIFIER] = [span for span in identifiers if span in mentions[Kind.PHONE] or not taken[span.start]]
    mentions[Kind.NUMBER] = free([Span(found.start, found.end) for found in find_numbers(text, writer)], take=False)
    mentions[Kind.PERSON] = free(find_names(letter), take=False)
    mentions[Kind.DATE_AND_TIME] = list(_moments(text, mentions[Kind.DATE], mentions[Kind.TIME]))
    return mentions


def _matches(pattern: re.Pattern[str], text: str) -> Iterator[Span]:
    return (Span(*match.span()) for match in pattern.finditer(text))


def _phones(text: str, writer: Writer) -> Iterator[Span]:
    """Numbers of a possible length at home or in North America. A number is kept as it was written."""
    regions = {*re.findall(r"[-_]([A-Z]{2})\b", writer.locale or ""), "US", "GB"}
    for span in _matches(_PHONE_LIKE, text):
        # Written from abroad, a number starts with 00 for the plus.
        written = re.sub("^00", "+", span.of(text))
        is_possible = any(phonenumbers.is_possible_number_string(written, region) for region in regions)
        if is_possible and not _SOCIAL_SECURITY_OR_TAX.fullmatch(written):
            has_open_bracket = written.count("(") > written.count(")")
            yield Span(span.start + has_open_bracket, span.end)


def _moments(text: str, dates: list[Span], times: list[Span]) -> Iterator[Span]:
    for date in dates:
        for time in times:
            first, second = sorted((date, time))
            if _BETWEEN_DATE_AND_TIME.fullmatch(text, first.end, second.start):
                yield Span(first.start, second.end)
