"""EML files and their attachments."""

import random
from email.policy import SMTP

import pytest

from codraft_contracts import limits
from codraft_dashboard.files import refusals
from files.making import encoded, mail, pdf, read, receipt, refusal_of, saying

HEADERS = (
    "From:\tZoë Adams <zoe@example.com>\nTo:\tbob@example.com\n"
    "Date:\tMon, 03 Mar 2025 10:00:00 +0000\nSubject:\tReçu 42"
)


def test_a_mail_is_a_page_and_each_attachment_follows_under_its_name():
    attachments = [("facture é.pdf", pdf(saying("One"), saying("Two"))), ("a.csv", b"Item;Price\r\nTea;3,50\r\n")]
    found = read(mail("Hi,\n\nsee these, please.", [*attachments, ("old.eml", mail("Earlier"))]).as_bytes(policy=SMTP))
    assert found.text.split("\f") == [
        f"{HEADERS}\n\nHi,\n\nsee these, please.",
        *("Attachment:\tfacture é.pdf\n\nOne", "Two"),
        "Attachment:\ta.csv\n\nItem\tPrice\nTea\t3,50",
        f"Attachment:\told.eml\n\n{HEADERS}\n\nEarlier",
    ]
    assert found.notes == []


def test_of_two_versions_of_the_body_the_one_with_tables_is_read():
    message = mail("View this in your browser.")
    message.add_alternative("<table><tr><td>Total</td><td>12 €</td></tr></table>", subtype="html", charset="cp1252")
    assert read(bytes(message)).text == f"{HEADERS}\n\nTotal\t12 €"


@pytest.mark.parametrize("charset", [b"iso-8859-1", b"us-ascii", b"unknown-8bit"])
def test_a_body_in_another_charset_than_it_names_is_still_read(charset):
    message = mail()
    message.set_content("Reçu du café: 12,50 €. Merci à vous", charset="cp1252", cte="8bit")
    assert read(bytes(message).replace(b"cp1252", charset)).text.endswith("Reçu du café: 12,50 €. Merci à vous")


def test_an_attachment_that_cannot_be_read_is_named_and_the_rest_is_kept():
    unread = {
        "locked.pdf": (pdf(saying("x"), encrypt="secret"), refusals.LOCKED),
        "data.bin": (random.Random(1).randbytes(4000), refusals.UNKNOWN_KIND),
        "photo.png": (encoded(receipt()), refusals.NO_OCR),
        "long.pdf": (pdf(*[saying("x")] * limits.FILE_PAGES), refusals.TOO_MANY_PAGES),
        "long.txt": (b"All work and no play. " * 10_000, refusals.TOO_MUCH_TEXT),
    }
    attachments = [(name, data) for name, (data, _) in unread.items()]
    found = read(bytes(mail("Hi", [*attachments, ("last.txt", b"The end")])), "missing")
    assert found.text == f"{HEADERS}\n\nHi\fAttachment:\tlast.txt\n\nThe end"
    assert found.notes == [refusals.attachment_not_read(name, why) for name, (_, why) in unread.items()]


def test_mail_inside_mail_and_the_number_of_attachments_are_bounded():
    message = mail("Innermost")
    for _ in range(limits.FILE_MAIL_LEVELS):
        message = mail("Forwarded", [("inner.eml", message)])
    found = read(bytes(message))
    assert found.text.count("Forwarded") == limits.FILE_MAIL_LEVELS
    assert "Innermost" not in found.text
    assert [note.endswith(refusals.TOO_DEEP.error) for note in found.notes] == [True]
    many = mail("Hi", [("a.txt", b"a")] * (limits.FILE_ATTACHMENTS + 1))
    assert refusal_of(bytes(many)) == refusals.TOO_MANY_ATTACHMENTS


def test_a_very_short_mail_is_decoded():
    headers = "From: a@example.com\r\nTo: b@example.com\r\nSubject: =?utf-8?q?Re=C3=A7u?=\r\nMIME-Version: 1.0\r\n"
    body = "Content-Type: text/plain; charset=utf-8\r\nContent-Transfer-Encoding: base64\r\n\r\nVG90YWwgMTI=\r\n"
    assert read((headers + body).encode()).text.endswith("Subject:\tReçu\n\nTotal 12")


def test_a_mail_that_is_cut_short_says_so():
    whole = mail(attachments=[("a.txt", b"A line of text\n" * 200)]).as_bytes()
    assert (read(whole).notes, read(whole[:-900]).notes) == ([], [refusals.CUT_SHORT])
