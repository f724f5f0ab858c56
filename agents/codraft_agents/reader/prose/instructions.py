"""Claims from a short message, which is no letter but an instruction, or an answer to what the last reply asked.

"Make it urgent, due next Friday" and "Ines Ruiz" give a model too little to go on. They are read clause by clause.
"""

import re
from collections.abc import Iterator

from codraft_agents.reader.prose.choices import find_namings, scale_claims
from codraft_agents.reader.prose.claims import LABELLED, PLAIN, Claim
from codraft_agents.reader.prose.cues import cue, with_alike
from codraft_agents.reader.prose.inquiry import Inquiry
from codraft_agents.reader.prose.labelled import Labels
from codraft_agents.reader.prose.letter import Letter
from codraft_agents.reader.prose.phrases import trimmed
from codraft_agents.reader.prose.targets import Kind, Target
from codraft_agents.reader.prose.typed import TYPED_KINDS, typed_value
from codraft_agents.reader.prose.words import stems
from codraft_agents.reader.prose.yes_or_no import answer_value
from codraft_agents.reader.span import Span

BRIEF_WORDS = 30
BRIEF_LINES = 6
INSTRUCTED = 2 * PLAIN
LABEL_WORDS = 6

_FREE_TEXT = (Kind.PHRASE, Kind.PHRASES, Kind.SENTENCES, Kind.PERSON, Kind.ADDRESS, Kind.IDENTIFIER)
_BETWEEN_CLAUSES = re.compile(r"\s*(?:[,;]\s+(?:and\s+)?|\n|(?<=\w\w\w)\.\s+|\s(?:and|but)\s)\s*")
_OPENING = r"(?:(?:please|actually|oh|no|ok|okay|also|now|then|sorry|and|can you|could you)\b[,\s]*)*"
_SETS = re.compile(rf"{_OPENING}(?:(?:set|change|make|update|put|switch)\s+)?(?:(?:the|my|its)\s+)?", re.I)
_VERB = re.compile(r"\s*(?:(?:should be|will be|is now|is|are|was|to|as)\b|['\u2019]s\b|[:=])\s*", re.I)
_CLEARS = re.compile(
    rf"{_OPENING}(?:clear|remove|delete|empty|unset|drop)\s+(?:(?:the|my)\s+)?(.+?)(?: field)?[.!]?", re.I
)
_NAMES_IT = re.compile(rf"{_OPENING}(?:(?:call|name|rename|retitle|title) (?:it|this)(?: to| as)?)\s+", re.I)
_ANSWER_OPENING = re.compile(
    rf"{_OPENING}(?:(?:it['\u2019]?s|it is|that['\u2019]s|that is|I['\u2019]m|I am|this is|make it|use|(?:call|name) it"
    r"|remind me to|I (?:need|have|want) to|(?:add|create) an? \w+ to)\s+)?",
    re.I,
)
_NO_ANSWER = re.compile(
    r"\W*(?:(?:hi|hello|hey|thanks?|thank you|ok|okay|yes|no|nope|sure|skip|later|help|undo|stop|wait|great|good|cool"
    r"|perfect|never ?mind|nothing|done|submit|bye|go on|that['\u2019]s (?:all|it|wrong)"
    r"|there|it|that|you|very much|a lot|(?:I )?(?:don['\u2019]?t|do not) (?:know|have (?:one|it))"
    r"|(?:I['\u2019]m )?not sure|no idea|not (?:now|yet))\b\W*)*"
    r"|(?:what|why|how|who|where|which|can|could|is|are|do|does)\b.*\?",
    re.I | re.S,
)
_FILLER = stems("make set change mark put use actually ok okay also now then just instead need should really very not")
_YES_OR_NO = re.compile(r"(?:(yes|yeah|yep|y)|no|nope|n)\W*", re.I)


def is_brief(letter: Letter) -> bool:
    return len(letter.text.split()) <= BRIEF_WORDS and len(letter.lines) <= BRIEF_LINES and not letter.headers


