"""A claim form as a page derives it, and a person's turns on it."""

from providers.puppet import proposed, said
from support.api import IDENTITY, S, Session, new_id, snapshot

TEXT = {"type": "string"}
SELECT = TEXT | {"x-codraft": {"options": "page"}}
CLAIM = {
    "title": "Claim",
    "x-codraft": {"instructions": "Amounts are in euros."},
    "required": ["policy", "amount"],
    "properties": {
        "policy": SELECT | {"title": "Policy"},
        "country": SELECT | {"title": "Country"},
        "city": SELECT | {"title": "City"},
        "perils": {"type": "array", "title": "Perils", "items": SELECT},
        "amount": {"type": "number", "title": "Amount"},
        "garage": {"type": "integer", "title": "Garage", "x-codraft": {"lookup": "garages"}},
        "adjuster": TEXT | {"title": "Adjuster", "x-codraft": {"options": "page", "lookup": "garages"}},
        "items": {"type": "array", "title": "Items", "items": {"type": "object", "properties": {"cost": TEXT}}},
    },
}
WITNESS = {"type": "object", "title": "Witness", "required": ["phone"], "properties": {"phone": TEXT}}
WITH_WITNESS = CLAIM | {"properties": CLAIM["properties"] | {"witness": WITNESS}}
GARAGES = [
    {"value": 7, "label": "Quick Fix", "description": "Leeds"},
    {"value": 8, "label": "Quick Fix", "description": "York"},
    {"value": 9, "label": "Bodyworks Ltd"},
]


def options(*labels):
    return {"options": [{"value": label, "label": label} for label in labels]}


PAGE = {
    "policy": options("H-204 Home insurance", "M-77 Motor, Golf", "M-78 Motor, Polo"),
    "country": options("Norway", "Sweden"),
    "city": options("Malmö", "Lund"),
    "perils": options("Fire damage", "Flood damage"),
}
ERRORS = {"amount": {"error": "That is over your cover."}, "items.1.cost": {"error": "Enter a number."}}


def garages(query):
    if query == "crash":
        return {"failure": "failed"}
    return {"results": [each for each in GARAGES if query.casefold() in each["label"].casefold()]}


async def launch(api, recipient):
    body = {"requestId": new_id(), "formId": "page:claim", "identity": IDENTITY, "definition": CLAIM}
    session = Session(api, await api.post(S, body))
    await session.select(*recipient)
    await session.start(lookups=["garages"])
    await session.answered()
    return session


async def send(session, text, page=PAGE, fields=None):
    """Gives a function that waits for the turn, and gives the values that it proposed and all that was said."""
    before, message_id = await session.read(), new_id()
    fields = fields or {"items": [{"cost": "1"}, {"cost": "x"}]}
    await session.command("snapshots", {"messageId": message_id, **snapshot(fields, 1), "page": page})
    await session.command("messages", {"messageId": message_id, "text": text})
    return lambda replies=1: _outcome(session, before, replies)


async def press(session, choice):
    before = await session.read()
    body = {"messageId": new_id(), "text": choice, "in_reply_to": before["messages"][-1]["messageId"]}
    await session.command("messages", body)
    return await _outcome(session, before, 1)


async def _outcome(session, before, replies):
    view = await session.until(lambda view: len(said(view)) >= len(said(before)) + replies)
    values = {name: value for patch in proposed(view)[len(before["patches"]) :] for name, value in patch.items()}
    return values, "\n".join(said(view)[len(said(before)) :])
