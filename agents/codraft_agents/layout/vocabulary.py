"""What the labels of bills mean, in English, German, French, Dutch, Spanish and a little Italian and Portuguese.

A label is matched whole, without case, accents, digits, marks or spaces, since OCR loses those. So "Delivery date" is
not the document's date because no pattern for that date takes it: a label that is not known means nothing.
"""

import re
import unicodedata
from enum import Enum, auto
from functools import cached_property, lru_cache
from typing import Generic, TypeVar

from codraft_agents.layout.currencies import CURRENCY

T = TypeVar("T")

LABEL_CHARACTERS = 90
_MOST_WORDS_OF_A_LABEL = 5
# "Rechnungsdatum" and "Invoice#" are whole labels.
_LETTERS_OF_A_COMPOUND = 7
_BRACKETED = re.compile(r"\([^()]*\)")
_TRANSLATION = re.compile(r"[/|]")
_ONLY_A_NUMBER = re.compile(r"[\d\s.,:/$€£%-]*")
_NOT_A_LETTER = re.compile(r"[^a-z]+")
_OF_ANOTHER_BILL = re.compile(
    r"\b(?:original|previous|prior|last|next|related|replaces|against|for|of|to|from|on|per|supplier|customer"
    r"|ursprung\w*|zur?|vorige|precedente|prochaine|anterior)\b"
)


class Meaning(Enum):
    # Amounts.
    GRAND_TOTAL = auto()
    TOTAL = auto()
    DUE = auto()
    PAID = auto()
    # The line of a card or another means of payment.
    TENDER = auto()
    CASH = auto()
    CHANGE = auto()
    SUBTOTAL = auto()
    TAX = auto()
    # Shipping, a tip, a discount or rounding.
    ADJUSTMENT = auto()
    # From another page, or from an earlier bill.
    CARRIED = auto()
    AMOUNT = auto()
    # Dates.
    ISSUE_DATE = auto()
    DATE = auto()
    PAYMENT_DATE = auto()
    ORDER_DATE = auto()
    DUE_DATE = auto()
    OTHER_DATE = auto()
    # Numbers.
    INVOICE_NUMBER = auto()
    RECEIPT_NUMBER = auto()
    TRANSACTION_NUMBER = auto()
    TITLE = auto()
    NUMBER = auto()
    ORDER_NUMBER = auto()
    REFERENCE = auto()
    CUSTOMER_NUMBER = auto()
    TAX_NUMBER = auto()
    # Parties.
    ISSUER = auto()
    ADDRESSEE = auto()


# The others mean something else after almost any word: "Delivery date", "Discount total", "Phone no.".
_CLEAR_AFTER_OTHER_WORDS = (
    Meaning.GRAND_TOTAL,
    Meaning.ISSUE_DATE,
    Meaning.DUE_DATE,
    Meaning.INVOICE_NUMBER,
    Meaning.RECEIPT_NUMBER,
    Meaning.ORDER_NUMBER,
)


def plain(text: str) -> str:
    """In lower case, without accents."""
    if text.isascii():
        return text.lower()
    return "".join(each for each in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(each))


def squashed(label: str) -> str:
    if _ONLY_A_NUMBER.fullmatch(label):
        return ""
    return _NOT_A_LETTER.sub("", plain(CURRENCY.sub("", label)).replace("#", "no").replace("ł", "l"))


class Vocabulary(Generic[T]):
    """The first pattern that matches decides. Spaces in a pattern are only for reading."""

    def __init__(self, patterns: dict[T, str]) -> None:
        self._patterns = patterns
        # A table asks about the same few labels for each of its cells.
        self._matching = lru_cache(maxsize=256)(self._first_matching)

    def meaning_of(self, label: str) -> T | None:
        """Of a whole label, which may have a remark in brackets or be given in two languages."""
        if len(label) > LABEL_CHARACTERS:
            return None
        whole, bare = self._matching(label), _BRACKETED.sub("", label)
        if not re.search("[(/|]", label):
            return whole
        parts = [self._matching(each) for each in (bare, *_TRANSLATION.split(bare))]
        if whole is Meaning.OTHER_DATE and Meaning.ISSUE_DATE in parts:
            # One date is both: "Invoice date / Delivery date".
            return next(each for each in parts if each is Meaning.ISSUE_DATE)
        return whole or next(filter(None, parts), None)

    def meaning_of_last_words(self, words: str) -> T | None:
        """Where two columns have run together, a label follows other words: "12 Elm Street Invoice date"."""
        parts = words[-LABEL_CHARACTERS:].split()
        for first in range(max(1, len(parts) - _MOST_WORDS_OF_A_LABEL), len(parts)):
            meaning = self._matching(" ".join(parts[first:]))
            is_its_own = len(parts) - first > 1 or len(parts[first]) > _LETTERS_OF_A_COMPOUND
            if meaning in _CLEAR_AFTER_OTHER_WORDS and is_its_own:
                is_of_another = meaning is not Meaning.ORDER_NUMBER and _OF_ANOTHER_BILL.search(plain(parts[first - 1]))
                return None if is_of_another else meaning
        return None

    @cached_property
    def _compiled(self) -> dict[T, re.Pattern[str]]:
        return {meaning: re.compile(pattern.replace(" ", "")) for meaning, pattern in self._patterns.items()}

    def _first_matching(self, label: str) -> T | None:
        if not (letters := squashed(label)):
            return None
        return next((meaning for meaning, pattern in self._compiled.items() if pattern.fullmatch(letters)), None)