class Instructions:
    """`claims` is what the message says outright, and `unexplained` its clauses that those do not account for."""

    def __init__(self, inquiry: Inquiry, labels: Labels, targets: list[Target], asked: list[Target]) -> None:
        self._inquiry, self._letter = inquiry, inquiry.letter
        self._labels, self._targets, self._asked = labels, targets, asked
        self._clauses = self._split()

    def claims(self) -> Iterator[Claim]:
        for position, clause in enumerate(self._clauses):
            if claim := self._set_or_clear(clause):
                yield self._with_what_follows(claim, self._clauses[position + 1 :])
            else:
                yield from self._by_shape(clause)

    def unexplained(self, claims: list[Claim]) -> list[Span]:
        """A clause is explained if it has no words beside values, their labels, and words such as "make it"."""

        def is_explained(clause: Span) -> bool:
            inside = [claim for claim in claims if claim.span.overlaps(clause)]
            known = _FILLER.union(*(with_alike(claim.target.label_terms | claim.target.terms) for claim in inside))
            words = (word for word in self._letter.words_in(clause) if word.stem not in known)
            is_used_up = all(any(claim.span.overlaps(word.span) for claim in inside) for word in words)
            return bool(inside and is_used_up) or bool(_NO_ANSWER.fullmatch(self._letter.at(clause)))

        return [clause for clause in self._clauses if not is_explained(clause)]

    def answers(self, won: list[Claim], required: list[Target]) -> Iterator[Claim]:
        """What is left over goes to the free text fields that were asked for, in the order of the asking.

        With no question before it, it is suggested for the form's one empty `required` field.
        """
        sure = [claim for claim in won if claim.is_sure]
        wanted = self._asked or (required if len(required) == 1 else [])
        waiting = [each for each in wanted if each.kind in _FREE_TEXT and all(c.target is not each for c in sure)]
        # A date or a choice may stand inside an answer, as in "call the bank tomorrow".
        left = self.unexplained(sure)
        left = [
            clause for clause in left if not any(c.target.kind in _FREE_TEXT and c.span.overlaps(clause) for c in sure)
        ]
        if not waiting or not left or _NO_ANSWER.fullmatch(self._letter.text.strip()):
            return
        are_neighbours = self._clauses.index(left[-1]) - self._clauses.index(left[0]) == len(left) - 1
        if len(waiting) == 1 and are_neighbours:
            left = [Span(left[0].start, left[-1].end)]
        is_a_guess = len(left) > len(waiting) or (len(left) < len(waiting) and not self._fits_only(waiting, left))
        for target, clause in zip(waiting, left, strict=False):
            opening = _ANSWER_OPENING.match(self._letter.text, *clause)
            if span := self._value_span(target, Span(opening.end() if opening else clause.start, clause.end)):
                yield self._claim(target, span, LABELLED, doubtful=is_a_guess or not self._asked)

    def _fits_only(self, waiting: list[Target], left: list[Span]) -> bool:
        """With more questions than answers, a name is still plainly the answer to the one that asks for a name."""
        names = self._inquiry.mentions[Kind.PERSON]
        return len(left) == 1 and waiting[0].kind is Kind.PERSON and any(left[0].holds(name) for name in names)

    def _split(self) -> list[Span]:
        """A comma inside a date, an address or a quotation parts nothing."""
        text, mentions = self._letter.text, self._inquiry.mentions
        whole = [*self._letter.quoted, *mentions[Kind.DATE], *mentions[Kind.ADDRESS], *mentions[Kind.NUMBER]]
        gaps = [Span(*gap.span()) for gap in _BETWEEN_CLAUSES.finditer(text)]
        gaps = [gap for gap in gaps if not any(span.overlaps(gap) for span in whole)]
        starts = [len(text) - len(text.lstrip()), *(gap.end for gap in gaps)]
        ends = [*(gap.start for gap in gaps), len(text.rstrip())]
        return [Span(start, end) for start, end in zip(starts, ends, strict=True) if start < end]

    def _set_or_clear(self, clause: Span) -> Claim | None:
        """ "Change the project to Apollo", "my phone is …", "call it …", "clear the due date"."""
        text = self._letter.text
        if (clears := _CLEARS.fullmatch(text, *clause)) and (target := self._named(clears[1])):
            return Claim(target, clause, None, LABELLED)
        if (names_it := _NAMES_IT.match(text, *clause)) and (target := self._named("title") or self._named("name")):
            return self._instructed(target, Span(names_it.end(), clause.end))
        start = opening.end() if (opening := _SETS.match(text, *clause)) else clause.start
        for verb in _VERB.finditer(text, start, clause.end):
            label = text[start : verb.start()]
            if 0 < len(label.split()) <= LABEL_WORDS and (target := self._named(label)):
                return self._instructed(target, Span(verb.end(), clause.end))
        return None

    def _named(self, label: str) -> Target | None:
        found = self._labels.exactly(label) or self._labels.loosely(label)
        for narrower in (
            [each for each in found if each in self._asked],
            [each for each in found if each.is_the_writers],
        ):
            if len(found) > 1 and narrower:
                found = narrower
        return found[0] if len(found) == 1 else None

    def _instructed(self, target: Target, words: Span) -> Claim | None:
        span = self._value_span(target, words)
        claim = self._claim(target, span, LABELLED) if span else None
        return claim if claim and claim.value is not None else None

    def _with_what_follows(self, claim: Claim, following: list[Span]) -> Claim:
        """ "Call it Salt and Pepper" does not end at "and", unless what follows is about another field."""
        end = claim.span.end
        is_quoted = claim.span in self._letter.quoted
        if (
            claim.value is None
            or is_quoted
            or claim.target.kind not in (Kind.PHRASE, Kind.PHRASES, Kind.SENTENCES, Kind.CHOICES)
        ):
            return claim
        for clause in following:
            is_on_a_new_line = "\n" in self._letter.text[end : clause.start]
            other_fields = [each for each in self._by_shape(clause) if each.target is not claim.target]
            if (
                is_on_a_new_line
                or other_fields
                or self._set_or_clear(clause)
                or _NO_ANSWER.fullmatch(self._letter.at(clause))
            ):
                break
            end = clause.end
        return self._instructed(claim.target, Span(claim.span.start, end)) or claim

    def _by_shape(self, clause: Span) -> Iterator[Claim]:
        """Dates, numbers and choices go to the field whose label stands by them, or else to one that was asked for."""
        letter = self._letter
        for target in self._targets:
            was_asked = target in self._asked
            # Of several fields that were asked for, the first gets the first value.
            rank = 1 - self._asked.index(target) / len(self._asked) if was_asked else 0
            if target.kind in TYPED_KINDS:
                mentions = self._inquiry.mentions[target.kind]
                is_the_only_field = all(other.kind is not target.kind for other in self._targets if other is not target)
                for span in (span for span in mentions if clause.holds(span)):
                    share, value = cue(letter, target, span, mentions), typed_value(self._inquiry, target, span)
                    is_alone = is_the_only_field and not self._has_other_words(clause, span)
                    if value is not None and (share >= 0.5 or was_asked or is_alone):
                        yield Claim(target, span, value, PLAIN + INSTRUCTED * share + 3 * len(self._asked) * rank)
            elif target.kind is Kind.CHOICE:
                yield from (claim for claim in self._choice_claims(target, clause) if clause.holds(claim.span))
            elif target.kind is Kind.YES_OR_NO and was_asked and (said := _YES_OR_NO.fullmatch(letter.text, *clause)):
                yield Claim(target, clause, answer_value(target, bool(said[1])), PLAIN + 3 * len(self._asked) * rank)

    def _choice_claims(self, target: Target, clause: Span) -> Iterator[Claim]:
        for claim in scale_claims(self._letter, target):
            yield Claim(target, claim.span, claim.value, PLAIN, claim.doubtful)
        for naming in find_namings(self._letter, target):
            share = cue(self._letter, target, naming.span, [])
            is_alone = naming.exact and not self._has_other_words(clause, naming.span)
            if is_alone or (naming.exact and share >= 0.5) or target in self._asked:
                yield Claim(target, naming.span, naming.value, PLAIN + INSTRUCTED * share + 3 * (target in self._asked))

    def _has_other_words(self, clause: Span, value: Span) -> bool:
        return any(not value.overlaps(word.span) and word.stem not in _FILLER for word in self._letter.words_in(clause))

    def _value_span(self, target: Target, words: Span) -> Span | None:
        quoted = (
            each
            for each in self._letter.quoted
            if words.holds(each) and words.end - words.start - 4 < each.end - each.start
        )
        if whole_quotation := next(quoted, None):
            return whole_quotation
        return (
            words
            if target.kind is Kind.SENTENCES and words.start < words.end
            else trimmed(self._letter, words, lead_in=False)
        )

    def _claim(self, target: Target, span: Span, score: float, *, doubtful: bool = False) -> Claim:
        return Claim(target, span, self._inquiry.value_of(target, self._letter.at(span)), score, doubtful)
