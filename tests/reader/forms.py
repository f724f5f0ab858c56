"""Forms and a letter for the reader's tests, and short ways to look at a reading."""

import re
from datetime import date
from pathlib import Path

from codraft_agents.reader.messages import Request
from codraft_agents.reader.read_file import read_file
from codraft_agents.replies import sections_of
from codraft_contracts.forms.catalog import load_forms
from codraft_contracts.forms.describe import describe_fields
from codraft_contracts.forms.form import compile_form
from codraft_contracts.written import Writer

EXAMPLES = Path(__file__).parents[2] / "examples"
LETTER = (EXAMPLES / "car-claim-letter.txt").read_text()
READER = ("reader", "qa")

_loaded = load_forms(EXAMPLES / "forms")
CLAIM, TASK, EXPENSES = _loaded["car-claim"], _loaded["task-create"], _loaded["expense-claim"]


def text(title, **more):
    return {"type": "string", "title": title, **more}


def group(title, **properties):
    return {"type": "object", "title": title, "properties": properties}


def form_of(**properties):
    return compile_form({"properties": properties}, "test")


PATIENT = form_of(
    first=text("First name"),
    middle=text("Middle name"),
    last=text("Last name"),
    born=text("Date of birth", format="date"),
    phone=text("Phone"),
    home=group("Home address", street=text("Street"), city=text("City"), state=text("State"), zip=text("ZIP code")),
    contact=group("Emergency contact", name=text("Name"), phone=text("Phone")),
    insurer=text("Insurance provider"),
    member=text("Member ID"),
    smokes={"title": "Do you smoke?", "enum": ["Yes", "No"]},
    reason=text("Reason for visit", maxLength=2000),
)

KENNEL = form_of(
    pet=text("Pet name"),
    weight={"type": "number", "title": "Weight (kg)"},
    deposit={"type": "number", "title": "Deposit (USD)"},
    arrives=text("Check-in", format="date"),
    leaves=text("Check-out", format="date"),
    grooming={"type": "boolean", "title": "Grooming"},
)


def applied(reading):
    return {".".join(each.field["path"]): each.value for each in _single(reading) if each.sure}


def suggested(reading):
    return {".".join(each.field["path"]): each.value for each in _single(reading) if not each.sure}


def rows(reading, *, sure=True):
    return [tuple(each.value.values()) for each in reading.placed if each.row is not None and each.sure == sure]


def _single(reading):
    return [each for each in reading.placed if each.row is None]


def file_text(shown):
    """From text in which " | " stands for a tab, and ¶ for the end of a page."""
    return re.sub(r" ?\| ?", "\t", shown).replace("¶", "\f")


def file_reading(form, shown, models=(None, None)):
    """A bill is read with no model."""
    fields = [field | {"sections": sections_of(form, field)} for field in describe_fields(form, form.units)]
    request = Request(file_text(shown), fields, Writer(date(2031, 12, 26), "en-US", "UTC"), kind="file")
    reading = read_file(request, *models)
    assert all(each.quote.strip() and each.quote in request.text for each in reading.placed)
    return reading
