"""A message as sentences, with the parts that an e-mail has: headers, a greeting and a signature."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import pairwise

from codraft_agents.reader.span import Span
from codraft_agents.reader.text.words import Word, content_words

# A line this long that stops in mid-sentence was wrapped by a mail program.
WRAPPED_LINE_CHARACTERS = 55
# A longer stretch with no full stop is cut at a space, so that the model can read every part of it.
SENTENCE_CHARACTERS = 700
SIGNATURE_LINES = 8
HEADING_CHARACTERS = 60
HEADING_REACH_LINES = 12

_DECORATION = re.compile(r"^[> \t]*>|\*\*|[\ufeff\u200b\xa0\r]", re.M)
_LINE = re.compile(r"\S(?:.*\S)?")
_STARTS_AN_ITEM = re.compile(r"[-*•]\s|\d{1,2}[.)]\s|[^\s:,.][^:,.\n]{0,40}:(?:\s|$)")
_LABEL_AND_VALUE = re.compile(r"[^:=]{1,60}[:=]\s*\S")
_FULL_STOP = re.compile(r"""[.!?]+["\u201d\u2019')]*(?=\s+["\u201c(]?[^\sa-z])""")
_ABBREVIATION = re.compile(
    r"(?:\b(?:Mr|Mrs|Ms|Mx|Dr|Prof|St|Ave|Rd|Apt|Ste|No|Tel|ext|vs|approx|Jan|Feb|Mar|Apr|Jun|Jul|Aug|Sept?|Oct|Nov|Dec)"
    r"|(?<![\w@/-])[A-Z]|\b\w\.\w|Ph\.D|(?:^|[:\"\u201c]|\.\s)\s*\d{1,2})$"
)
_HEADER = re.compile(r"(from|to|cc|bcc|reply-to|sent|date|subject|re):\s*", re.I)
_GREETING = re.compile(r"(?:dear|hi|hello|hey|good (?:morning|afternoon|evening)|to whom)\b[^,:!\n]{0,60}[,:!]?$", re.I)
_FAREWELL = re.compile(
    r"(?:(?:yours |with |many |kind(?:est)? |warm(?:est)? |best |all the )*"
    r"(?:sincerely|regards|thanks|thank you|best|cheers|faithfully|truly|respectfully|warmly|gratitude|wishes|yours)"
    r"(?: yours| again| so much| in advance)?[,.!]?|--)$",
    re.I,
)
_BARE_NAME = re.compile(r"(?:[-\u2013\u2014] ?)?[A-Z][\w'\u2019-]+(?: [A-Z][\w'\u2019.-]+){0,3}(?<!\.)")
_QUOTED = re.compile(
    r"""(?<!\w)"([^"\s][^"]{0,1500})"|\u201c([^\u201d]{1,1500})\u201d|(?<!\w)'([^'\s][^'\n]{0,200})'(?!\w)"""
)
_CLAUSE_BREAK = re.compile(
    r"[;()]|,\s+(?:(?:and|but)\s+)?|\s(?:but|although|though|however|and (?=(?:I|we|my|our|he|she|it|the)\b))"
)


class Letter:
    """`text` is the message with quoting marks and Markdown blanked, so a span is the same in both."""

    def __init__(self, message: str) -> None:
        self.message = message
        self.text = _DECORATION.sub(lambda match: " " * len(match[0]), message)
        self.lines = [Span(*match.span()) for match in _LINE.finditer(self.text)]
        self.sentences = [sentence for line in self._unwrapped_lines() for sentence in self._sentences_in(line)]
        self.words = content_words(self.text)
        self.quoted = [Span(*match.span(match.lastindex or 0)) for match in _QUOTED.finditer(self.text)]
        self.headers = self._headers()
        self.signature = self._signature()
        self._sentence_starts = [sentence.start for sentence in self.sentences]
        self._word_starts = [word.span.start for word in self.words]

    def at(self, span: Span) -> str:
        """On one line."""
        return " ".join(span.of(self.text).split())

    def sentence_at(self, position: int) -> Span:
        return self.sentences[max(0, bisect_right(self._sentence_starts, position) - 1)]

    def clause_around(self, span: Span) -> Span:
        start, end = self.sentence_at(span.start).start, self.sentence_at(span.end - 1).end
        for gap in _CLAUSE_BREAK.finditer(self.text, start, end):
            if gap.end() <= span.start:
                start = gap.end()
            elif gap.start() >= span.end:
                return Span(start, gap.start())
        return Span(start, end)

    def words_in(self, span: Span) -> list[Word]:
        first, past = (bisect_right(self._word_starts, position - 1) for position in span)
        return self.words[first:past]

    def is_about_the_recipient(self, span: Span) -> bool:
        """Whether it is in the greeting, or in a header that says to whom or when the e-mail was sent."""
        headers = (value for name, value in self.headers.items() if name not in ("from", "reply-to", "subject", "re"))
        greeting = _GREETING.match(self.at(self.sentence_at(span.start)))
        return bool(greeting) or any(header.overlaps(span) for header in headers)

    def heading_above(self, position: int) -> str:
        """The line that opens the run of "Label: value" lines in which `position` is, if it is short."""
        earlier = self.lines[: bisect_right(self.lines, (position, len(self.text)))][-HEADING_REACH_LINES:]
        for line, below in reversed(list(pairwise(earlier))):
            words = self.at(line)
            if not _LABEL_AND_VALUE.match(words):
                return words if len(words) <= HEADING_CHARACTERS else ""
            if self.text.count("\n", line.end, below.start) > 1:
                break
        return ""

    def is_farewell(self, sentence: Span) -> bool:
        return bool(_FAREWELL.match(self.at(sentence)))

    def in_one_paragraph(self, first: Span, second: Span) -> bool:
        return "\n" not in self.text[first.end : second.start]

    def _unwrapped_lines(self) -> list[Span]:
        joined: list[Span] = []
        for before, line in zip([None, *self.lines], self.lines, strict=False):
            if before and self._is_wrapped(before, line):
                joined[-1] = Span(joined[-1].start, line.end)
            else:
                joined.append(line)
        return joined

    def _is_wrapped(self, line: Span, following: Span) -> bool:
        return (
            self.text.count("\n", line.end, following.start) == 1
            and line.end - line.start >= WRAPPED_LINE_CHARACTERS
            and not _HEADER.match(self.text, line.start)
            and not _STARTS_AN_ITEM.match(self.text, following.start)
        )

    def _sentences_in(self, line: Span) -> Iterator[Span]:
        start = line.start
        stops = [
            stop.end()
            for stop in _FULL_STOP.finditer(self.text, *line)
            if not _ABBREVIATION.search(self.text[max(line.start, stop.start() - 8) : stop.start()])
        ]
        for stop in [*stops, line.end]:
            while start < stop:
                if self.text[start].isspace():
                    start += 1
                    continue
                end = min(stop, start + SENTENCE_CHARACTERS)
                if end < stop and (space := self.text.rfind(" ", start, end)) > start:
                    end = space
                yield Span(start, end)
                start = end

    def _headers(self) -> dict[str, Span]:
        """By name. A line such as "Date: …" alone is no header: it takes a From or a Subject beside it."""
        found: dict[str, Span] = {}
        for line in self.lines:
            if header := _HEADER.match(self.text, *line):
                found.setdefault(header[1].lower(), Span(header.end(), line.end))
            elif found:
                break
        is_mail = "subject" in found or "re" in found or ("from" in found and "@" in self.at(found["from"]))
        return found if is_mail else {}

    def _signature(self) -> list[Span]:
        """The short lines after the first farewell, or else a last paragraph that starts with a bare name."""
        for number, line in enumerate(self.lines):
            following = self.lines[number + 1 : number + 1 + SIGNATURE_LINES]
            if self.is_farewell(line) and following and not self.is_farewell(following[0]):
                ends = (n for n, each in enumerate(following) if each.end - each.start > 2 * WRAPPED_LINE_CHARACTERS)
                return following[: next(ends, None)]
        last_gap = max((gap.start() for gap in re.finditer(r"\n *\n", self.text.rstrip())), default=0)
        last_paragraph = [line for line in self.lines if line.start >= last_gap]
        is_a_bare_name = 0 < len(last_paragraph) < len(self.lines) and _BARE_NAME.fullmatch(self.at(last_paragraph[0]))
        return last_paragraph[:SIGNATURE_LINES] if is_a_bare_name else []
