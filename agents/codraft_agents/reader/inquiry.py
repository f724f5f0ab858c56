"""One message being read. It chooses the few sentences that the large model reads for a field, and bounds that work."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from codraft_agents.reader.fields.cues import overlap
from codraft_agents.reader.fields.labels import Labels
from codraft_agents.reader.fields.questions import questions_for
from codraft_agents.reader.fields.targets import Kind, Target, targets_of
from codraft_agents.reader.messages import Request
from codraft_agents.reader.span import Span
from codraft_agents.reader.text.letter import Letter
from codraft_agents.reader.text.mentions import find_mentions
from codraft_contracts.written import Unreadable, Value, date_in_words, find_dates, read_date, read_value

if TYPE_CHECKING:
    from codraft_agents.reader.model.answering import Answerer, Answers
    from codraft_agents.reader.model.similarity import Similarity

# One question is asked of this share of the text, within these bounds.
QUESTION_SHARE = 0.45
QUESTION_TOKENS = (60, 220)
# All questions together may read the text this many times over, within these bounds, however many fields there are.
TOTAL_READINGS = 8
TOTAL_TOKENS = (1_500, 6_000)
TOKENS_OF_A_QUESTION = 12
# What a whole label in a sentence adds to their likeness, which is a cosine.
LABEL_LIKENESS = 0.4
MOST_WORDS_OF_A_NAME = 8


class Inquiry:
    """`asked` are the targets that the last reply asked for, and `sentences` those that may hold a value."""

    def __init__(self, request: Request, answerer: "Answerer", similarity: "Similarity") -> None:
        self.letter = letter = Letter(request.text)
        self.targets = targets_of(request.fields)
        self.asked = _asked(self.targets, request.asked)
        self.labels = Labels(self.targets)
        self.count_of_kind = Counter(target.kind for target in self.targets if not target.part_of)
        self.writer = request.writer
        self.similarity = similarity
        self.mentions = find_mentions(letter, request.writer)
        self.sentences = [
            sentence
            for sentence in letter.sentences
            if not letter.is_about_the_recipient(sentence) and not letter.is_farewell(sentence)
        ]
        self._answerer = answerer
        self._tokens = {sentence: answerer.count_tokens(letter.text, sentence) for sentence in letter.sentences}
        length = sum(self._tokens.values())
        self._question_tokens = _within(QUESTION_TOKENS, QUESTION_SHARE * length)
        self._tokens_left = _within(TOTAL_TOKENS, TOTAL_READINGS * length)
        self._attempts: Counter[Target] = Counter()
        self._likeness: dict[Target, dict[Span, float]] = {}

    @cached_property
    def dates_of_ranges(self) -> dict[Span, str]:
        """Dates that take their month or year from the other end of a range, as in "March 3 to 5, 2027", in full."""
        text = self.letter.text
        return {
            Span(found.start, found.end): date_in_words(found.readings[0])
            for found in find_dates(text, self.writer)
            if len(found.readings) == 1 and read_date(text[found.start : found.end], self.writer) != found.readings
        }

    def likeliest_first(self, targets: list[Target]) -> list[Target]:
        """Compares every target with every sentence. When the bound on work is reached, the unlikely go unasked."""
        texts = [self.letter.at(sentence) for sentence in self.sentences]
        present = [frozenset(word.stem for word in self.letter.words_in(sentence)) for sentence in self.sentences]
        cosines = self.similarity.between([target.topic for target in targets], texts)
        for target, row in zip(targets, cosines, strict=True):
            self._likeness[target] = {
                sentence: float(cosine) + LABEL_LIKENESS * overlap(target, its_stems)
                for sentence, cosine, its_stems in zip(self.sentences, row, present, strict=True)
            }
        return sorted(targets, key=lambda target: -max(self._likeness[target].values(), default=0))

    def likeness(self, target: Target, sentence: Span) -> float:
        return self._likeness[target].get(sentence, 0.0)

    def ask(self, target: Target, about: Sequence[Span] | None = None) -> "Answers | None":
        """Of the sentences that hold `about`, or else of all.

        Asked again, it uses other words and reads more. It gives None when it has no other words, or when the bound on
        work is reached.
        """
        attempt, questions = self._attempts[target], questions_for(target)
        self._attempts[target] += 1
        among = self.sentences if about is None else {self.letter.sentence_at(span.start) for span in about}
        chosen: list[Span] = []
        tokens_free = self._question_tokens * (1 + attempt)
        for sentence in sorted(among, key=lambda sentence: (-self.likeness(target, sentence), sentence)):
            if not chosen or self._tokens[sentence] <= tokens_free or (len(chosen) == 1 and about is not None):
                chosen.append(sentence)
                tokens_free -= self._tokens[sentence]
        if not chosen or attempt >= len(questions) or self._tokens_left <= 0:
            return None
        self._tokens_left -= sum(self._tokens[sentence] for sentence in chosen) + TOKENS_OF_A_QUESTION
        return self._answerer.ask(questions[attempt], self.letter.text, sorted(chosen))

    def value_of(self, target: Target, words: str) -> Any:
        """As the field's type. It may be `Ambiguous`, and is None if the field cannot take these words."""
        if target.kind is Kind.PERSON and len(words.split()) > MOST_WORDS_OF_A_NAME:
            return None
        if target.unit:
            words = re.sub(rf"(?<=\d) ?{re.escape(target.unit)}$", "", words, flags=re.I)
        result = read_value(target.field, words, self.writer)
        if isinstance(result, Unreadable):
            return None
        return result.value if isinstance(result, Value) else result


def _asked(targets: list[Target], paths: list[list[str]]) -> list[Target]:
    """Where several parts of a name or an address were asked for, the answer is likely to be the whole."""
    asked = [target for target in targets if target.field["path"] in paths]
    wholes = [target for target in targets if sum(part in asked for part in target.parts.values()) > 1]
    parts = [part for whole in wholes for part in whole.parts.values()]
    return [target for target in targets if target in wholes or (target in asked and target not in parts)]


def _within(bounds: tuple[int, int], amount: float) -> int:
    return max(bounds[0], min(bounds[1], round(amount)))
