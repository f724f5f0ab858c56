"""A form with no schema: what is derived is what is asked about, and the form may grow under a running agent."""

from playwright.async_api import expect

from browser.embedded import STORED, Embedded
from browser.firefox import also_in_firefox
from browser.locators import button, field

CLAIM = """<form data-codraft method="post" action="/claims">
<input type="hidden" name="csrfmiddlewaretoken" value="the-csrf-token">
<label>Name <input name="name" required></label>
<label>Policy <select name="policy"><option value="">Choose</option><option value="7">Home 1234</option>
<option value="9">Car 5678</option></select></label>
<label>Password <input type="password" name="password"></label>
<button>Save</button></form>"""
WIZARD = """<form data-codraft method="post">
<div id="one"><label>Name <input name="name"></label>
<button type="button" onclick="one.hidden = true; two.hidden = false">Next</button></div>
<div id="two" hidden><label>Town <input name="town" value="Filled by the site"></label>
<label>Street <input name="street"></label></div></form>"""


def entry(context, *path):
    return next(one for one in context["form"]["fields"] if one["path"] == list(path))


@also_in_firefox
async def test_one_attribute_is_the_whole_integration_and_options_go_by_their_words(host, page):
    dock = await Embedded.at(host, page, host.real_page(CLAIM))
    await dock.field("Password").fill("the-password")
    await dock.open()
    boxes = dock.panel.get_by_role("checkbox")
    assert [await box.get_attribute("aria-label") for box in await boxes.all()] == ["Share Name", "Share Policy"]
    context = await dock.launch()
    assert entry(context, "policy")["choices"] == ["Home 1234", "Car 5678"]
    assert entry(context, "name")["required"]
    await dock.send()
    await dock.agent.propose({"name": "Ines", "policy": "Car 5678"})
    await dock.statuses("applied")
    pinned = await host.codraft.api(host.user).get(f"/api/assistance/sessions/{dock.id}/form")
    everywhere = str([context, await page.evaluate(STORED)])
    assert [word for word in ("the-csrf-token", "the-password") if word in everywhere] == []
    assert "Car 5678" not in str(pinned)
    await button(page, "Save").click()
    await expect(page.get_by_text("Thank you.")).to_be_visible()
    assert {"name": "Ines", "policy": "9"}.items() <= dict(host.posted[0]).items()


async def test_an_unticked_selects_options_stay_on_the_page(host, page):
    dock = await Embedded.at(host, page, host.real_page(CLAIM))
    await dock.open()
    await field(page, "Share Policy").uncheck()
    assert "Home 1234" not in str([await dock.launch(), await dock.send()])


async def test_a_revealed_field_is_known_at_once_and_read_only_after_consent(host, page):
    dock = await Embedded.launched(host, page, host.real_page(WIZARD))
    await dock.send()
    await dock.agent.propose({"name": "Ines"})
    await dock.statuses("applied")
    await dock.agent.ack()
    await button(page, "Next").click()
    turn = await dock.send("And my street")
    assert (turn["snapshot"], entry(turn, "town")["shared"]) == ({"name": "Ines"}, False)
    await dock.agent.propose({"street": "Rua Nova"})
    await expect(dock.suggestion("Street")).to_be_visible()
    await dock.suggestion("Street").get_by_role("button", name="Apply").click()
    await dock.shows(Street="Rua Nova")

    await page.reload()
    await expect(dock.panel.get_by_text("Not shared yet: Town, Street.")).to_be_visible()
    await dock.button("Choose what to share").click()
    context = await dock.launch()
    assert context["snapshot"] == {"name": "Ines", "town": "Filled by the site", "street": "Rua Nova"}
    await expect(dock.button("Choose what to share")).to_be_hidden()


async def test_a_form_gets_its_help_when_its_first_field_shows(host, page):
    dock = await Embedded.at(host, page, host.real_page("<form data-codraft></form>"))
    described = await page.evaluate("Codraft.describe(document.forms[0])")
    assert described["fields"] == []
    await page.evaluate("document.forms[0].innerHTML = '<label>Name <input name=name></label>'")
    await dock.open()
    await expect(field(page, "Share Name")).to_be_checked()


async def test_a_token_that_does_not_allow_derived_forms_is_named_in_the_console(host, page):
    url = host.real_page(CLAIM)
    host.forms = ("note",)
    async with page.expect_console_message(lambda message: "no AI help" in message.text) as warning:
        await page.goto(url)
    assert '"*"' in (await warning.value).text
    await expect(page.get_by_text("AI help is not available")).to_be_visible()


async def test_a_field_that_the_page_makes_stricter_leaves_the_running_launch(host, page):
    dock = await Embedded.at(host, page, host.real_page(CLAIM))
    await dock.field("Name").fill("Ines")
    await dock.open()
    await field(page, "Share Name").uncheck()
    await field(page, "Share Name").check()
    await dock.launch()
    await dock.field("Name").evaluate("(box) => box.dataset.codraftDisclosure = 'opt_in'")
    await expect(dock.panel.get_by_text("Sharing 1 field")).to_be_visible()
    assert (await dock.send())["snapshot"] == {}
