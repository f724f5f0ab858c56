"""What a bill costs. Labels name the candidates, and arithmetic decides among them."""

import re
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property

from codraft_agents.layout.amounts import Amount
from codraft_agents.layout.currencies import CURRENCY, codes_of, currency_of
from codraft_agents.layout.document import Document
from codraft_agents.layout.grid import Cell, Fact
from codraft_agents.layout.labels import Label, label_of
from codraft_agents.layout.vocabulary import AMOUNTS, Meaning

# Each line of a bill is rounded by itself.
ROUNDING = Decimal("0.021")
_MOST_TERMS = 8
_MOST_CANDIDATES = 24
_LINES_AFTER_A_TOTAL = 5
_HIGHEST_TAX_SHARE = Decimal("0.3")
_PERCENTAGE = re.compile(r"(\d\d?(?:[.,]\d{1,3})?) ?%")
_STATED = (Meaning.GRAND_TOTAL, Meaning.TOTAL)
_FINAL = (*_STATED, Meaning.DUE, Meaning.PAID, Meaning.TENDER)
_SETTLEMENT = (Meaning.PAID, Meaning.TENDER, Meaning.CASH, Meaning.CHANGE, Meaning.CARRIED)


@dataclass(frozen=True)
class Figure:
    """An amount with its label. `beside` are the other amounts that the label has, as in a row of totals."""

    amount: Amount
    cell: Cell
    label: Label | None
    beside: tuple[Amount, ...] = ()

    @property
    def value(self) -> Decimal:
        return self.amount.value

    @property
    def meaning(self) -> Meaning | None:
        return self.label.meaning if self.label else None

    def fact(self, *, sure: bool) -> Fact[Decimal]:
        start = self.cell.start + self.amount.start
        start = self.label.quote_start(start) if self.label else start
        return Fact(self.value, start, self.cell.start + self.amount.end, sure and self.amount.is_clear)


def is_close(one: Decimal, other: Decimal) -> bool:
    return abs(one - other) <= ROUNDING


