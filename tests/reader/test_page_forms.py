"""The reader, in a real server, on a form that comes from its page."""

import pytest

from providers.claim import ERRORS, PAGE, WITH_WITNESS, garages, launch, options, send
from reader.forms import READER
from support.api import new_id
from support.lookups import answering_tab
from support.server import Server

LETTER = """Dear Sir or Madam,

A pipe burst in my kitchen last week, and I would like to claim under my home insurance policy. I live in Lund.
The amount of the claim is 1,250 euros. The garage that mended the car is Bodyworks.

Yours faithfully,
Ann Berg"""


@pytest.fixture(scope="module")
async def server(tmp_path_factory):
    server = await Server(tmp_path_factory.mktemp("data"), providers="reader").start()
    await server.api().patch("/api/settings", {"assistance": True})
    yield server
    await server.close()


@pytest.fixture
async def session(server):
    session = await launch(server.api(), READER)
    async with answering_tab(session, garages):
        yield session


@pytest.mark.parametrize(
    ("text", "page", "values"),
    [
        (LETTER, PAGE, {"policy": "H-204 Home insurance", "city": "Lund", "amount": 1250, "garage": 9}),
        ("Policy: Home", PAGE, {"policy": "H-204 Home insurance"}),
        ("set the city to Bergen", PAGE, {}),
        ("set the city to Bergen", {"city": options()}, {"city": "Bergen"}),
        ("change the country to Norway and the city to Bergen", PAGE, {"country": "Norway", "city": "Bergen"}),
        ("Country: Norway\nCity: Bergen", PAGE, {"country": "Norway", "city": "Bergen"}),
    ],
)
async def test_it_goes_by_the_pages_options_and_the_sites_data(session, text, page, values):
    assert (await (await send(session, text, page))())[0] == values


async def test_it_tells_of_an_error_and_takes_a_bare_answer_for_that_field(session):
    assert "Amount: “That is over your cover.”" in (await (await send(session, "What's wrong?", ERRORS))())[1]
    assert (await (await send(session, "900", ERRORS))())[0] == {"amount": 900}


async def test_it_reads_for_a_new_section_and_does_not_ask_for_an_absent_field(session):
    await session.command("definition", {"requestId": new_id(), "definition": WITH_WITNESS})
    values, reply = await (await send(session, "Witness phone: 555 0100", {"policy": {"absent": True}}))()
    assert values == {"witness.phone": "555 0100"}
    assert reply.endswith("Still needed: Amount. What should it be?")
