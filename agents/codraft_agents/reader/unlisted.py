"""Words that a message gives outright for a choice on the page, and that name none of its present options."""

from codraft_agents.reader.fields.targets import Kind, Target
from codraft_agents.reader.inquiry import Inquiry
from codraft_agents.reader.short.clauses import clauses_of, is_short, value_in
from codraft_agents.reader.short.instructions import statement_in
from codraft_agents.reader.short.shapes import is_a_verdict
from codraft_agents.reader.span import Span
from codraft_contracts.written import find_labelled

MOST_WORDS_OF_AN_OPTION = 8


def unlisted_words(inquiry: Inquiry) -> dict[Target, Span]:
    letter, labels = inquiry.letter, inquiry.labels
    if not any(target.field.get("on_page") for target in inquiry.targets):
        return {}
    given: dict[Target, Span | None] = {}
    for pair in find_labelled(letter.message, lambda label: len(labels.exactly(label)) == 1):
        start = letter.message.rfind(pair.value, pair.start, pair.end)
        given.setdefault(labels.exactly(pair.label)[0], Span(start, start + len(pair.value)) if start >= 0 else None)
    for clause in clauses_of(inquiry) if is_short(letter) else ():
        if statement := statement_in(inquiry, clause):
            given[statement.target] = value_in(letter, statement.words, Kind.PHRASE)
    return {target: span for target, span in given.items() if span and _is_unlisted(inquiry, target, letter.at(span))}


def _is_unlisted(inquiry: Inquiry, target: Target, words: str) -> bool:
    could_be_an_option = len(words.split()) <= MOST_WORDS_OF_AN_OPTION and not is_a_verdict(words)
    return bool(target.field.get("on_page")) and could_be_an_option and inquiry.value_of(target, words) is None
