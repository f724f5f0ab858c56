"""Forms and a letter for the reader's tests, and short ways to look at a reading."""

from pathlib import Path

from codraft_contracts.forms.catalog import load_forms
from codraft_contracts.forms.form import compile_form

EXAMPLES = Path(__file__).parents[2] / "examples"
LETTER = (EXAMPLES / "car-claim-letter.txt").read_text()
READER = ("reader", "qa")

_loaded = load_forms(EXAMPLES / "forms")
CLAIM, TASK = _loaded["car-claim"], _loaded["task-create"]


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
    return {".".join(each.field["path"]): each.value for each in reading.placed if each.sure}


def suggested(reading):
    return {".".join(each.field["path"]): each.value for each in reading.placed if not each.sure}
