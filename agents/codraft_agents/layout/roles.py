"""Which fact of a bill each field of a form asks for, told from the words of its label."""

import re
from collections import defaultdict
from dataclasses import dataclass
from enum import Enum, auto

from codraft_agents.findings import Field
from codraft_agents.layout.vocabulary import AMOUNTS, DATES, NUMBERS, PARTIES, Meaning, Vocabulary, squashed


class Role(Enum):
    NUMBER = auto()
    RECEIPT_NUMBER = auto()
    # The bill's number, unless the bill has a reference too.
    REFERENCE = auto()
    ORDER_NUMBER = auto()
    CUSTOMER_NUMBER = auto()
    TAX_NUMBER = auto()
    DATE = auto()
    PAYMENT_DATE = auto()
    DUE_DATE = auto()
    ORDER_DATE = auto()
    TOTAL = auto()
    SUBTOTAL = auto()
    TAX = auto()
    DUE = auto()
    PAID = auto()
    CURRENCY = auto()
    ISSUER = auto()
    ADDRESSEE = auto()


@dataclass(frozen=True)
class Casting:
    """A field that is not `certain` of its role gets only a suggestion."""

    field: Field
    role: Role
    certain: bool


_OF_MEANING = {
    **dict.fromkeys((Meaning.GRAND_TOTAL, Meaning.TOTAL, Meaning.AMOUNT), Role.TOTAL),
    **dict.fromkeys((Meaning.ISSUE_DATE, Meaning.DATE), Role.DATE),
    **dict.fromkeys((Meaning.INVOICE_NUMBER, Meaning.TITLE, Meaning.NUMBER), Role.NUMBER),
    Meaning.SUBTOTAL: Role.SUBTOTAL,
    Meaning.TAX: Role.TAX,
    Meaning.DUE: Role.DUE,
    Meaning.PAID: Role.PAID,
    Meaning.PAYMENT_DATE: Role.PAYMENT_DATE,
    Meaning.DUE_DATE: Role.DUE_DATE,
    Meaning.ORDER_DATE: Role.ORDER_DATE,
    Meaning.RECEIPT_NUMBER: Role.RECEIPT_NUMBER,
    Meaning.TRANSACTION_NUMBER: Role.REFERENCE,
    Meaning.REFERENCE: Role.REFERENCE,
    Meaning.ORDER_NUMBER: Role.ORDER_NUMBER,
    Meaning.CUSTOMER_NUMBER: Role.CUSTOMER_NUMBER,
    Meaning.TAX_NUMBER: Role.TAX_NUMBER,
    Meaning.ISSUER: Role.ISSUER,
}
_BILL = "(?:the|your)?(?:invoice|receipt|bill|expense|purchase|transaction|sale|document|or|and)+"
_CLAIMED = "(?:claim(?:ed)?|spent|requested|reimburse(?:d|ment)|refund(?:ed)?|expenses?|purchase|receipt|to(?:be)?)"
# What forms say, and bills do not.
_FOR_AMOUNTS = Vocabulary(
    {Role.TOTAL: f"{_CLAIMED}*(?:total|amount|cost|price|sum|value)+(?:of)?{_CLAIMED}*|how much(?: was it)?|price paid"}
)
_FOR_DATES = Vocabulary({Role.DATE: f"{_BILL}date|date(?:of|on){_BILL}|date incurred|when"})
_FOR_TEXT = Vocabulary(
    {
        Role.CURRENCY: f"(?:{_BILL}|original)?currency(?: code)?|wahrung|devise|valuta|moneda",
        Role.ISSUER: (
            "(?:name of (?:the)?)?(?:merchant|vendor|supplier|seller|store|shop|retailer|restaurant|hotel|payee|or)+"
            "(?: name)?|paid to|(?:purchased|bought) (?:from|at)|place of purchase|handler"
        ),
        Role.NUMBER: "(?:supplier|vendor)s? invoice (?:number|no)|(?:invoice|receipt|bill|or){2,}(?:number|no|id)",
        Role.ADDRESSEE: (
            "(?:your|full|customer|client|claimant|employee|guest)s? name|customer|client|claimant|bill(?:ed)? to"
        ),
    }
)
_MONEY = re.compile(r"[$€£]|\b(?:amount|cost|price|total|fee)\b", re.I)
_A_FIRM = re.compile("(?:company|business|provider|organi[sz]ation)(?:name)?")
_ABOUT_A_BILL = re.compile(
    r"receipt|invoice|bill|expense|purchase|claim|payment|cost|amount|total|detail|document", re.I
)


def castings(fields: list[Field]) -> list[Casting]:
    """A field's `sections`, if it has them, are the labels of the groups around it."""
    plain_fields = [each for each in fields if "*" not in each["path"] and each["type"] not in ("list", "object")]
    by_role: dict[Role, list[Field]] = defaultdict(list)
    for each in plain_fields:
        if role := _role(each, each["label"]) or _role(each, " ".join([*each.get("sections", ())[-1:], each["label"]])):
            by_role[role].append(each)
    result = []
    for role, rivals in by_role.items():
        fitting = [each for each in rivals if role is Role.ISSUER or _is_about_a_bill(each)]
        # Beside "Receipt date", a bare "Date" is that of something else.
        fitting = [each for each in fitting if len(each["label"].split()) > 1] or fitting
        result += [Casting(each, role, len(fitting) == 1) for each in fitting or rivals[:1]]
    cast = [each.field for each in result]
    free = [each for each in plain_fields if each not in cast]
    money = [each for each in free if each["type"] == "number" and _MONEY.search(each["label"])]
    if len(money) == 1 and not by_role.keys() & {Role.TOTAL, Role.DUE, Role.PAID}:
        result.append(Casting(money[0], Role.TOTAL, certain=False))
    firms = [each for each in free if each["type"] == "text" and _A_FIRM.fullmatch(squashed(each["label"]))]
    if len(firms) == 1 and Role.ISSUER not in by_role:
        result.append(Casting(firms[0], Role.ISSUER, certain=False))
    return result


def _is_about_a_bill(field: Field) -> bool:
    """Not so the "Date" of the section "Accident"."""
    return not field.get("sections") or bool(_ABOUT_A_BILL.search(f"{field['sections'][-1]} {field['label']}"))


def _role(field: Field, label: str) -> Role | None:
    label = label.strip(" *:?")
    is_text = field["type"] == "text" and "format" not in field
    tried: list[tuple[Vocabulary[Role] | None, Vocabulary[Meaning]]] = []
    if is_text or field["type"] in ("choice", "integer"):
        tried += [(_FOR_TEXT, NUMBERS), (None, PARTIES)]
    if is_text or field.get("format") == "date":
        tried.append((_FOR_DATES, DATES))
    if is_text or field["type"] in ("number", "integer"):
        tried.append((_FOR_AMOUNTS, AMOUNTS))
    if squashed(label) in ("from", "to", "paid", "due", "order", "check", "ticket") and field.get("format") != "date":
        return None
    for of_forms, of_bills in tried:
        meaning = of_bills.meaning_of(label)
        if role := (of_forms.meaning_of(label) if of_forms else None) or (
            _OF_MEANING.get(meaning) if meaning else None
        ):
            return role
    return None