class Totals:
    """`figures` are in the order of the text."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self.figures = _figures(document)

    def meaning(self, *meanings: Meaning) -> list[Figure]:
        return [figure for figure in self.figures if figure.meaning in meanings]

    def only(self, meaning: Meaning) -> Fact[Decimal] | None:
        """The last amount under such a label, which is sure if no other differs."""
        found = self.meaning(meaning)
        return found[-1].fact(sure=len({each.value for each in found}) == 1 and not found[-1].beside) if found else None

    @property
    def total(self) -> Fact[Decimal] | None:
        """With tax, and before any payment."""
        return self._total[0].fact(sure=self._total[1]) if self._total else None

    @property
    def has_several(self) -> bool:
        """Whether pages end in different totals, none of which is a step towards another."""
        if not self._total or self._total[1]:
            return False
        best, lines = self._total[0], self._document.grid.lines
        finals = self.meaning(*_FINAL)[-_MOST_CANDIDATES:]
        return any(
            each.meaning is best.meaning
            and each.value != best.value
            and lines[each.cell.line].page != lines[best.cell.line].page
            and not self._leads_on(each, finals)
            for each in finals
        )

    @property
    def tax(self) -> Fact[Decimal] | None:
        """Several taxes whose sum is not printed give that sum, as a suggestion."""
        taxes = self.meaning(Meaning.TAX)[-_MOST_CANDIDATES:]
        if not taxes or not self._total:
            return self.only(Meaning.TAX)
        total = self._total[0].value
        nets = {each.value for each in self.meaning(Meaning.SUBTOTAL, Meaning.TOTAL)}
        for tax in reversed(taxes):
            if tax.value and any(is_close(net + tax.value, total) for net in nets):
                return tax.fact(sure=True)
        plausible = [tax for tax in taxes if 0 <= tax.value <= _HIGHEST_TAX_SHARE * total]
        if len({tax.value for tax in plausible}) == 1 and (len(plausible) == 1 or not self._adds_up(self._total[0])):
            return plausible[-1].fact(sure=len(taxes) == 1 and plausible[-1].amount.is_money and not taxes[0].beside)
        together = sum((tax.value for tax in plausible), Decimal(0))
        if len(plausible) > 1 and any(is_close(net + together, total) for net in nets):
            return Fact(together, plausible[0].fact(sure=False).start, plausible[-1].fact(sure=False).end, sure=False)
        return plausible[-1].fact(sure=False) if plausible else None

    @property
    def currency(self) -> Fact[str] | None:
        """That of the total or its label, or else the document's only one."""
        text = self._document.text
        signs = list(CURRENCY.finditer(text))
        if not signs:
            return None
        sign, is_the_totals = signs[0], False
        if self._total:
            line = self._document.grid.lines[self._total[0].cell.line]
            own = self._total[0].amount.currency
            beside = [each for each in signs if line.start <= each.start() < line.end and own in ("", each[0])]
            sign, is_the_totals = (beside[-1], self._total[1]) if beside else (sign, False)
        code, is_known = currency_of(sign[0], text)
        is_the_only = all(code in codes_of(each[0]) for each in signs)
        start = max(text.rfind(mark, 0, sign.start()) for mark in "\t\n\f") + 1
        cell = next(each for each in self._document.grid.cells if each.end > sign.start())
        start, end = max(start, sign.start() - 40), min(cell.end, sign.end() + 40)
        return Fact(code, start, end, is_known and (is_the_totals or is_the_only))

    @cached_property
    def _total(self) -> tuple[Figure, bool] | None:
        # A payment of the previous balance says nothing about this bill.
        earlier = {each.value for each in self.meaning(Meaning.CARRIED)}
        finals = [each for each in self.meaning(*_FINAL) if each.value]
        finals = [each for each in finals if each.meaning is not Meaning.PAID or abs(each.value) not in earlier]
        if any(each.amount.is_money for each in finals):
            # "Total 3" counts the items.
            finals = [each for each in finals if each.amount.is_money or self._adds_up(each)]
        is_whole = len(finals) <= _MOST_CANDIDATES
        finals = finals if is_whole else finals[: _MOST_CANDIDATES // 2] + finals[-_MOST_CANDIDATES // 2 :]
        steps = {each.value for each in finals if self._leads_on(each, finals)}
        finals = [each for each in finals if each.value not in steps] or finals
        for meanings in (_STATED, (Meaning.DUE,), (Meaning.PAID, Meaning.TENDER)):
            if candidates := [each for each in finals if each.meaning in meanings]:
                best = max(candidates, key=lambda each: (self._support(each, finals), abs(each.value), each.cell.line))
                if best.meaning is Meaning.TOTAL and (with_tax := self._with_tax_after(best)):
                    return with_tax, False
                return best, is_whole and self._is_beyond_doubt(best, candidates, finals)
        return self._unnamed_total()

    def _with_tax_after(self, total: Figure) -> Figure | None:
        """If a tax under a total is charged on top of it: their sum, whatever its label, or else that total."""
        for tax in self._additions:
            if tax.meaning is Meaning.TAX and tax.value and 0 < tax.cell.line - total.cell.line <= _LINES_AFTER_A_TOTAL:
                later = (each for each in self.figures if each.cell.line > tax.cell.line and each.meaning is None)
                if gross := next((each for each in later if is_close(each.value, total.value + tax.value)), None):
                    return gross
                rate = _PERCENTAGE.search(self._document.grid.lines[tax.cell.line].text[:200])
                share = Decimal(rate[1].replace(",", ".")) / 100 if rate else 0
                if share and abs(total.value * share - tax.value) < abs(total.value * share / (1 + share) - tax.value):
                    return total
        return None

    def _support(self, figure: Figure, finals: list[Figure]) -> int:
        is_settled = any(
            other.meaning not in _STATED and other.meaning != figure.meaning and abs(other.value) == figure.value
            for other in finals
        )
        return 2 * (figure.meaning is Meaning.GRAND_TOTAL) + 2 * is_settled + self._adds_up(figure)

    def _is_beyond_doubt(self, best: Figure, candidates: list[Figure], finals: list[Figure]) -> bool:
        support = self._support(best, finals)
        rivals = [each for each in candidates if each.value != best.value]
        if any(each.meaning is best.meaning for each in rivals):
            return False
        if best.value < 0 or any(self._support(each, finals) + 2 > support for each in rivals):
            return False
        if any(abs(each.value) > best.value + ROUNDING for each in finals):
            return False
        if any(each.value > best.value or each.currency not in ("", best.amount.currency) for each in best.beside):
            return False
        if best.meaning not in _STATED:
            # What is due or was paid is the whole only where nothing else was.
            others = [each for each in self.meaning(*_SETTLEMENT, Meaning.DUE) if each.value and each.amount.is_money]
            if any(abs(each.value) != best.value for each in others):
                return False
        if self._adds_up(best):
            return best.meaning is not Meaning.TOTAL or support > 1 or not self._has_more_after(best)
        if not best.amount.is_money and any(each.amount.is_money and each.value > best.value for each in self.figures):
            return False
        is_repeated = sum(abs(each.value) == best.value for each in finals) > 1
        if self.meaning(Meaning.SUBTOTAL) and not is_repeated:
            return False
        return best.meaning is Meaning.GRAND_TOTAL or not self._has_more_after(best)

    def _has_more_after(self, total: Figure) -> bool:
        """A larger amount just under a total may be the real one, under a label that is not known."""
        return any(
            0 < each.cell.line - total.cell.line <= _LINES_AFTER_A_TOTAL
            and each.amount.is_money
            and each.value > total.value
            and each.meaning not in (Meaning.CASH, Meaning.CHANGE)
            for each in self.figures
        )

    def _adds_up(self, total: Figure) -> bool:
        """Whether a subtotal and what follows it, or the amounts above, or the cash less the change, come to it."""
        if any(_can_reach(total.value - net.value, self._terms(net, total)) for net in self._nets):
            return True
        if total.beside and _can_reach(total.value, [each.value for each in total.beside]):
            return True
        return total.value in self._sums

    @cached_property
    def _nets(self) -> list[Figure]:
        return self.meaning(Meaning.SUBTOTAL)[-_MOST_TERMS:]

    @cached_property
    def _sums(self) -> set[Decimal]:
        cash, change = self.meaning(Meaning.CASH)[-1:], self.meaning(Meaning.CHANGE)[-1:]
        sums = {given.value - abs(back.value) for given in cash for back in change}
        subtotals = sum((each.value for each in self._nets), Decimal(0))
        return sums | {subtotals + sum(each.value for each in self.meaning(Meaning.TAX))} if self._nets else sums

    @cached_property
    def _last_of_lines(self) -> dict[int, Figure]:
        return {each.cell.line: each for each in self.figures if each.amount.is_money or each.meaning}

    @cached_property
    def _additions(self) -> list[Figure]:
        return self.meaning(Meaning.TAX, Meaning.ADJUSTMENT)[-_MOST_TERMS:]

    def _terms(self, first: Figure, last: Figure) -> list[Decimal]:
        """What may be added to one figure to give a later one. A discount is often printed with no minus."""
        lines = range(first.cell.line + 1, min(last.cell.line, first.cell.line + 2 * _MOST_TERMS))
        between = [self._last_of_lines[line] for line in lines if line in self._last_of_lines]
        terms = [each for each in between if each.meaning not in (*_SETTLEMENT, Meaning.DUE)]
        return [each.value for each in dict.fromkeys(terms + self._additions)]

    def _leads_on(self, figure: Figure, finals: list[Figure]) -> bool:
        """Whether it is a step towards another candidate: a total before tax or a tip, or the total of a section."""
        if figure.meaning is not Meaning.TOTAL:
            return False
        sections = [each.value for each in finals if each.meaning is Meaning.TOTAL and each.value != figure.value]
        for other in finals:
            gap, is_a_payment = other.value - figure.value, other.meaning in (Meaning.PAID, Meaning.TENDER)
            if is_close(other.value, figure.value) or (is_a_payment and gap < 0):
                continue
            if gap > 0 and not is_a_payment:
                rest = [each for each in sections if each != other.value]
                if _can_reach(gap, self._terms(figure, other), signs=(1,)) or _can_reach(gap, rest, signs=(1,)):
                    return True
            elif other.cell.line > figure.cell.line:
                after = [each for each in self._additions if figure.cell.line < each.cell.line < other.cell.line]
                if _can_reach(gap, [each.value for each in after]):
                    return True
        return False

    def _unnamed_total(self) -> tuple[Figure, bool] | None:
        """An "Amount", or the largest sum of money."""
        if named := self.meaning(Meaning.AMOUNT):
            best = max(named, key=lambda each: each.value)
            is_largest = all(each.value <= best.value for each in self.figures if each.amount.is_money)
            return best, len(named) == 1 and is_largest and best.amount.is_money and not self.meaning(Meaning.TAX)
        money = [each for each in self.figures if each.amount.is_money and each.meaning not in _SETTLEMENT]
        return (max(money, key=lambda each: abs(each.value)), False) if money else None


def _can_reach(gap: Decimal, terms: list[Decimal], signs: tuple[int, ...] = (1, -1)) -> bool:
    """Whether some of the terms come to `gap`."""
    sums = {Decimal(0)}
    for term in terms[: _MOST_TERMS if len(signs) == 1 else _MOST_TERMS - 2]:
        sums |= {reached + sign * term for reached in sums for sign in signs}
    return any(is_close(reached, gap) for reached in sums)


def _figures(document: Document) -> list[Figure]:
    """A label with several amounts gets one figure: the last sum of money, or for a tax the smallest."""
    groups: dict[object, list[Figure]] = {}
    for cell, amounts in document.amounts.items():
        for amount, previous_end in zip(amounts, [0, *(each.end for each in amounts)], strict=False):
            label = label_of(document, cell, amount.start, previous_end, AMOUNTS)
            if label and label.meaning and not _stands_alone(document, cell, amount, label):
                label = replace(label, meaning=None)
            key = (label.cell, label.meaning) if label and label.meaning else (cell, amount.start)
            groups.setdefault(key, []).append(Figure(amount, cell, label))
    figures = []
    for group in groups.values():
        group = [each for each in group if each.amount.is_money] or group
        chosen = min(group, key=lambda each: abs(each.value)) if group[0].meaning is Meaning.TAX else group[-1]
        figures.append(replace(chosen, beside=tuple(each.amount for each in group if each is not chosen)))
    return figures


def _stands_alone(document: Document, cell: Cell, amount: Amount, label: Label) -> bool:
    """Not so a bare number among words, as in "Total 3 items", nor the first of a column of amounts."""
    if not amount.is_money and (cell.text[amount.end :].strip(" .*") or abs(amount.value) >= 10**8):
        return False
    if label.place != "above":
        return True
    grid = document.grid
    below = grid.below(cell)
    is_in_a_column = below and below in document.amounts and grid.lines[below.line].block == grid.lines[cell.line].block
    return not (
        is_in_a_column and len(grid.lines[below.line].cells if below else ()) == len(grid.lines[cell.line].cells)
    )
