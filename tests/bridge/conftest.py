import json

import pytest

from deciders.bridge_scenario import BOOKING_SCHEMA
from support.server import Server


@pytest.fixture(scope="session")
async def bridged(tmp_path_factory):
    """One server for the bridge's tests, with assistance on and the form `booking`. Tests put back what they change."""
    forms = tmp_path_factory.mktemp("forms")
    (forms / "booking.json").write_text(json.dumps(BOOKING_SCHEMA))
    server = await Server(tmp_path_factory.mktemp("bridged"), "--forms", forms).start()
    await server.api().patch("/api/settings", {"assistance": True})
    yield server
    await server.close()
