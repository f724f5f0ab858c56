"""Plain text, CSV and HTML, as people really save them."""

import random

import pytest

from codraft_contracts import limits
from codraft_dashboard.files import refusals
from files.making import read, refusal_of

TABLE = "Name\tStraße\tBetrag\nJürgen Müller\tHauptstraße 5\t12,50 €\nRenée Weiß\t\t7,00 €"


def text(written, encoding="utf-8"):
    return read(written.encode(encoding)).text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
@pytest.mark.parametrize(("separator", "line_end"), [(";", "\r\n"), ("\t", "\r"), ("|", "\n"), (" ; ", " \r\n")])
def test_a_table_is_the_same_however_it_was_saved(encoding, separator, line_end):
    assert text(TABLE.replace("\t", separator).replace("\n", line_end) + line_end, encoding) == TABLE


@pytest.mark.parametrize(
    ("written", "encoding"),
    [
        ("品名,金額\n東京タクシー,1200", "shift_jis"),
        ("Date,Description,Amount\n03/03/2025,Train ticket,£42.50", "cp1252"),
        ("Nombre,Ciudad\nJosé Muñoz,Málaga\nMaría Peña,León", "cp1252"),
        ("Item,Price\n" + "Tea,3.50\n" * 22_500 + "Café,€4", "utf-8"),
        ("Item,Price\nTea,£3.50", "cp1252"),
        ("Name,Ort\nHélène,Genève", "cp1252"),
        ("Ime,Grad\nIvan Kovačić,Split", "cp1250"),
        ("Vardas,Miestas\nŽydrūnė,Šiauliai", "cp1257"),
        ("Name,Straße\nJürgen Müller,Hauptstraße 5", "mac-roman"),
        ("Name,Straße\nJürgen Müller,Hauptstraße 5", "cp850"),
    ],
    ids=lambda value: value[:12],
)
def test_other_encodings(written, encoding):
    assert text(written, encoding) == written.replace(",", "\t")


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("sep=;\r\nItem;Price\r\n", "Item\tPrice"),
        ('Item,Note\n"Tea, green","two\r\nlines, ""hot"""\n', 'Item\tNote\nTea, green\ttwo lines, "hot"'),
        ("Expenses, March\nItem;Price\nTea;3,50\nJam;1,20", "Expenses, March\n\nItem\tPrice\nTea\t3,50\nJam\t1,20"),
        ("Expenses,,\n,,\nItem,Qty,Price\nTea,,3.50\n", "Expenses\n\nItem\tQty\tPrice\nTea\t\t3.50"),
        ("Expenses\nItem,Qty,Note\nTea,2\nJam,1\n", "Expenses\n\nItem\tQty\tNote\nTea\t2\nJam\t1"),
        ("Tea;3,50;1,5\nJam;1,20;2,5", "Tea\t3,50\t1,5\nJam\t1,20\t2,5"),
        ("Item, Qty, Price\nTea, 2, 3.50", "Item\tQty\tPrice\nTea\t2\t3.50"),
        ('Item,Price\n"Tea,3\nJam,4', 'Item\tPrice\n"Tea\t3\nJam\t4'),
        ('Item,Price\n"Big" tea,3\n"Jam, red",4', "Item\tPrice\nBig tea\t3\nJam, red\t4"),
        (",2024,2025\nTea,1,2\nJam,3,4", "\t2024\t2025\nTea\t1\t2\nJam\t3\t4"),
        ("Imię;Miasto\r\nŁukasz;Łódź\r\n", "Imię\tMiasto\nŁukasz\tŁódź"),
        ("Item,Price\r\nTea,3\r\n\x1a", "Item\tPrice\nTea\t3"),
        ('Name,Zip\nAnn,="02134"', "Name\tZip\nAnn\t02134"),
        ("Name,Tags\nAnn,a|b\nBob,c|d\nCy,e|f", "Name\tTags\nAnn\ta|b\nBob\tc|d\nCy\te|f"),
        ("Day,Item,Sum\nMon,Tea,3\n\nSeen by Bob\nThanks", "Day\tItem\tSum\nMon\tTea\t3\n\nSeen by Bob\nThanks"),
        (
            "Account,1\nOwner,Ann\nUnit,USD\nDay,Item,Sum\nMon,Tea,3\nTue,Jam,4\nWed,Ham,5",
            "Account\t1\nOwner\tAnn\nUnit\tUSD\n\nDay\tItem\tSum\nMon\tTea\t3\nTue\tJam\t4\nWed\tHam\t5",
        ),
        (
            "Account,1\nOwner,Ann\nUnit,USD\nDay,Item,Sum\nMon,Tea,3",
            "Account\t1\nOwner\tAnn\nUnit\tUSD\n\nDay\tItem\tSum\nMon\tTea\t3",
        ),
        ("Tea       2    7.00\nCake          12.00", "Tea\t2\t7.00\nCake\t\t12.00"),
        ("Dear Bob\n\nName:\t\tAnn\n\nThat is all\nfor now", "Dear Bob\n\nName:\tAnn\n\nThat is all\nfor now"),
    ],
)
def test_cells(written, expected):
    assert text(written) == expected


