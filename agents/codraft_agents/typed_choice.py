"""People often type their answer to a question that has buttons, and only the part that tells the choices apart."""

import re

from codraft_agents.findings import Unsettled
from codraft_contracts.written import Ambiguous, Unreadable, Value, Writer, read_value

_AROUND_AN_ANSWER = {"i", "mean", "meant", "it", "s", "is", "the", "in", "of", "please", "th", "st", "nd", "rd"}


def typed_choice(questions: list[Unsettled], text: str) -> tuple[Unsettled, str] | None:
    """The first question with exactly one choice that has all the words typed: "pm" for "2:30 pm"."""
    typed = _words(text) - _AROUND_AN_ANSWER
    for question in questions:
        fitting = [choice for choice in question.choices if typed <= _words(choice)]
        if typed and len(fitting) == 1:
            return question, fitting[0]
    return None


def value_chosen(question: Unsettled, choice: str, writer: Writer) -> Value | Ambiguous | Unreadable:
    if question.values and choice in question.choices:
        return Value(question.values[question.choices.index(choice)])
    return read_value(question.field, choice, writer)


def _words(text: str) -> set[str]:
    return set(re.findall(r"\d+(?:[.,]\d+)*|[^\W\d]+", re.sub(r"\b([ap])\.m\b", r"\1m", text.casefold())))
