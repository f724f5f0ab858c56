"""PDFs that have their text."""

import io
import os
from pathlib import Path

import pypdfium2
import pytest
from reportlab.lib.utils import ImageReader

from codraft_contracts import limits
from codraft_dashboard.files import extract, refusals
from files.making import pdf, read, receipt, refusal_of, saved, saying, showing

TABLE = "Item\tQty\tAmount\nGreen tea\t2\t7.00\nCrème brûlée\t12\t€1,200.00"


def table(canvas):
    # A column at a time, so that the order in the file is not the order to read in.
    for column, cells in enumerate(zip(*(line.split("\t") for line in TABLE.split("\n")), strict=True)):
        for row, cell in enumerate(cells):
            (canvas.drawRightString if column else canvas.drawString)(50 + 150 * column, 300 - 20 * row, cell)


def test_pages_end_with_a_form_feed_and_each_is_reported():
    reported = []
    text = extract.read(pdf(table, lambda _: None, saying("Last")), "missing", lambda *page: reported.append(page)).text
    assert (text, reported) == (f"{TABLE}\f\fLast", [(1, 3), (2, 3), (3, 3)])


@pytest.mark.parametrize(("drawn", "shown"), [(0, 90), (90, 90), (90, 0), (180, 0), (270, 270), (180, 180)])
def test_a_turned_page_reads_as_an_upright_one(drawn, shown):
    def turned(canvas):
        canvas.translate(300, 300)
        canvas.rotate(drawn)
        canvas.translate(-200, -200)
        table(canvas)

    document = pypdfium2.PdfDocument(pdf(turned))
    document[0].set_rotation(shown)
    assert read(saved(document.save)).text == TABLE


def test_text_up_the_margin_comes_last_and_leaves_the_rows_alone():
    def draw(canvas):
        table(canvas)
        canvas.rotate(90)
        canvas.drawString(250, -30, "Registered no 1")

    assert read(pdf(draw)).text == f"{TABLE}\n\nRegistered no 1"


def test_wide_spaces_do_not_cut_prose_and_narrow_gaps_still_part_columns():
    def draw(canvas):
        canvas.drawString(50, 800, "This line is justified", wordSpace=7)
        for place, cell in enumerate(("1.00", "2.00", "3.00")):
            canvas.drawString(50 + 25 * place, 700, cell)
        canvas.drawString(50, 500, "A word at the end is hyphen-")
        canvas.drawString(50, 488, "ated")
        canvas.setFont("Courier", 10)
        canvas.drawString(50, 600, "Green tea   7.00")

    assert read(pdf(draw)).text.split("\n\n") == [
        "This line is justified",
        "1.00\t2.00\t3.00",
        "Green tea\t7.00",
        "A word at the end is hyphen-\nated",
    ]


def test_what_is_filled_in_stands_beside_its_label():
    def draw(canvas):
        form = canvas.acroForm
        for row, label in enumerate(("Name", "Country", "Member", "Smoker", "PIN", "Signed at")):
            canvas.drawString(50, 804 - 18 * row, label)
        form.textfield(name="name", value="Zoë Adams", x=150, y=800, width=200, height=16)
        form.choice(name="land", value="France", options=["Spain", "France"], x=150, y=782, height=16)
        form.checkbox(name="member", checked=True, x=150, y=764, size=14)
        form.checkbox(name="smoker", x=150, y=746, size=14)
        form.textfield(name="pin", value="1234", fieldFlags="password", x=150, y=728, height=16)
        canvas.freeTextAnnotation("Leeds", "/Helv 10 Tf", Rect=(150, 710, 300, 726))
        canvas.textAnnotation("Check this", Rect=(400, 400, 420, 420))

    found = read(pdf(draw))
    assert found.text == "Name\tZoë Adams\nCountry\tFrance\nMember\t[x]\nSmoker\t[ ]\nPIN\nSigned at\tLeeds"
    assert found.notes == [refusals.COMMENTS_NOT_READ]


def test_without_ocr_a_mixed_pdf_gives_its_text_and_names_the_scans():
    def stamped(canvas):
        showing(receipt().resize((480, 240)))(canvas)
        saying("Scanned with an app")(canvas)

    found = read(pdf(saying("Cover"), showing(receipt()), stamped), "missing")
    assert (found.text, found.notes) == ("Cover\f\fScanned with an app", [refusals.scans_not_read([2, 3])])
    assert refusal_of(pdf(showing(receipt())), "missing") == refusals.NO_OCR


def test_a_scan_that_has_its_text_needs_no_ocr():
    def searchable(canvas):
        showing(receipt().resize((480, 240)))(canvas)
        saying("The text that the scanner found. " * 4)(canvas)

    assert read(pdf(searchable), "elsewhere").notes == []