_INVOICE = (
    "(?:(?:tax|vat|gst|sales|commercial|retail|service|final|your|our|ihre|votre|uw|pro forma|copy|e)?"
    "(?:invoice|inv|rechnungs?|facture|factuur|factura(?: simplificada)?|fattura|fatura|faktura(?: vat)?))"
)
_RECEIPT = (
    "(?:(?:payment|sales|cash|tax|official|your|e)?"
    "(?:receipt|rcpt|bill|folio|quittungs?|(?:kassen)?(?:belegs?|bon)|kassabon|recu|recibo|ricevuta|scontrino))"
)
_BILL = f"(?:{_INVOICE}|{_RECEIPT}|{_INVOICE}{_RECEIPT}|{_RECEIPT}{_INVOICE}|credit (?:note|memo)|gutschrift)"
_NO = "(?:number|numbr|num|nbr|no no|no|nr|n|id|nummer|numero|numer|ref|reference|code)"
_OF = "(?:of|de|de la|du|da|di|del|der|van)?"
_TAX = (
    "(?:(?:sales|state|local|city|county|service|value added|estimated|us|output)* tax(?:es)?"
    "|vat|[csi]?gst|hst|pst|qst|mwst|mehrwertsteuer|ust|umsatzsteuer|steuern?|tva|btw|iva|impuestos?|moms)"
)
_WITH = "(?:incl|inc|including|inclusive(?: of)?|includes|with|after|inkl|inklusive|inclusief|con|mit)(?: all)?"
_WITHOUT = "(?:excl|ex|exc|excluding|exclusive(?: of)?|without|before|pre|net of|exkl|ohne|exclusief|sin|hors)"
_TOTAL = "(?:tota[l1i]|t0tal|totaal|totale|summe|gesamt|gesamtsumme)"
_SUM = f"(?:{_TOTAL}(?: amount| price| bedrag)?|amount|betrag|gesamtbetrag|montant(?: total)?|bedrag|importe|price)"
_CARD = "visa|master card|amex|american express|maestro|discover|paypal|eftpos|ideal|girocard|ec|cb|pin|upi"


def _numbered(things: str) -> str:
    return f"(?:{things}){_NO}|{_NO}{_OF}(?:{things})"


