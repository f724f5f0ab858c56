"""The reader: its time for a letter, and what it takes from the rest of the server."""

import asyncio
import json
import os
from functools import partial
from itertools import product
from pathlib import Path
from statistics import median

from bench import usage
from bench.rig import Figure, alternate, seconds, serving
from codraft_agents.reader import DEFAULT_MODEL
from codraft_agents.reader.model.answering import Answerer
from codraft_agents.reader.model.folder import prepared_folder
from codraft_agents.reader.span import Span
from codraft_contracts import limits
from codraft_contracts.forms.catalog import load_forms
from reader.forms import CLAIM, LETTER, READER

OWNERS = "driver owner witness garage insurer broker passenger officer lender surveyor landlord employer doctor"
OWNERS += " hospital tenant agent solicitor dealer neighbour manufacturer"
DETAILS = {
    **{name: {"type": "string"} for name in ("name", "phone", "address", "reference", "town", "department", "role")},
    **{name: {"type": "string", "format": "date"} for name in ("start date", "visit date")},
    **{name: {"type": "number"} for name in ("fee", "distance")},
    **{name: {"type": "string", "maxLength": 2000} for name in ("statement", "remarks")},
    "was informed": {"type": "boolean"},
    "status": {"enum": ["Open", "Closed", "Disputed"]},
}


async def reader(rig):
    folder = rig.folder / "reader-forms"
    letters = _write_forms(folder, texts_each=rig.count(3, least=1), use_corpus=rig.scale >= 1)
    async with serving(rig.folder / "reader", "--forms", folder, providers="offline,reader") as server:
        api = server.api()

        async def ready_to_read(form, text):
            """A function that sends the text in a session of its own, and waits for the reply."""
            session = await api.launch(READER, form=form, locale="en-US")
            await session.answered()

            async def read():
                await session.say(text)
                assert (await session.answered())["patches"]

            return read

        async def against_a_pass_for_each_field():
            answerer, forms = Answerer(prepared_folder(DEFAULT_MODEL)), load_forms(folder)
            for form, text in letters:
                yield await ready_to_read(form, text), partial(_pass_for_each_field, answerer, forms[form], text)

        async def large_against_small():
            for _ in range(rig.count(10, least=1)):
                yield await ready_to_read("fields-300", LETTER), await ready_to_read("fields-20", LETTER)

        await (await ready_to_read("car-claim", LETTER))()
        record = await alternate(against_a_pass_for_each_field())
        large = await alternate(large_against_small())
        longest = (LETTER * 100)[: rig.count(limits.MESSAGE_BYTES, least=len(LETTER))]
        busy, idle = await _commands_beside(rig, server, partial(ready_to_read, "fields-300", longest))
        added = usage.megabytes(*usage.family(server.process.pid), measure="VmHWM")
        added -= usage.megabytes(*usage.family(rig.server.process.pid))
    return [
        Figure("the reader: a letter, against a pass for each field", *record, "ms", 0.6),
        Figure("the reader: 300 fields against 20", *large, "ms", 3),
        Figure("the reader: another user's command, against idle", busy, idle, "ms", 2),
        Figure("the reader: added memory, against 500 MB", added, 500, "MB", 1),
    ]


async def _pass_for_each_field(answerer, form, text):
    for node in form.units.values():
        answerer.ask(f"What is the {node.field.label}?", text, [Span(0, len(text))])


async def _commands_beside(rig, server, ready_to_read):
    """Median milliseconds of another user's command, while the reader reads and while it does not."""
    agent, busy, idle = await server.pair(), [], []
    for _ in range(rig.count(4, least=1)):
        read = await ready_to_read()
        reading = asyncio.create_task(read())
        for times in (busy, idle):
            send = rig.commands(await server.api("other").launch(agent))
            times += [await seconds(send) for _ in range(rig.count(40))]
            assert times is idle or rig.scale < 1 or not reading.done()
            await reading
    return median(busy) * 1000, median(idle) * 1000


def _write_forms(folder, texts_each, use_corpus):
    """Gives the letters, each with its form's id: the corpus's if it is there, or else the example."""
    folder.mkdir()
    (folder / "car-claim.json").write_text(json.dumps(CLAIM.schema))
    others = [(f"{owner} {name}", schema) for (name, schema), owner in product(DETAILS.items(), OWNERS.split())]
    for size in (20, 300):
        wanted = size - len(CLAIM.units)
        spread = others[:: len(others) // wanted][:wanted]
        properties = CLAIM.schema["properties"] | {title.replace(" ", "_"): each for title, each in spread}
        (folder / f"fields-{size}.json").write_text(json.dumps({"properties": properties}))
    if not (use_corpus and (corpus := os.environ.get("CODRAFT_CORPUS"))):
        return [("car-claim", LETTER)] * texts_each
    letters = []
    for file in sorted(Path(corpus, "fill").glob("*.json")):
        (folder / file.name).write_bytes(file.read_bytes())
        lines = file.with_suffix(".jsonl").read_text().splitlines()[:texts_each]
        letters += [(file.stem, json.loads(line)["text"]) for line in lines]
    return letters
