"""What the headings of a table of items mean. The labels of a list's fields are read with the same words."""

import re
from enum import Enum, auto

from codraft_agents.layout.grid import MOST_COLUMNS, Line
from codraft_agents.layout.vocabulary import Vocabulary


class Column(Enum):
    DESCRIPTION = auto()
    # The description, unless another column is.
    ITEM = auto()
    QUANTITY = auto()
    UNIT_PRICE = auto()
    # The unit price beside a column of amounts, and else the amount.
    PRICE = auto()
    AMOUNT = auto()
    NET_AMOUNT = auto()
    TAX = auto()
    DISCOUNT = auto()
    DATE = auto()
    CODE = auto()


_TAXED = "(?:(?:incl?|excl?|ex|including|excluding|inkl|exkl)(?:vat|tax|gst|btw|mwst)|ht|ttc|net|netto|brutto|gross)?"
COLUMNS = Vocabulary(
    {
        Column.DESCRIPTION: (
            "(?:item|product|service|article|line|charge|expense|work)? s? (?:and)? (?:description|desc|details?|name)"
            "(?: of (?:goods|services?|work|charges|and|or)+)?|particulars|title|product title|narrative|what"
            "|(?:artikel|leistungs)? (?:beschreibung|bezeichnung)|designation|libelle|(?:artikel)? omschrijving"
            "|beschrijving|descripcion|concepto|descrizione|descricao|text"
        ),
        Column.ITEM: (
            "(?:line)? items?(?: ordered| purchased)?|(?:products?|services?|goods)+|articles?|activity|task|expense"
            "|plan|artikel|leistung|produkt|produit|prestation|producto|articulo|dienst"
        ),
        Column.QUANTITY: (
            "(?:qty|quantity|quant|hours|hrs)+(?: shipped| ordered)?|shipped|units|nights|days|count|pcs|menge|anzahl"
            "|anz|stk|quantite|qte|aantal|cantidad|cant|uds|unidades|quantita|qta|quantidade|qtd"
        ),
        Column.UNIT_PRICE: (
            "(?:(?:unit|item) (?:price|cost|rate)|(?:price|cost|rate) (?:per)? (?:unit|item|each|hour|night)|each"
            "|(?:hourly|daily)? rate|einzelpreis|e preis|stuckpreis|prix unit(?:aire)?|pu|stuk s? prijs"
            f"|prijs per (?:stuk|eenheid)|tarief|precio unit(?:ario)?|prezzo unitario|preco unitario){_TAXED}"
        ),
        Column.PRICE: f"(?:price|cost|preis|prix|prijs|precio|prezzo|preco){_TAXED}",
        Column.NET_AMOUNT: "net(?:to)?(?: amount| total| value| betrag)?|sub total|subtotaal|taxable (?:value|amount)",
        Column.AMOUNT: (
            "(?:(?:line|item|row|total|gross|extended|ext)? (?:amount|total|value|sum)|charges?|debits?|fees?|gross"
            "|(?:total|extended|ext|line) (?:price|cost)|amount claimed|extension|amt|betrag|gesamt(?:preis|betrag)?"
            f"|g preis|summe|montant|prix total|bedrag|totaal|importe|importo|totale|valor){_TAXED}"
        ),
        Column.TAX: "(?:tax|taxes|vat|gst|mwst|ust|tva|btw|iva)(?: amount| rate| satz)?",
        Column.DISCOUNT: "disc(?:ount)?|rabatt|remise|korting|descuento|dto",
        Column.DATE: "(?:service|transaction|expense|purchase)? date|day|datum|fecha|data",
        Column.CODE: (
            "(?:item|product|part|article|stock) (?:no|number|code|id)|sku|code|ref|reference|art(?:ikel)? n(?:umme)?r"
            "|codigo"
        ),
    }
)
NAMING = (Column.DESCRIPTION, Column.ITEM)
PRICING = (Column.AMOUNT, Column.NET_AMOUNT, Column.PRICE, Column.UNIT_PRICE)

_A_VALUE = re.compile(r"\d[.,]\d\d(?! ?%)|\d{3}")


def could_be_a_header(line: Line) -> bool:
    return 1 < len(line.cells) <= MOST_COLUMNS and not any(_A_VALUE.search(cell.text) for cell in line.cells)


def is_item_header(line: Line) -> bool:
    """Whether it heads a table of things and their prices."""
    if not could_be_a_header(line):
        return False
    columns = {COLUMNS.meaning_of(cell.text) for cell in line.cells}
    return bool(columns.intersection(PRICING) and columns.intersection((*NAMING, Column.QUANTITY)))