def test_a_pdf_that_cannot_be_read_says_why():
    whole = pdf(table)
    long_page = saying("word " * 5000)
    assert refusal_of(pdf(table, encrypt="secret")) == refusals.LOCKED
    assert refusal_of(whole[: len(whole) // 2]) == refusals.DAMAGED
    assert refusal_of(pdf(lambda _: None)) == refusals.NO_TEXT
    assert refusal_of(pdf(*[saying("x")] * (limits.FILE_PAGES + 1))) == refusals.TOO_MANY_PAGES
    assert refusal_of(pdf(*[long_page] * 9)) == refusals.TOO_MUCH_TEXT
    assert read(pdf(*[saying("x")] * limits.FILE_PAGES)).text.count("x") == limits.FILE_PAGES


def test_an_embedded_file_is_named_as_not_read():
    document = pypdfium2.PdfDocument(io.BytesIO(pdf(table)))
    document.new_attachment("invoice.xml").set_data(b"<invoice/>")
    assert read(saved(document.save)).notes == [refusals.EMBEDDED_FILES_NOT_READ]


def test_a_real_invoice_keeps_its_labels_and_its_rows():
    if not (corpus := os.environ.get("CODRAFT_CORPUS")):
        pytest.skip("needs CODRAFT_CORPUS")
    text = extract.text_of(Path(corpus, "documents/AzureInterior.pdf").read_bytes())
    assert "\n\nInvoice Date:\tDue Date:\tReference:\n03/20/2023\t04/04/2023\tCUSTREF123\n\n" in text
    assert "\n\nDescription\tQuantity\tUnit Price\tDisc.%\tTaxes\tAmount\n" in text
    assert " Luxury Truffles\t15.00 g\t10.00\t0.00\t\t$ 150.00\n" in text
    assert "\nTotal\t$ 279.84\n" in text


def test_a_ligature_at_either_end_of_a_word_does_not_start_a_cell():
    def draw(canvas):
        # A browser marks each ligature with its letters, and PDFium then gives it the box of its ink.
        text = canvas.beginText(50, 800)
        for piece in ("Lever arch ", "fi", "le for sta", "ff", " use"):
            text._code.append(f"/Span <</ActualText ({piece})>> BDC" if len(piece) == 2 else "/Span BMC")
            text.textOut(piece)
            text._code.append("EMC")
        canvas.drawText(text)

    assert read(pdf(draw)).text == "Lever arch file for staff use"


def test_letters_stay_together_on_a_page_that_pdfium_takes_for_vertical_writing():
    lines = ["Name\tInes Duarte", "Phone\t415-555-0100", *["Allergies"] * 20, "Signature"]

    def draw(canvas):
        # A browser places each letter by itself.
        for row, line in enumerate(lines):
            for column, cell in enumerate(line.split("\t")):
                for place, letter in enumerate(cell):
                    x = 50 + 400 * column + canvas.stringWidth(cell[:place])
                    canvas.drawString(x, 800 - 11 * row, letter)

    data = pdf(draw)
    assert "N\r\na" in pypdfium2.PdfDocument(data)[0].get_textpage().get_text_range()
    assert read(data).text.splitlines() == lines


def test_raised_digits_do_not_join_the_number_before_them():
    def draw(canvas):
        text = canvas.beginText(50, 800)
        for place, piece in enumerate(("Tea $12", "99", " and rent $120", "1", " a week")):
            text.setFont("Helvetica", 6 if place % 2 else 10)
            text.setRise(4 if place % 2 else 0)
            text.textOut(piece)
        canvas.drawText(text)

    assert read(pdf(draw)).text == "Tea $12.99 and rent $120¹ a week"


@pytest.mark.parametrize(("side", "notes"), [(80, []), (240, [refusals.PICTURES_NOT_READ])])
def test_a_picture_that_is_too_small_for_ocr_and_too_large_for_a_logo_is_noted(side, notes):
    def draw(canvas):
        saying("My receipt is below")(canvas)
        canvas.drawImage(ImageReader(receipt().resize((480, 240))), 50, 400, side, side)

    assert read(pdf(draw), "elsewhere").notes == notes


def test_three_blocks_side_by_side_keep_each_value_under_its_label():
    blocks = {
        50: ("", "INVOICE", "", "Acme Ltd"),
        250: ("Date", "", "Number", "INV-1"),
        450: ("Wattle Studio", "Sydney", "Australia", ""),
    }

    def draw(canvas):
        for x, lines in blocks.items():
            for place, line in enumerate(lines):
                canvas.drawString(x, 800 - 12 * place, line)

    assert read(pdf(draw)).text == "\tDate\tWattle Studio\nINVOICE\t\tSydney\n\tNumber\tAustralia\nAcme Ltd\tINV-1"
