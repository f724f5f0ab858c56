import json

import pytest

from support.server import Server

BOOKING = {
    "title": "Booking",
    "type": "object",
    "x-codraft": {"submitPolicy": "agent_allowed"},
    "properties": {
        "guest": {"type": "string"},
        "seats": {"type": "integer", "maximum": 12},
        "outside": {"type": "boolean"},
        "repeats": {"type": "string", "format": "cron"},
        "meal": {"enum": ["lunch", "dinner"]},
        "address": {"type": "object", "properties": {"city": {"type": "string"}, "zip": {"type": "string"}}},
        "extras": {"type": "object"},
        "notes": {"type": "string"},
        "ssn": {"type": "string"},
        "password": {"type": "string"},
    },
}


@pytest.fixture(scope="session")
async def bridged(tmp_path_factory):
    """One server for the bridge's tests, with assistance on and the form `booking`. Tests put back what they change."""
    forms = tmp_path_factory.mktemp("forms")
    (forms / "booking.json").write_text(json.dumps(BOOKING))
    server = await Server(tmp_path_factory.mktemp("bridged"), "--forms", forms).start()
    await server.api().patch("/api/settings", {"assistance": True})
    yield server
    await server.close()
