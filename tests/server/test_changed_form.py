"""An operator changes a form, and restarts the server under a session that had pinned it."""

import json

from support.api import refusal


async def test_a_field_that_is_marked_never_later_is_withheld_in_an_older_session(serve, tmp_path):
    def write(**code):
        properties = {"title": {"type": "string"}, "code": {"type": "string", "x-codraft": code}}
        (tmp_path / "forms/door.json").write_text(json.dumps({"type": "object", "properties": properties}))

    (tmp_path / "forms").mkdir()
    write()
    server = await serve("--forms", tmp_path / "forms")
    await server.api().patch("/api/settings", {"assistance": True})
    session = await server.api().prepare("door")

    write(disclosure="never")
    await server.restart()

    refused = await refusal(session.start({"title": "Gate", "code": "4711"}))
    assert refused.body["errors_by_field"] == {"code": "This field is never shared."}
    assert (await session.start({"title": "Gate"}))["sharedFields"] == ["title"]
