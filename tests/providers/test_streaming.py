"""A chat model's answer, from its chunks to the person's socket."""

from providers.machine import picker
from providers.puppet import proposed, said
from support.streaming_model import CHAT, streaming_model
from support.waiting import until


async def shown(socket, text, field=None):
    """Waits for this partial reply."""
    while True:
        frame = await socket.receive_json()
        if frame["type"] == "partial" and (frame["text"], frame["field"]) == (text, field):
            return


async def test_an_answer_is_shown_as_it_comes_gives_way_when_refused_and_keeps_its_driver_alive(serve):
    async with streaming_model() as (options, answers):
        server = await serve(*options, "--silence-seconds", 4, providers=CHAT[0])
        await (api := server.api()).patch("/api/settings", {"assistance": True})
        await picker(server)
        session = await api.launch(CHAT)
        await session.answered()
        async with api.socket() as socket:
            await socket.send_json({"type": "partials", "on": True})
            await socket.send_json({"type": "follow", "sessionId": session.id, "version": 0})
            await session.say("Make the urgency high.")
            answer = await answers.get()
            await answer.write('{"set": [{"field": "urgency", "value": "sky-high"')
            await shown(socket, "", ["urgency"])
            await answer.write('}], "reply": "It is sky')
            await shown(socket, "It is sky")
            await answer.finish('-high."}')
            await shown(socket, "")

            answer = await answers.get()
            await answer.write('{"set": [{"field": "urgency", "value": "high"}], "reply": "It is high')
            await shown(socket, "It is high")

        # This one begins later and says nothing, so the first outlives it only by its partial replies.
        silent = await api.launch(CHAT)
        await silent.say("Are you there?")

        async def write_until_the_other_is_given_up():
            await answer.write(" ")
            return (await silent.read())["failure"]

        assert (await until(write_until_the_other_is_given_up))["code"] == "timeout"
        await answer.finish('"}')
        view = await session.answered()
    assert (view["phase"], proposed(view)) == ("active", [{"urgency": "high"}])
    assert [text[:10] for text in said(view)[1:]] == ["It is high"]
