"""DOCX and XLSX."""

import io
from datetime import date, datetime, time

import docx
import pytest
import xlsxwriter
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from msoffcrypto.format.ooxml import OOXMLFile

from codraft_contracts import limits
from codraft_dashboard.files import refusals
from codraft_dashboard.files.number_formats import shown
from files.making import encoded, read, receipt, refusal_of, repacked, saved


def workbook(fill):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        fill(book)
    return file.getvalue()


def one_cell():
    return workbook(lambda book: book.add_worksheet().write("A1", "Tea"))


def test_a_docx_has_its_header_paragraphs_tables_and_footer_in_order():
    document = docx.Document()
    document.sections[0].header.paragraphs[0].text = "Acme Ltd"
    document.sections[0].footer.paragraphs[0].text = "VAT no 123"
    document.add_paragraph("Invoice no:\t\t42")
    table = document.add_table(3, 3)
    for row, texts in zip(table.rows, (("Item", "Qty", "Amount"), ("Tea\ngreen", "", "7.00")), strict=False):
        for cell, text in zip(row.cells, texts, strict=True):
            cell.text = text
    table.cell(2, 0).merge(table.cell(2, 1)).text = "Total"
    table.cell(2, 2).text = "7.00"
    document.add_paragraph("Thank you")
    document.add_page_break()
    document.add_paragraph("Terms")
    document.add_picture(io.BytesIO(encoded(receipt())))
    found = read(saved(document.save))
    assert found.text.split("\n\n") == [
        *("Acme Ltd", "Invoice no:\t42", "Item\tQty\tAmount\nTea\t\t7.00\ngreen\nTotal\t\t7.00"),
        *("Thank you\fTerms", "VAT no 123"),
    ]
    assert found.notes == [refusals.PICTURES_NOT_READ]


def test_a_docx_has_its_controls_insertions_and_text_boxes_but_nothing_deleted_or_hidden():
    document = docx.Document()
    box = "<w:txbxContent><w:p><w:r><w:t>In a box</w:t></w:r></w:p></w:txbxContent>"
    xml = f"""<w:sdt {nsdecls("w")} xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006">
      <w:sdtContent><w:p><w:pPr><w:tabs><w:tab w:val="left" w:pos="9"/></w:tabs></w:pPr>
        <w:r><w:t xml:space="preserve">Name: </w:t></w:r><w:del><w:r><w:delText>Bob</w:delText></w:r></w:del>
        <w:ins><w:r><w:t>Ann</w:t></w:r></w:ins><w:r><w:rPr><w:vanish/></w:rPr><w:t>hidden</w:t></w:r>
        <w:r><mc:AlternateContent><mc:Choice>{box}</mc:Choice><mc:Fallback>{box}</mc:Fallback></mc:AlternateContent>
      </w:r></w:p></w:sdtContent></w:sdt>"""
    document.element.body.insert(0, parse_xml(xml))
    assert read(saved(document.save)).text == "Name: Ann\n\nIn a box"


def test_a_sheet_is_a_page_with_its_values_as_a_person_sees_them():
    def fill(book):
        sheet = book.add_worksheet("March")
        values = [
            *((date(2023, 7, 16), 14), (datetime(2025, 3, 3, 9, 30), 22), (time(9, 30), 20), (12.0, "")),
            *((0.1 + 0.2, ""), (0.2, 9), (1234.5, "[$€-407]#,##0.00"), (123, "00000"), (True, ""), ("two\nlines", "")),
        ]
        for column, (value, number_format) in enumerate(values):
            sheet.write(2, column + 1, value, book.add_format({"num_format": number_format}))
        sheet.write_formula("C4", "=1+1", None, 2)
        book.add_worksheet("Rates").hide()
        book.add_worksheet("April").write_row(0, 0, ["Tea", None, 3])

    found = read(workbook(fill))
    assert found.text.split("\f") == [
        "March\n\n2023-07-16\t2025-03-03 09:30\t09:30\t12\t0.3\t20%\t€1,234.50\t00123\tTRUE\ttwo lines\n\t2",
        "April\n\nTea\t3",
    ]
    assert found.notes == [refusals.hidden_sheet("Rates")]


