"""The worst values and definitions that are known: how their time grows, and what another user feels of them."""

import asyncio
import random
import time
from contextlib import suppress
from statistics import median

from bench.rig import Figure, seconds
from codraft_contracts.forms.form import compile_form
from codraft_contracts.forms.submit import check_submission
from support.api import IDENTITY, Refused, S, Session, new_id
from support.hard_forms import DATES, FILTER, TEXT, doubled, nested_filter

WIDE_PATTERN = "[ab]*a[ab]{900}c"
HARD = FILTER | {
    "required": [],
    "properties": FILTER["properties"] | DATES["properties"] | {"codes": {"items": {"pattern": WIDE_PATTERN}}},
}
LONGEST_WAIT_MS = 250


async def checking(rig):
    search, dates, items = compile_form(FILTER, "f"), compile_form(DATES, "f"), rig.count(100_000, least=100)
    pairs = {
        ("a wrong leaf under 30 levels of a filter, against 10", 4): [
            (search, nested_filter(levels, 5)) for levels in (30, 10)
        ],
        ("52 levels of doubled `allOf` against 26", 2.5): [
            (compile_form(doubled(levels), "f"), {"x": "text"}) for levels in (52, 26)
        ],
        ("100,000 wrong dates against 10,000", 12): [(dates, {"days": ["x"] * n}) for n in (items, items // 10)],
    }
    figures = [
        Figure(f"checking: {name}", *_milliseconds(cases, rig.count(11, least=1)), "ms", target)
        for (name, target), cases in pairs.items()
    ]
    busy, idle = await _commands_beside(rig)
    return [
        *figures,
        Figure("checking: another user's command, against idle", median(busy), median(idle), "ms", 2),
        Figure("checking: their slowest command, against 250 ms", max(busy), LONGEST_WAIT_MS, "ms", 1),
    ]


def _milliseconds(cases, rounds):
    """The median processor time of each submit. They take turns."""

    def once(form, values):
        began = time.thread_time()
        check_submission(form, values, {})
        return (time.thread_time() - began) * 1000

    times = [[once(*case) for case in cases] for _ in range(rounds)]
    return map(median, zip(*times, strict=True))


def _many_conditions(count):
    """Each field's condition is looked for among all of them. The title makes it a new definition."""
    conditions = [
        {"if": {"properties": {f"f{n}": {"const": "yes"}}}, "then": {"properties": {f"g{n}": TEXT}}}
        for n in range(count)
    ]
    return {"title": new_id(), "properties": {f"f{n}": TEXT for n in range(count)}, "allOf": conditions}


async def _hard_requests(rig):
    """One user's requests, each of which is slow to check, and most of which are refused."""
    api, agent, letters = rig.server.api(new_id("user")), await rig.server.pair(), random.Random(1)
    opening = {"requestId": new_id(), "formId": "hard", "identity": IDENTITY, "definition": HARD}
    session = Session(api, await api.post(S, opening))
    await session.select("paired", agent.name)
    await session.start()
    await agent.launch()
    await session.say("Fill it in.")
    await agent.turn()
    codes = ["".join(letters.choices("ab", k=9_000)) for _ in range(rig.count(25, least=1))]
    extra = {f"key{n}": n for n in range(rig.count(20_000))}
    return [
        lambda: agent.propose(nested_filter(25, 5)),
        lambda: agent.propose({"days": ["x"] * rig.count(60_000)}),
        lambda: agent.propose({"codes": codes}),
        lambda: api.post("/api/forms/task-create/check", {"values": extra}),
        lambda: api.post("/api/forms/compile", {"formId": "slow", "definition": _many_conditions(rig.count(900))}),
    ]


async def _commands_beside(rig):
    """Milliseconds of another user's commands, while all the hard requests are under way and while none is."""
    requests, agent, busy, idle = await _hard_requests(rig), await rig.server.pair(), [], []

    async def answered(request):
        with suppress(Refused):
            await request()

    for _ in range(rig.count(4, least=1)):
        session = await rig.server.api("other").launch(agent)
        send = rig.commands(session)
        idle += [await seconds(send) * 1000 for _ in range(rig.count(50))]
        hard = asyncio.gather(*map(answered, requests))
        # The pause keeps the session within its limit on turns.
        while not (await asyncio.wait([hard], timeout=0.1))[0] or not busy:
            busy.append(await seconds(send) * 1000)
        await hard
        await session.end()
    return busy, idle
