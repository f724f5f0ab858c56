"""The offline helper, a chat model and a program's brief, on a form that comes from its page."""

import json

import jsonschema_rs
import pytest

from codraft_agents.brief import brief
from codraft_agents.page_errors import NO_ERRORS, without_question
from codraft_agents.required import still_empty
from codraft_contracts.forms.describe import describe_fields
from codraft_contracts.forms.form import compile_form
from providers.claim import CLAIM, ERRORS, PAGE, WITH_WITNESS, garages, launch, options, press, send
from providers.machine import CHAT
from providers.puppet import changes
from support.api import new_id
from support.lookups import answering_tab

FORM = compile_form(CLAIM, "page:claim")
FIELDS = describe_fields(FORM, FORM.units)
NOTHING_ELSE = {"clear": [], "search": [], "choices": []}
BOTH_ERRORS = "- Amount: “That is over your cover.”\n- Items \u203a Cost, row 2: “Enter a number.”"


@pytest.fixture(scope="module")
async def hosting(shared_machine):
    return await shared_machine.serve("offline,openai-compatible", "--openai-models", CHAT[1])


async def on_a_page(hosting, recipient):
    session = await launch(hosting.api(), recipient)
    async with answering_tab(session, garages):
        yield session
    await session.end()


@pytest.fixture
async def rules(hosting):
    async for session in on_a_page(hosting, ("offline", "rules")):
        yield session


@pytest.fixture
async def chat(hosting, model):
    async for session in on_a_page(hosting, CHAT):
        yield session


@pytest.mark.parametrize(
    ("text", "page", "values", "words"),
    [
        ("Policy: Home", PAGE, {"policy": "H-204 Home insurance"}, "I proposed Policy"),
        ("Perils: fire and flood", PAGE, {"perils": ["Fire damage", "Flood damage"]}, "I proposed Perils"),
        ("City: Bergen", PAGE, {}, "“Bergen” is not offered. The page has Malmö and Lund."),
        ("City: Bergen", PAGE | {"city": options()}, {"city": "Bergen"}, "I proposed City"),
        ("City: Bergen", {"city": PAGE["city"] | {"moreOptions": True}}, {"city": "Bergen"}, "I proposed City"),
        ("City: Bergen\nCountry: norway", PAGE, {"country": "Norway", "city": "Bergen"}, "Country and City"),
        ("City: Bergen\nCountry: Sweden", PAGE, {"country": "Sweden"}, "is not offered"),
        ("Garage: bodyworks\nAdjuster: body", PAGE, {"garage": 9, "adjuster": "Bodyworks Ltd"}, "I proposed"),
        ("Garage: Nobody\nAmount: 5", PAGE, {"amount": 5}, "Garage: the site's search found nothing for “Nobody”"),
        ("Garage: crash", PAGE, {}, "Garage: the site's search did not answer"),
        ("Why was it rejected?", ERRORS, {}, BOTH_ERRORS),
        ("why didn't it save", PAGE, {}, NO_ERRORS),
    ],
)
async def test_the_offline_helper_goes_by_the_page(rules, text, page, values, words):
    fields = {"country": "Sweden", "items": [{"cost": "1"}, {"cost": "x"}]}
    proposed, reply = await (await send(rules, text, page, fields))()
    assert proposed == values
    assert words in reply


@pytest.mark.parametrize(
    ("text", "choices", "values"),
    [
        ("Policy: motor", ["M-77 Motor, Golf", "M-78 Motor, Polo"], {"policy": "M-78 Motor, Polo"}),
        ("Garage: Quick Fix", ["Quick Fix (Leeds)", "Quick Fix (York)"], {"garage": 8}),
    ],
)
async def test_the_offline_helper_asks_about_several_matches(rules, text, choices, values):
    assert (await (await send(rules, text))())[0] == {}
    assert rules.view["messages"][-1]["question"]["choices"] == choices
    assert (await press(rules, choices[1]))[0] == values


async def test_a_message_may_ask_about_errors_and_give_a_value(rules):
    proposed, reply = await (await send(rules, "Fix the errors.\nAmount: 90", ERRORS))(replies=2)
    assert proposed == {"amount": 90}
    assert BOTH_ERRORS in reply


async def test_the_offline_helper_fills_a_field_that_the_form_has_gained(rules):
    await rules.command("definition", {"requestId": new_id(), "definition": WITH_WITNESS})
    outcome = await (await send(rules, "Phone: 555 0100"))()
    assert outcome == ({"witness.phone": "555 0100"}, "I proposed Witness \u203a Phone.")


async def test_a_chat_model_is_given_the_rules_the_present_form_and_the_page_as_data(chat, model):
    await chat.command("definition", {"requestId": new_id(), "definition": WITH_WITNESS})
    outcome = await send(chat, "Home policy, in Bergen, Norway", PAGE | ERRORS | {"perils": {"absent": True}})
    given = changes(policy="home", country="Norway", city="Bergen", **{"witness.phone": "1"})
    request = await model.say(answer := {"set": given, "reply": "Proposed."} | NOTHING_ELSE)
    system, user = (message["content"] for message in request.body["messages"])
    assert jsonschema_rs.is_valid(request.body["response_format"]["json_schema"]["schema"], answer)
    assert '"Amounts are in euros."' in system
    assert "witness.phone" in system
    for page_text in ("H-204 Home insurance", "That is over your cover.", '"absent":true'):
        assert (page_text in system, page_text in user) == (False, True)
    values = {"policy": "H-204 Home insurance", "country": "Norway", "city": "Bergen", "witness.phone": "1"}
    assert await outcome() == (values, "Proposed.")


