"""Invoices and receipts, read by their layout. The texts are model-made."""

import pytest

from reader.forms import CLAIM, EXPENSES, applied, file_reading, form_of, group, rows, suggested, text


def bill(shown):
    return file_reading(EXPENSES, shown)


@pytest.mark.parametrize(
    "shown",
    [
        "Order no. | 555\nInvoice no. | A-123\nDue date | 4 June 2031\nDate | 5 May 2031\nTotal | $1,200.00",
        "Customer no | Invoice no | Due date | Invoice date\n77 | A-123 | 06/24/2031 | 05/05/2031\n\nTotal due\n$1,200",
        "Invoice A-123 of 5 May 2031\nDelivered 2 May 2031\nPhone no. 555 0100\nTotal 1,200",
        "Invoice #A-123\nMay 5, 2031\nPeriod: Apr 1, 2031 - Apr 30, 2031\nAmount due $1,200.00",
        "Invoice No: A-123 Date: 2031-05-05 Due: 2031-06-04 Order No: 555\nTotal Qty: 12 Total: 1 200,00 €",
        "InvoiceNo:A-123\nDueDate:23/05/2031\nInvoiceDate:05/05/2031\nSUBTOTAL1000.00\nVAT20%200.00\nTOTAL£1200.00",
        "Rechnung Nr. A-123\nLieferdatum: 2.5.2031\nBerlin, 5. Mai 2031\nSumme | 1.000,00\nMwSt. | 200,00\n"
        "Gesamtbetrag | 1.200,00 €",
        "Facture n°A-123 du 05 mai 2031\nTotal HT | 1 000,00\nTVA | 200,00\nTotal TTC | 1 200,00\nAcompte | 300,00",
        "Factuurnummer: A-123\nFactuurdatum: 5 mei 2031\nVervaldatum: 4 juni 2031¶Totaal | € 1.200,00",
        "Nº Factura | Fecha\nA-123 | 5 de mayo de 2031\n\nBase imponible | IVA | Total\n1.000,00 | 200,00 | 1.200,00",
    ],
)
def test_a_bills_own_number_date_and_total_are_told_from_its_others(shown):
    assert applied(bill(shown)).items() >= {"receipt_number": "A-123", "date": "2031-05-05", "total": 1200}.items()


@pytest.mark.parametrize(
    "sums",
    [
        "Subtotal | 50.00\nTax | 10.00\nTotal | 60.00\nCash | 100.00\nChange | 40.00",
        "Total | 60.00\nAmount paid | 20.00\nBalance due | 40.00",
        "Subtotal | 45.00\nTax | 5.00\nTotal | 50.00\nTip | 10.00\nTotal | 60.00",
        "Total | 70.00\nDiscount | -10.00\nBalance due | 60.00",
        "Total items | 3\nTotal | 60.00\nTotal savings | 12.00",
        "Total | 60.00\nVAT 20% | 10.00",
    ],
)
def test_the_total_is_with_tax_and_before_payment(sums):
    assert applied(bill(f"Receipt no. 5512\n{sums}"))["total"] == 60


@pytest.mark.parametrize(
    "sums",
    [
        "Subtotal | 17.50\nTax | 1.50\nTotal | 79.00",
        "Total HT | 1 000,00\nTotal TTC | 1 200,00",
        "Total | 100.00\nplus VAT 20% | 20.00",
        "Total | 100,00\nMoms | 25,00\nAtt betala | 125,00",
        "Total USD | 110.00\nTotal EUR | 100.00",
        "Previous balance | $50.00\nCurrent charges | $100.00\nTotal amount due | $150.00",
        "Deposit | 300.00\nBalance due | 700.00",
        "Total | $1O.50",
        "CREDIT NOTE\nTotal | £40.00",
    ],
)
def test_a_total_in_doubt_is_not_applied(sums):
    values = applied(bill(f"Receipt no. 5512\n{sums}"))
    assert (values["receipt_number"], values.get("total")) == ("5512", None)


@pytest.mark.parametrize(
    ("evidence", "day"),
    [
        ("Due date: 23/04/2031", "2031-04-03"),
        ("Due date: 03/24/2031", "2031-03-04"),
        ("Due date: 04/03/2031\nTerms: Net 30", "2031-03-04"),
        ("Vielen Dank für Ihren Auftrag", "2031-04-03"),
        ("Austin, TX 78701", None),
    ],
)
def test_only_the_document_settles_the_order_of_day_and_month(evidence, day):
    assert applied(bill(f"Invoice no. 77\nDate: 03/04/2031\n{evidence}\nTotal: 90.00")).get("date") == day


def test_a_date_that_nothing_settles_is_asked_about():
    (question,) = bill("Invoice no. 77\nDate: 03/04/2031\nTotal: 90.00").ambiguous
    assert (question.typed, question.choices) == ("03/04/2031", ["3 April 2031", "4 March 2031"])


def test_the_issuer_is_told_from_the_addressee_and_its_details_are_not_the_persons():
    reading = bill(
        "INVOICE\n\nBill to\nHarrow Logistics Ltd\n4 Mill Lane\n\nTotal | £9.00\n\n"
        "Norvale Works Ltd\nwww.norvale.example\nIBAN: GB33BUKB20201555555555\nName: Norvale"
    )
    assert applied(reading) == {"merchant": "Norvale Works Ltd", "currency": "GBP", "total": 9}


