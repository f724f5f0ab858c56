"""A bill's facts, as values of the fields that ask for them."""

import re
from dataclasses import replace
from decimal import Decimal
from typing import Any

from codraft_agents.findings import Field, Placed, Reading, Unsettled
from codraft_agents.layout.amounts import as_number
from codraft_agents.layout.bill import Bill
from codraft_agents.layout.currencies import CURRENCY, codes_of
from codraft_agents.layout.document import DateReading
from codraft_agents.layout.grid import Fact
from codraft_agents.layout.roles import Casting, Role
from codraft_agents.layout.vocabulary import Meaning
from codraft_contracts.written import Value, Writer, date_in_words, read_value

_MOST_WORDS_ADDED_TO_A_QUOTE = 8
_QUOTE_CHARACTERS = 600
# A bill that seems older has its year misread, or in another calendar: 2569 in Thailand is printed as 69.
_MOST_YEARS_OLD = 30


def fill_from_bill(bill: Bill, castings: list[Casting], writer: Writer) -> Reading:
    reading, text = Reading(), bill.document.text
    is_several = bill.is_several
    if is_several and castings:
        reading.notes.append("It seems to hold more than one invoice or receipt, so I applied nothing.")
    for casting in castings:
        field, fact = casting.field, _fact(bill, casting.role)
        if fact is None:
            continue
        quote = quote_of(text, fact.start, fact.end)
        sure = fact.sure and casting.certain and not is_several
        value = fact.value
        if isinstance(value, DateReading):
            if len(value.days) > 1:
                choices = [date_in_words(day) for day in value.days]
                typed = re.search(r"\d[\d ./-]*$", text[fact.start : fact.end])
                reading.ambiguous.append(Unsettled(field, typed[0] if typed else quote, choices))
                continue
            sure = sure and value.sure and writer.today.year - value.days[0].year <= _MOST_YEARS_OLD
            value = value.days[0].isoformat()
        elif isinstance(value, Decimal):
            sure = sure and not bill.is_a_credit_note and _is_in_its_currency(bill, field)
        elif casting.role is Role.CURRENCY and field.get("choices"):
            value = _currency_choice(field, value)
        if (typed_value := _as_the_fields(field, value, writer)) is not None:
            reading.placed.append(Placed(field, typed_value, quote, sure))
        elif sure:
            reading.unplaced.append(f"{field['label']}: it cannot take “{str(value)[:60]}”.")
    return reading


def quote_of(text: str, start: int, end: int) -> str:
    """A quote is shown where it first occurs, so one that also occurs earlier takes in the words before it."""
    end = min(end, start + _QUOTE_CHARACTERS)
    page_start = text.rfind("\f", 0, start) + 1
    for _ in range(_MOST_WORDS_ADDED_TO_A_QUOTE):
        before = text[max(page_start, start - _QUOTE_CHARACTERS) : start]
        if not before.strip() or text.find(text[start:end], 0, end - 1) < 0:
            break
        start -= len(before) - len(before.rstrip()) + len(before.split()[-1])
    return text[start:end]


def _fact(bill: Bill, role: Role) -> Fact[Any] | None:
    identity, totals = bill.identity, bill.totals
    match role:
        case Role.NUMBER:
            return identity.number()
        case Role.RECEIPT_NUMBER:
            return identity.number(preferred=Meaning.RECEIPT_NUMBER)
        case Role.REFERENCE:
            own, other = identity.number(), identity.number_of(Meaning.REFERENCE)
            if own and other:
                return other if other.value == own.value else replace(own, sure=False)
            return own
        case Role.ORDER_NUMBER | Role.CUSTOMER_NUMBER:
            return identity.number_of(Meaning[role.name])
        case Role.TAX_NUMBER:
            # It may be either party's.
            return _doubted(identity.number_of(Meaning.TAX_NUMBER))
        case Role.DATE:
            return identity.date
        case Role.PAYMENT_DATE:
            return identity.date_of(Meaning.PAYMENT_DATE) or _doubted(identity.date)
        case Role.DUE_DATE | Role.ORDER_DATE:
            return identity.date_of(Meaning[role.name])
        case Role.TOTAL:
            return totals.total
        case Role.SUBTOTAL:
            return totals.only(Meaning.SUBTOTAL)
        case Role.TAX:
            return totals.tax
        case Role.DUE | Role.PAID:
            return totals.only(Meaning[role.name]) or _doubted(totals.total)
        case Role.CURRENCY:
            return totals.currency
        case Role.ISSUER:
            return bill.parties.issuer
        case Role.ADDRESSEE:
            # Whoever fills in the form may not be who was billed.
            return _doubted(bill.parties.addressee)


def _doubted(fact: Fact[Any] | None) -> Fact[Any] | None:
    return replace(fact, sure=False) if fact else None


def _is_in_its_currency(bill: Bill, field: Field) -> bool:
    """A label may state one: "Total (USD)"."""
    stated, currency = CURRENCY.search(field["label"]), bill.totals.currency
    return not (stated and currency) or currency.value in codes_of(stated[0])


def _currency_choice(field: Field, code: str) -> str:
    """The words of the choice that stands for a currency, by its code, its sign or its English name."""
    from babel.numbers import get_currency_name

    name = get_currency_name(code, locale="en").casefold()
    choices = [str(each) for each in field["choices"]]
    for choice, label in zip(choices, field.get("choice_labels") or choices, strict=True):
        signs = CURRENCY.findall(f"{choice.upper()} {label}")
        codes = [own for sign in signs if len(own := codes_of(sign)) == 1] or [codes_of(sign)[:1] for sign in signs]
        if (code,) in codes or name in str(label).casefold():
            return choice
    return code


def _as_the_fields(field: Field, value: str | Decimal, writer: Writer) -> Any:
    """None if the field cannot take it."""
    if isinstance(value, Decimal) and field["type"] == "number":
        return as_number(value)
    result = read_value(field, str(value), Writer(writer.today, "en", writer.time_zone))
    return result.value if isinstance(result, Value) else None