@pytest.mark.parametrize(
    "prose",
    [
        "Dear Ann,\nthanks, as ever, for the tea.\nWell, goodbye, then.\nYours,\nBob",
        "12 High Street, Leeds, UK\n3 Low Road, York, UK",
        "Adams, Zoë\nLee, Ann",
        "Tee 3,50\nKuchen 4,20\nSumme 7,70",
        "Subtotal: 1,200.00\nTotal: 1,440.00",
        "I came; I saw.\nI left; I slept.",
        "From: Ann\nTo: Bob\nDate: 3 March 2025\nSubject: Tea\nTotal: 12.00\n\nPlease pay.",
        "BMW service, 300",
        "hi",
    ],
)
def test_prose_is_not_cut_into_cells(prose):
    assert text(prose) == prose


def test_no_control_or_unseen_character_is_left():
    written = "An o\ufb03ce\u00a0note\u202e for\u200b you\u2028Cafe\u0301\x1b at nine, as we agreed\fPage two\n"
    assert text(written) == "An office note for you\nCafé at nine, as we agreed\fPage two"


def test_text_is_refused_and_never_cut_at_its_limit():
    fits = ("All work and no play. " * 10_000)[: limits.FILE_TEXT_BYTES - 1] + "x"
    assert text(fits) == fits
    assert refusal_of(fits[:-1].encode() + "é".encode()) == refusals.TOO_MUCH_TEXT


def test_what_holds_no_text_says_why():
    assert refusal_of(b"") == refusals.EMPTY
    assert refusal_of(b" \r\n\r\n") == refusals.NO_TEXT
    assert refusal_of(random.Random(1).randbytes(4000)) == refusals.UNKNOWN_KIND


def page(body):
    return f"""<!DOCTYPE html>\n<html lang="en"><head><meta charset="iso-8859-1"><title>Tab</title>
    <style>td {{ color: red }}</style><script>track("me")</script></head>\n<body>{body}</body></html>"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_html_gives_what_a_browser_shows(encoding):
    written = page("""<h1>Reçu du café</h1><p>Pay<b>é</b> &amp;
        <i>merci</i><br>12 €</p><div hidden>a</div><p style="display: none">b</p><!-- c -->
        <dl><dt>Date</dt> <dd>3 March</dd></dl><div><span>Total</span> <span>12</span></div>
        <div>Name <input value="Ann"><input type="hidden" value="d"></div>""")
    expected = "Reçu du café\n\nPayé & merci\n12 €\n\nDate\t3 March\n\nTotal\t12\nName Ann\n\nFooter"
    assert text(written + "<p>Footer</p>", encoding) == expected


def test_html_tables_keep_their_rows_and_columns_inside_a_table_for_layout():
    inner = """<table><caption>Items</caption><thead><tr><th>Day<th>Item<th>Price</thead>
        <tr><td rowspan=2>Mon<td>Tea<br>green<td>3.50 <tr><td>Jam<td>1.20 <tr><td colspan=2>Total<td>4.70</table>"""
    assert text(page(f"<table><tr><td><p>Hello</p>{inner}</td></tr></table>")).split("\n") == [
        *("Hello", "", "Items", "Day\tItem\tPrice"),
        *("Mon\tTea\t3.50", "\tgreen", "\tJam\t1.20", "Total\t\t4.70"),
    ]


def test_html_with_many_unclosed_tags_is_read_to_its_end():
    assert text(page('<div><font size="2">Line\n' * 200 + "End")).endswith("Line End")


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("Tea $12<sup>99</sup>, rent $120<sup>1</sup>, 1<sup>st</sup> floor", "Tea $12.99, rent $120¹, 1st floor"),
        ('<div style="display: flex"><span>Tea</span><b>2</b><span>30.00</span></div>', "Tea\t2\t30.00"),
        ('<div class="d-flex mt-2"><span>Tea</span><span>2</span><span>30.00</span></div>', "Tea\t2\t30.00"),
        ("<div><label>Total</label><strong>12</strong></div>", "Total\t12"),
        ("<div><span>T</span><span>ot</span><span>al</span></div>", "Total"),
    ],
)
def test_html_does_not_run_two_values_into_one(body, expected):
    assert text(page(f"<div>{body}</div>")) == expected


def test_a_price_that_is_crossed_out_in_html_is_left_out_with_a_note():
    found = read(page('<p>Total <s>$20</s> <i style="text-decoration: line-through">$15</i> $12</p>').encode())
    assert (found.text, found.notes) == ("Total $12", [refusals.CROSSED_OUT_NOT_READ])


def test_an_encoding_that_is_a_close_guess_is_noted():
    assert read("Item,Price\nTea,£3.50".encode("cp1252")).notes == [refusals.ENCODING_GUESSED]
    assert read("Item,Price\nTea,£3.50".encode()).notes == []
    assert read("Имя;Итог\nИлья;12".encode("cp1251")).notes == []


def test_the_bullets_and_tick_boxes_of_word_s_symbol_fonts_are_readable():
    assert text(page("<p>\uf0b7 Smoker: \uf0fe yes \uf0a8 no</p>")) == "• Smoker: [x] yes [ ] no"