@pytest.mark.parametrize(
    "labels",
    [
        ("Invoice number", "Date", "Total"),
        ("Receipt no.", "Date of purchase", "Amount claimed"),
        ("Reference", "Expense date", "Amount"),
    ],
)
def test_fields_are_known_by_many_names(labels):
    number, day, total = labels
    form = form_of(a=text(number), b=text(day, format="date"), c={"type": "number", "title": total})
    reading = file_reading(form, "Invoice 4711\nIssued: 5 May 2031\nGrand total | $9.00")
    assert applied(reading) == {"a": "4711", "b": "2031-05-05", "c": 9}


def test_a_bill_applies_nothing_to_fields_that_are_about_something_else():
    reading = file_reading(CLAIM, "Invoice 4711\nDate: 5 May 2031\nPhone: 555-0100\nTotal | $900.00")
    assert (applied(reading), suggested(reading)["repair_cost"]) == ({}, 900)


def test_two_bills_in_one_file_apply_nothing_and_say_so():
    reading = bill("Receipt no: 101\nTotal: $5.00¶Receipt no: 102\nTotal: $7.00")
    assert applied(reading) == {}
    assert "more than one" in reading.notes[0]


def test_a_table_gives_its_items_over_pages_without_headings_or_sums():
    header = "Item | Qty | Price | Amount\n"
    reading = bill(
        f"{header}HARDWARE\nOffice chair with armrests and | 2 | 70.00 | 140.00\nlumbar support\n"
        f"| | Subtotal | 140.00\nPage 1 of 2¶{header}Total Care wipes | 3 | 2.00 | 6.00\n\n"
        "Subtotal | 146.00\nTax | 14.60\nTotal | 160.60"
    )
    assert rows(reading) == [
        ("Office chair with armrests and lumbar support", 2, 70, 140),
        ("Total Care wipes", 3, 2, 6),
    ]
    assert reading.placed[-1].quote == "Total Care wipes\t3\t2.00\t6.00"


def test_a_tills_lines_are_applied_only_if_they_add_up():
    till = "Milk | 1.19 B\nBananas | 2.38 B\n2 x | 1.19\nTOTAL | {}\nCASH | 10.00"
    assert rows(bill(till.format("3.57"))) == [("Milk", 1.19), ("Bananas", 2, 1.19, 2.38)]
    assert rows(bill(till.format("8.57"))) == []


def test_a_sheet_with_a_title_fills_any_list_by_its_headings(models):
    guest = group("Guest", name=text("Full name"), born=text("Date of birth", format="date"))
    form = form_of(guests={"type": "array", "title": "Guests", "items": guest})
    sheet = "Party list\n\nDate of birth | Seat | Name\n23/04/1990 | A | Ann Lee\n03/04/1991 | B | Bo Tran"
    assert rows(file_reading(form, sheet, models)) == [("Ann Lee", "1990-04-23"), ("Bo Tran", "1991-04-03")]


@pytest.mark.parametrize(
    "head",
    [
        "FAKTURA\nDodavatel\nPetr Novák\nTel: 777 123 456",
        "INVOICE\n\nJane Porter\n4 Mill Lane\nTel 01234 567890",
    ],
)
def test_words_under_the_title_may_be_a_label_or_the_customer_so_are_no_sure_merchant(head):
    assert "merchant" not in applied(bill(f"{head}\n\nInvoice no: 881\nTotal | €60.00"))


def test_a_polish_invoice_names_its_seller():
    shown = "Faktura VAT nr 112\n\nSprzedawca | Nabywca\nŻuraw Sp. z o.o. | Jan Nowak\n\nRazem do zapłaty: | 60,00 zł"
    assert applied(bill(shown))["merchant"] == "Żuraw Sp. z o.o."


@pytest.mark.parametrize(
    ("dates", "sure", "doubted"),
    [
        ("Invoice date / Delivery date | 19 March 2031\nOrder date | 17 March 2031", "2031-03-19", None),
        ("Tue, Feb 17, 2031\nDate of purchase: | Jan 27, 2031", None, "2031-01-27"),
        ("Date: 25/05/74", None, "1974-05-25"),
    ],
    ids=["two labels", "a flight after its purchase", "a Thai year"],
)
def test_a_bills_date_is_not_taken_from_another(dates, sure, doubted):
    reading = bill(f"Receipt no. 5512\n{dates}\nTotal | $60.00")
    assert (applied(reading).get("date"), suggested(reading).get("date")) == (sure, doubted)


def test_the_end_of_a_period_is_no_year():
    assert "date" not in suggested(bill("Receipt no. 5512\nJuly 1 - July 31\nTotal | $60.00"))


def test_a_credit_notes_total_is_its_largest_sum_whatever_the_sign():
    form = form_of(amount={"type": "number", "title": "Amount"})
    shown = "Credit note no. 418\nHose | -2 | £36.00 | -£72.00\nVAT 20% | -£14.40\nTotal credit | -£86.40"
    assert suggested(file_reading(form, shown)) == {"amount": -86.4}


@pytest.mark.parametrize(
    ("items", "expected"),
    [
        ("(312) 555-0172\n\n2 @ 3.00\nWater | 6.00\nBagels | 4.00", [("Water", 2, 3, 6), ("Bagels", 4)]),
        ("Labour, 2 hours @ £5 | £10.00", [("Labour", 2, 5, 10)]),
        (
            "Line | Description | Ordered | Shipped | Price | Extension\n1 | Bolt | 5 | 4 | 2.50 | 10.00",
            [("Bolt", 4, 2.5, 10)],
        ),
    ],
    ids=["a count above its item", "hours in the description", "a wholesaler's headings"],
)
def test_items_as_tills_and_trades_print_them(items, expected):
    assert rows(bill(f"Receipt no. 5512\n{items}\n\nTotal | 10.00")) == expected