@pytest.mark.parametrize(
    ("value", "number_format", "expected"),
    [
        (2.675, "0.00", "2.68"),
        (-1234.5, '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\);_("$"* "-"??_)', "-$1,234.50"),
        (12.5, '#,##0.00\\ "€";[Red]\\-#,##0.00\\ "€"', "12.50 €"),
        (1.5, "0.0#", "1.5"),
        (21340001, "00000\\-0000", "02134-0001"),
        (612345678, '0#" "##" "##" "##" "##', "06 12 34 56 78"),
        (4155550134, "[<=9999999]###-####;(###) ###-####", "4155550134"),
        (12.5, 'General" kg"', "12.5 kg"),
        (-5, '0.00" CR";0.00" DR"', "5.00 DR"),
        (1.5, "# ?/?", "1.5"),
        (1_500_000, '0.0,,"M"', "1500000"),
        (0.00001, "0.00E+00", "0.00001"),
        (4111111111111110.0, "General", "4111111111111110"),
    ],
)
def test_number_formats(value, number_format, expected):
    assert shown(value, number_format) == expected


def test_a_formula_that_was_saved_without_its_result_is_noted():
    data = workbook(lambda book: book.add_worksheet("Sums").write_row(0, 0, ["Total", "=1+1"]))
    found = read(repacked(data, "xl/worksheets/sheet1.xml", lambda xml: xml.replace(b"</f><v>0</v>", b"</f><v/>")))
    assert (found.text, found.notes) == ("Sums\n\nTotal", [refusals.formulas_without_results("Sums")])


def test_a_file_that_would_swell_is_refused_before_it_does():
    def corners(book):
        sheet = book.add_worksheet()
        sheet.write("A1", 1)
        sheet.write("XFD1048576", 2)

    swollen = repacked(saved(docx.Document().save), "word/document.xml", lambda _: b" " * limits.FILE_UNPACKED_BYTES)
    assert refusal_of(swollen) == refusals.TOO_MUCH_UNPACKED
    assert refusal_of(workbook(corners)) == refusals.TOO_MANY_CELLS


def test_an_office_file_that_cannot_be_read_says_why():
    locked = saved(lambda file: OOXMLFile(io.BytesIO(one_cell())).encrypt("secret", file))

    def with_stream(name):
        """The same container, with the entry that names its content renamed."""
        old, new = (f"{each}\0".encode("utf-16-le") for each in ("EncryptedPackage", name))
        return locked.replace(*(each.ljust(64, b"\0") + bytes([len(each)]) for each in (old, new)))

    assert refusal_of(locked) == refusals.LOCKED
    assert refusal_of(with_stream("WordDocument")) == refusals.OLD_OFFICE
    assert refusal_of(with_stream("__properties_version1.0")) == refusals.OUTLOOK_MESSAGE
    assert refusal_of(one_cell()[:-400]) == refusals.DAMAGED
    assert refusal_of(saved(docx.Document().save)) == refusals.NO_TEXT
    assert refusal_of(workbook(lambda book: book.add_worksheet())) == refusals.NO_TEXT


def test_a_sheet_gives_its_error_values_and_its_text_boxes():
    def fill(book):
        sheet = book.add_worksheet("Sums")
        sheet.write("A1", "Total")
        sheet.write_formula("B1", "=1/0", None, "#DIV/0!")
        sheet.insert_textbox("D2", "Pay to Acme\nby Friday")

    assert read(workbook(fill)).text == "Sums\n\nTotal\t#DIV/0!\n\nPay to Acme\nby Friday"


def test_raised_crossed_out_and_symbol_characters_in_a_document():
    document = docx.Document()
    price = document.add_paragraph("Price ")
    price.add_run("$15").font.strike = True
    price.add_run(" $12")
    price.add_run("99").font.superscript = True
    choice = document.add_paragraph()
    for code, label in (("F0FE", " yes "), ("F0A8", " no "), ("F028", " 555")):
        choice.add_run()._r.append(parse_xml(f'<w:sym {nsdecls("w")} w:font="Wingdings" w:char="{code}"/>'))
        choice.add_run(label)
    found = read(saved(document.save))
    assert found.text == "Price $12.99\n[x] yes [ ] no \ufffd 555"
    assert found.notes == [refusals.UNKNOWN_CHARACTERS, refusals.CROSSED_OUT_NOT_READ]


def test_a_word_template_is_read_as_a_document():
    document = docx.Document()
    document.add_paragraph("Total 12")
    template = repacked(
        saved(document.save), "[Content_Types].xml", lambda xml: xml.replace(b"document.main", b"template.main")
    )
    assert read(template).text == "Total 12"