async def test_a_chat_model_is_not_believed_about_an_option_that_the_page_lacks(chat, model):
    outcome = await send(chat, "Bergen, 5 euros")
    answer = {"set": changes(city="Bergen", amount=5), "reply": "I set both."}
    await model.say(answer)
    assert "no such choice for: city" in (await model.say(answer)).body["messages"][-1]["content"]
    assert await outcome() == ({"amount": 5}, "I proposed: Amount.\nThe page has no such choice for: City.")


async def test_a_chat_models_words_are_looked_up_and_the_person_chooses_among_several(chat, model):
    outcome = await send(chat, "Quick Fix mended it, and Bodyworks adjusts")
    given = changes(garage="Quick Fix", adjuster="Bodyworks")
    request = await model.say(answer := {"set": given, "reply": "Done."} | NOTHING_ELSE)
    assert jsonschema_rs.is_valid(request.body["response_format"]["json_schema"]["schema"], answer)
    assert await outcome() == ({"adjuster": "Bodyworks Ltd"}, "I proposed: Adjuster.\nGarage: which one is Quick Fix?")
    assert await press(chat, "Quick Fix (York)") == ({"garage": 8}, "I proposed: Garage.")


async def test_a_chat_model_may_search_by_itself_and_use_a_result(chat, model):
    outcome = await send(chat, "The Quick Fix in Leeds")
    await model.say({"set": [], "search": {"kind": "garages", "query": "quick"}, "reply": ""})
    request = await model.say({"set": changes(garage="7"), "reply": "Proposed."})
    assert '"description":"Leeds"' in request.body["messages"][-1]["content"]
    assert await outcome() == ({"garage": 7}, "Proposed.")


async def test_a_chat_model_asks_for_more_of_a_large_form_and_then_sets_it(chat, model):
    texts = {f"note_{number}": {"type": "string", "description": "Any text. " * 9} for number in range(100)}
    deep = {"type": "object", "properties": {"size": {"enum": [1, 2, "many"]}}}
    properties = CLAIM["properties"] | texts | {"zoo": deep}
    await chat.command("definition", {"requestId": new_id(), "definition": CLAIM | {"properties": properties}})
    outcome = await send(chat, "There are two")
    first = await model.say({"more": ["zoo"], "set": [], "reply": "Set."})
    answer = {"more": [], "set": changes(**{"zoo.size": "2"}), "reply": "Proposed."} | NOTHING_ELSE
    second = await model.say(answer)
    schemas = [request.body["response_format"]["json_schema"]["schema"] for request in (first, second)]
    assert [jsonschema_rs.is_valid(schema, answer) for schema in schemas] == [False, True]
    assert len(json.dumps(first.body)) <= 25_000
    assert second.body["messages"][:2] == first.body["messages"]
    assert await outcome() == ({"zoo.size": 2}, "Proposed.")


@pytest.mark.parametrize(("page", "truth"), [(ERRORS, BOTH_ERRORS), (PAGE, NO_ERRORS)])
async def test_the_pages_own_errors_go_before_whatever_a_chat_model_says_of_them(chat, model, page, truth):
    outcome = await send(chat, "What's wrong?", page)
    await model.say({"set": [], "reply": "Perhaps the date."})
    assert (await outcome())[1].endswith(f"{truth}\n\nPerhaps the date.")


def test_a_brief_has_the_sites_rules_and_says_how_to_read_the_page():
    text = brief(FORM, "binding", "patches")
    assert all(part in text for part in ('"Amounts are in euros."', "`page_error`", "`absent`", "`lookup`"))


def test_an_absent_field_is_not_asked_for():
    fields = [field | {"absent": field["path"] == ["policy"]} for field in FIELDS]
    assert [field["label"] for field in still_empty(FORM, fields, {})] == ["Amount"]


@pytest.mark.parametrize(
    "text",
    [
        "why was it rejected?",
        "Why was my expense claim refused",
        "What's wrong?",
        "whats wrong with the amount",
        "Why didn\u2019t it save?",
        "It won't submit. Why?",
        "it didnt go through",
        "please fix the errors",
        "fix it",
        "Any errors?",
        "What went wrong",
        "what happened?",
        "Which fields are invalid?",
        "I got an error, can you help?",
        "Why did the submission fail?",
        "What do I need to fix?",
        "Warum wurde es abgelehnt?",
        "Pourquoi a-t-il été rejeté ?",
        "¿Por qué fue rechazado?",
    ],
)
def test_a_question_about_errors_is_known_in_its_usual_words(text):
    assert without_question(FORM, FIELDS, text) == ""


@pytest.mark.parametrize(
    "text",
    [
        "Fix the login errors",
        "Notes: it broke. Why was it rejected?",
        "My card was declined at the garage",
        "Why does the printer fail?",
        "Quick Fix",
        "The amount is wrong, it should be 90",
        "Dear Sir, " + "the pipe burst. " * 30 + "Why was it rejected?",
    ],
)
def test_text_for_a_field_is_not_taken_for_that_question(text):
    assert without_question(FORM, FIELDS, text) is None