AMOUNTS = Vocabulary(
    {
        Meaning.SUBTOTAL: (
            f"(?:items?|order|invoice)? sub {_TOTAL}(?: amount| ht|(?:{_WITH}|{_WITHOUT}){_TAX})?"
            f"|(?:invoice)?{_SUM}?{_WITHOUT}{_TAX}|{_SUM}(?: net| netto| ht| neto)|net(?:to)?(?:{_SUM}|summe)?"
            "|(?:total)? (?:untaxed|taxable) (?:amount|value)|zwischensumme|sous total(?: ht)?|subtotaal"
            "|base imponible|imponibile|(?:goods|items?|merchandise) total|total net amount|warenwert|total net ht"
        ),
        Meaning.GRAND_TOTAL: (
            f"(?:grand|invoice|receipt|bill|order|gross|final|overall) {_TOTAL}(?: amount)?(?:{_WITH}{_TAX})?"
            f"|(?:invoice)?{_SUM}(?:{_WITH}{_TAX}|{_TAX} (?:included|incl|incluido|inclusa|comprise)|ttc|brutto|gross)"
            f"|(?:total)? (?:invoice|bill|gross) (?:amount|value)|total (?:for|of)? (?:this|the)? {_BILL}"
            "|total (?:amount )?(?:charged|billed|invoiced)|total general|total (?:de la)? (?:facture|factura)"
            f"|(?:rechnungs|gesamt|end|brutto)(?:betrag|summe)(?: brutto|{_WITH}{_TAX})?|factuur (?:bedrag|totaal)"
            "|totaal bedrag|eindtotaal|totaal factuur(?:bedrag)?|importe total|totale (?:fattura|documento)"
        ),
        Meaning.TOTAL: (
            f"(?:your|trip|booking|ticket|sale|purchase|transaction|payment)? {_TOTAL}(?: in)?"
            "|total (?:amount|price|cost|fare|sale|purchase|value|sum|ticket(?: price| amount)?|order)(?: in)?"
            "|total (?:current|new)? charges(?: this (?:month|period|bill))?|montant total|gesamtpreis|valor total"
            "|total (?:for)? this (?:month|period|order|stay)|(?:current|new) charges|razem|totalt"
        ),
        Meaning.DUE: (
            "(?:total|net|invoice)? (?:amount|balance|total|payment)? (?:now)?"
            "(?:due|payable|to pay|to be paid|outstanding|owing|owed)(?: now| today| on| by| in| amount)?"
            f"(?:{_WITH}{_TAX})?|(?:outstanding|remaining|new|open)? balance|please pay(?: this amount)?"
            "|pay this amount|(?:noch)? zu zahlen(?:der betrag)?|zahlbetrag|offener betrag|restbetrag|solde"
            "|(?:net|total|somme|montant|reste)?(?: ttc)? a (?:payer|regler)(?: ttc)?|montant du"
            "|(?:totaal|nog)? te (?:betalen|voldoen)(?: bedrag)?|(?:total|importe)? a pagar|(?:totale)? da pagare"
            "|(?:razem)? do zaplaty"
        ),
        Meaning.PAID: (
            "(?:less)? (?:total)? (?:amount)? (?:paid|received|charged)(?: amount| today| to date| on)?|you paid"
            "|(?:less|total)? (?:payments?|deposit|advance|prepayment)(?: made| received| applied| amount| paid)?"
            "|payments credits|(?:bereits)? bezahlt|anzahlung|(?:deja|montant)? (?:paye|regle)|acompte"
            "|(?:reeds)? betaald|pagado|anticipo"
        ),
        Meaning.CASH: (
            "cash(?: tendered| tend| paid| received| payment)?|(?:amount|total)? tender(?:ed)?|bar(?:geld|zahlung)?"
            "|gegeben(?: bar)?|especes|contant|efectivo|entregado|contanti"
        ),
        Meaning.CHANGE: "(?:your|cash)? change(?: due| given)?|ruckgeld|zuruck|(?:monnaie)? rendu|wisselgeld|cambio",
        Meaning.TENDER: (
            f"(?:paid (?:by|with|via))? (?:{_CARD}|credit|debit|card|karte(?:nzahlung)?|carte(?: bancaire)?|tarjeta)+"
            "(?: payment| tend| sale| ending(?: in)?|x+)*"
        ),
        Meaning.TAX: (
            f"(?:{_TOTAL}|amount|montant|{_WITH}|of which|plus|zzgl|davon|enthaltene?|darin|dont|waarvan|cuota)*"
            f"(?: gesetzl(?:iche)?)?{_TAX}(?: total| amount| betrag| bedrag| included| charged| at| on| of| auf| sur"
            "| over| a| in| to be collected| standard| rate)*"
        ),
        Meaning.ADJUSTMENT: (
            "(?:total)? (?:shipping|delivery|postage|freight|handling|service|tip|gratuity|discounts?|savings|coupon"
            "|rounding|round off|surcharge)(?: and| handling| packing| charges?| fees?| costs?)*"
            "|versand(?:kosten)?|rabatt|trinkgeld|remise|frais de (?:port|livraison)|verzendkosten|korting"
            "|descuento|(?:gastos de)? envio|propina"
        ),
        Meaning.CARRIED: (
            "(?:previous|prior|last|opening|past due|overdue) (?:balance|bill|amount|charges)|past due|ubertrag"
            "|(?:balance|total|subtotal)? (?:brought|carried)? forward|(?:a)? report(?:er)?|saldo anterior"
            "|page (?:sub)?total|suma y sigue"
        ),
        Meaning.AMOUNT: "amount|betrag|montant|bedrag|importe|importo|sum|fare|price|cost",
    }
)

