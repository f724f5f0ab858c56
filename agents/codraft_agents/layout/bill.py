"""A document as an invoice or a receipt, if it is one."""

import re
from functools import cached_property

from codraft_agents.layout.columns import is_item_header
from codraft_agents.layout.document import Document
from codraft_agents.layout.identity import Identity
from codraft_agents.layout.parties import Parties, parties_of
from codraft_agents.layout.totals import Totals
from codraft_agents.layout.vocabulary import Meaning

_NOT_YET_OR_NO_LONGER_OWED = re.compile(
    r"^\W*(?:credit (?:note|memo)|gutschrift|avoir|creditnota|refund)\b", re.I | re.M
)
_SUMS = (Meaning.GRAND_TOTAL, Meaning.TOTAL, Meaning.DUE, Meaning.PAID)
_STEPS = (Meaning.SUBTOTAL, Meaning.TAX, Meaning.CASH, Meaning.CHANGE, Meaning.TENDER)
_FEWEST_PRICES = 3
_SMALL_WORDS_OF_A_SENTENCE = 5
_FIRST_PERSON = re.compile(r"\b(?:I|[Mm]y) [a-z]")


class Bill:
    def __init__(self, document: Document) -> None:
        self.document = document
        self.totals = Totals(document)
        self.identity = Identity(document)

    @cached_property
    def parties(self) -> Parties:
        return parties_of(self.document)

    @property
    def is_a_credit_note(self) -> bool:
        return bool(_NOT_YET_OR_NO_LONGER_OWED.search(self.document.text, 0, 600))

    @cached_property
    def is_several(self) -> bool:
        return self.identity.has_several_numbers or self.totals.has_several

    @cached_property
    def is_prose(self) -> bool:
        """Whether most of the document is in sentences."""
        in_sentences = sum(len(cell.text) for cell in self.document.grid.cells if _is_in_a_sentence(cell.text))
        return 2 * in_sentences > sum(len(cell.text) for cell in self.document.grid.cells)

    @cached_property
    def is_one(self) -> bool:
        """Whether the document is a bill at all. A letter that gives an invoice's number and its total is not."""
        totals, identity = self.totals, self.identity
        if not identity.titles and self.is_prose and _FIRST_PERSON.search(self.document.text):
            return False
        prices = sum(each.amount.is_money and not _is_in_a_sentence(each.cell.text) for each in totals.figures)
        is_named = bool(identity.titles) or identity.has_own_number
        has_steps, sums = bool(totals.meaning(*_STEPS)), len(totals.meaning(*_SUMS))
        if not sums:
            return (is_named and prices > 0) or (has_steps and prices >= _FEWEST_PRICES)
        if is_named or has_steps or sums > 1 or prices >= _FEWEST_PRICES:
            return True
        return any(map(is_item_header, self.document.grid.lines))


def _is_in_a_sentence(words: str) -> bool:
    return sum(word.islower() for word in words[:200].split()) >= _SMALL_WORDS_OF_A_SENTENCE
