"""Data as the first version of format 2 wrote it. Every later one must open it. `make fixtures` made it."""

from pathlib import Path

from support.api import S
from support.sites import TwoSites

FOLDER = Path(__file__).with_name("format-2")

STORE = FOLDER / "store.tar.gz"
BACKUP = FOLDER / "backup.gz"
# Of another store, because a log that carries damage never verifies.
DAMAGED_BACKUP = FOLDER / "damaged-backup.gz"
EXPORT = FOLDER / "log.jsonl"
CHECKPOINTS = FOLDER / "checkpoints.jsonl"
PUBLIC_KEY = FOLDER / "public-key.pem"
BROWSER = FOLDER / "browser.json"
EXPECTED = FOLDER / "expected.json"

TEXT = {"type": "string"}
PERSON = {"type": "object", "properties": {"name": TEXT, "ssn": TEXT | {"title": "SSN"}}}
FAMILY = {
    "title": "Family",
    "properties": {"city": TEXT, "doctor": TEXT, "remarks": TEXT, "people": {"type": "array", "items": PERSON}},
}
BOOKING = {"title": "Booking", "x-codraft": {"submitPolicy": "agent_allowed"}, "properties": {"name": TEXT}}

# Each is a site, a user and a path under `/api/forms/`.
LISTS = [
    ("", "owner", "task-create/records"),
    ("", "owner", "task-create/proposals"),
    ("", "owner", "job-create/records"),
    ("claims", "zoe", "note/records"),
    ("claims", "erin", "note/records"),
]


def server_in(folder, *options, **keywords):
    """Not started yet. It has the sites and forms of the fixtures, and its data is in `folder / "data"`."""
    server = TwoSites(folder, *options, **keywords)
    server.write_form("", "family", FAMILY)
    server.write_form("claims", "booking", BOOKING)
    return server


def api_of(server, site, user):
    return server.as_user(site, user) if site else server.api(user)


async def view_of(server, site, user, session_id):
    return await api_of(server, site, user).get(f"{S}/{session_id}")


async def observed(server):
    """What users and operators are shown, apart from sessions. Neither time nor a restore changes it."""
    lists = [await api_of(server, site, user).get(f"/api/forms/{path}") for site, user, path in LISTS]
    audit = {name: (await server.cli("audit", name, "--json")).rows for name in ("disclosures", "usage")}
    agents, settings = await server.api().get("/api/agents"), await server.api().get("/api/settings")
    return {"lists": lists, "agents": agents["agents"], "default": settings["chatExecutionDefault"], **audit}