_DATE = "(?:date|dated|dt|datum|fecha|data)"
DATES = Vocabulary(
    {
        Meaning.ISSUE_DATE: (
            f"(?:{_BILL}|billing|statement|issue|issued|issuing|document|doc|tax|ausstellungs){_DATE}(?: time)?"
            f"|{_DATE}{_OF}(?:{_BILL}|issue|issued|issuance|facturation|d?emission|emision|expedicion|emissione"
            f"|emissao|wystawienia)|{_BILL}? (?:issued|invoiced|billed)(?: on)?|{_BILL}(?: issue| creation){_DATE}"
            f"|(?:{_DATE})? tax point(?: date)?|{_BILL}{_NO}?(?: of| from| vom| du| van| del?| dated| on)"
            "|ausgestellt am|emise le|rechnungs und (?:liefer|leistungs)datum"
        ),
        Meaning.DATE: f"{_DATE}(?: and| und| et| y)?(?: time| zeit| uhrzeit| heure| tijd| hora)?|created(?: on)?",
        Meaning.PAYMENT_DATE: (
            f"(?:payment|paid|transaction|purchase|sale|charge|kauf|zahlungs|betaal){_DATE}|(?:paid|purchased)(?: on)?"
            f"|{_DATE}{_OF}(?:paid|payment|purchase|sale|transaction|dachat|paiement|compra|pago)"
        ),
        Meaning.ORDER_DATE: (
            f"(?:order|booking|bestell?|auftrags){_DATE}|{_DATE}{_OF}(?:order|booking|commande|pedido)"
            "|order placed(?: on)?|(?:ordered|booked)(?: on)?"
        ),
        Meaning.DUE_DATE: (
            "(?:total)? (?:invoice|payment|amount|balance)? (?:date)? due(?: date| on| by)?|pay(?:able)? (?:by|before)"
            "|please pay by|fallig(?: am|keit(?:sdatum)?)?|zahlbar bis|zahlungsziel|(?:date d)? echeance"
            "|date limite de (?:paiement|reglement)|vervaldatum|(?:fecha (?:de)?)? vencimiento|scadenza"
        ),
        Meaning.OTHER_DATE: (
            r"\w*(?:deliver|ship|dispatch|arriv|depart|check in|check out|period|expir|valid|until|liefer|leistung"
            r"|livraison|lever|entrega|anreise|abreise|print|travel|flight|birth|start|renew|return)\w*|from|to|end"
        ),
    }
)

NUMBERS = Vocabulary(
    {
        Meaning.INVOICE_NUMBER: _numbered(f"{_INVOICE}{_RECEIPT}?|document|doc|credit note") + "|re nr|rg nr",
        Meaning.RECEIPT_NUMBER: _numbered(f"{_INVOICE}?{_RECEIPT}"),
        Meaning.TRANSACTION_NUMBER: (
            _numbered("trans(?:action)?|txn|trx|e? ticket|check|chk|sale|slip|statement|payment")
            + "|trans(?:action)?|ticket|check|chk"
        ),
        Meaning.TITLE: _BILL,
        Meaning.NUMBER: "number|no|nr|n|nummer|numero|num",
        Meaning.ORDER_NUMBER: (
            _numbered("(?:your|purchase|sales)? order|po|bestell|auftrags|commande|pedido")
            + "|(?:your|purchase)? order|po"
        ),
        Meaning.REFERENCE: (
            _numbered("booking|confirmation|reservation|reference|ref|trip|buchungs")
            + "|(?:our)? ref(?:erence|erenz|erentie|erencia)?|confirmation|pnr"
        ),
        Meaning.CUSTOMER_NUMBER: _numbered("customer|client|account|kunden|klant|debiteur(?:en)?|cliente"),
        Meaning.TAX_NUMBER: _numbered(f"{_TAX}(?: reg| registration| id)?") + "|gstin|abn|[nc]if|tva intracom\\w*",
    }
)

PARTIES = Vocabulary(
    {
        Meaning.ISSUER: (
            "(?:merchant|vendor|supplier|seller|issuer|payee|retailer|biller|service provider)(?: name| details)?"
            "|(?:sold|issued|supplied|billed|provided) by|(?:bill|invoice|receipt)? from|verkaufer|lieferant"
            "|rechnungssteller|vendeur|fournisseur|emetteur|leverancier|verkoper|proveedor|emisor|vendedor"
            "|sprzedawca"
        ),
        Meaning.ADDRESSEE: (
            "(?:bill|billed|invoice|invoiced|sold|ship|shipped|deliver|issued|charged?)? to(?: address)?|attn|attention"
            "|(?:customer|client|buyer|guest|passenger|recipient|purchaser)(?: name| details| information)?"
            "|(?:billing|shipping|delivery|invoice) (?:address|details|information)|(?:prepared|invoice) for"
            "|kunde|(?:rechnungs|liefer)(?:adresse|anschrift|empfanger)|facture a|adresse de (?:facturation|livraison)"
            "|destinataire|klant|(?:factuur|aflever)adres|aan|tav|cliente|facturar a|datos del cliente"
            "|nabywca"
        ),
    }
)


def is_a_bills_label(words: str) -> bool:
    meanings = {each.meaning_of(words) for each in (AMOUNTS, DATES, NUMBERS, PARTIES)}
    return bool(meanings - {None, Meaning.OTHER_DATE})
