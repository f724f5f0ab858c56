"""One text with its dates and amounts found, and with what it shows of its own language and conventions."""

import re
from dataclasses import dataclass
from datetime import date
from functools import cached_property

from codraft_agents.layout.amounts import Amount, amounts_in, decimal_mark_of
from codraft_agents.layout.currencies import CURRENCY, currencies_of_countries
from codraft_agents.layout.dates import Order, WrittenDate, dates_in, order_shown_by
from codraft_agents.layout.grid import MOST_COLUMNS, Cell, Grid
from codraft_agents.layout.vocabulary import plain
from codraft_contracts.written import Writer

_WORDS_OF_A_LANGUAGE = {
    "en": "the|and|your|with|from|this|that|have|was|of|to|invoice|receipt|amount|due|thank|qty|number|tax|paid",
    "de": r"und|der|fur|rechnung\w*|betrag|mwst|menge|summe|gesamt\w*|vielen|kunden\w*|beleg\w*",
    "fr": "les|pour|votre|facture|montant|tva|ttc|quantite|merci|prix|paiement",
    "nl": r"het|voor|uw|factuur\w*|bedrag|btw|aantal|totaal|omschrijving|prijs",
    "es": "los|por|factura|fecha|importe|cantidad|gracias|precio|descripcion|pago",
    "it": "della|fattura|importo|quantita|totale|grazie|prezzo|descrizione",
    "pt": "fatura|quantidade|obrigado|preco|descricao|pagamento|emissao",
}
_FEWEST_WORDS_OF_A_LANGUAGE = 2
# A longer cell is a paragraph.
_CELL_CHARACTERS = 400


@dataclass(frozen=True)
class DateReading:
    """With several `days`, the person has to choose."""

    days: list[date]
    sure: bool


def _may_hold_a_value(cell: Cell) -> bool:
    return cell.rank < MOST_COLUMNS and len(cell.text) <= _CELL_CHARACTERS and bool(re.search(r"\d", cell.text))


class Document:
    """`dates` and `amounts` have only the cells that hold one. The digits of a date are no amount."""

    def __init__(self, text: str, today: date) -> None:
        self.text = text
        self.today = today
        self.grid = Grid(text)
        with_digits = [cell for cell in self.grid.cells if _may_hold_a_value(cell)]
        self.dates = {cell: found for cell in with_digits if (found := dates_in(cell.text, today))}
        undated = {cell: self.without_dates(cell) for cell in with_digits}
        self.decimal_mark = decimal_mark_of("\n".join(undated.values()))
        self.amounts: dict[Cell, list[Amount]] = {
            cell: amounts for cell, words in undated.items() if (amounts := amounts_in(words, self.decimal_mark))
        }

    def without_dates(self, cell: Cell) -> str:
        """Every other character keeps its place."""
        pieces, end = [], 0
        for found in self.dates.get(cell, ()):
            pieces += [cell.text[end : found.start], " " * (found.end - found.start)]
            end = found.end
        return "".join(pieces) + cell.text[end:]

    @cached_property
    def language(self) -> str:
        """English, unless another language has more of its words here."""
        words = plain(self.text)
        counts = {code: len(set(re.findall(rf"\b(?:{own})\b", words))) for code, own in _WORDS_OF_A_LANGUAGE.items()}
        likeliest = max(counts, key=counts.__getitem__)
        return likeliest if counts[likeliest] >= _FEWEST_WORDS_OF_A_LANGUAGE else "en"

    @cached_property
    def date_order(self) -> Order | None:
        """Only if the document settles it. French and Spanish with dollars may be from North America."""
        shown = order_shown_by([each for found in self.dates.values() for each in found], self.text)
        if shown:
            return shown.pop() if len(shown) == 1 else None
        return "day_first" if self.language != "en" and "$" not in self.text else None

    @cached_property
    def _likely_date_order(self) -> Order | None:
        """By the countries that it names. That is a hint only: a firm's software may come from anywhere."""
        currencies = currencies_of_countries(self.text)
        signs = set(CURRENCY.findall(self.text))
        if currencies == {"USD"} and signs <= {"$", "USD", "US$"}:
            return "month_first"
        is_elsewhere = currencies or signs & {"€", "EUR", "£", "GBP", "CHF", "₹", "INR", "Rs"}
        return "day_first" if is_elsewhere and not currencies & {"USD", "CAD", "JPY"} else None

    def read_date(self, written: WrittenDate) -> DateReading:
        sure = not written.may_be_year_first
        if len(written.readings) == 1:
            return DateReading(written.readings, sure)
        order = self.date_order
        if order is None and written.mark == "." and self._likely_date_order != "month_first":
            order = "day_first"
        if order is None:
            order, sure = self._likely_date_order, False
        day = written.in_order(order) if order else None
        return DateReading([day], sure) if day else DateReading(written.readings, False)

    def writer(self, time_zone: str | None) -> Writer:
        """Stands in for the person's locale, which says little about a document that somebody else wrote."""
        locale: str | None
        if self.date_order == "month_first":
            locale = "en-US"
        elif self.language != "en":
            locale = f"{self.language}-{self.language.upper()}" if self.date_order else self.language
        elif self.date_order:
            locale = "en-DE" if self.decimal_mark == "," else "en-GB"
        else:
            locale = None if self.decimal_mark == "," else "en"
        return Writer(self.today, locale, time_zone)
