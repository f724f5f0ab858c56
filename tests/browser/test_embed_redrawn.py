"""A form that the server renders again, or that Turbo or htmx replaces or morphs, keeps its conversation and Undo."""

import pytest
from playwright.async_api import expect

from browser.embedded import MARK, Embedded
from browser.firefox import also_in_firefox
from browser.locators import button, field
from support.waiting import until

TURBO = '<script src="/lib/@hotwired/turbo/dist/turbo.es2017-umd.js"></script>'
HTMX = '<script src="/lib/htmx.org/dist/htmx.js"></script>'
MORPH = '<meta name="turbo-refresh-method" content="morph">'
REFRESH = "<button onclick='Turbo.visit(location.href, {action: `replace`})'>Refresh</button>"


def claim(name="", iban="", error="", more='action="/claims"', form_id=""):
    invalid = 'aria-invalid="true" aria-describedby="why"' if error else ""
    why = f'<ul class="errorlist" id="why"><li>{error}</li></ul>' if error else ""
    return f"""<form data-codraft="{form_id}" method="post" {more}>
    <div><label>Name <input name="name" value="{name}" {invalid}></label>{why}</div>
    <div><label>Notes <input name="notes"></label></div>
    <div><label>IBAN <input name="iban" value="{iban}"></label></div><button>Save</button></form>"""


async def filled(host, page, url):
    """The agent has filled in Name, and has a suggestion for Notes."""
    dock = await Embedded.launched(host, page, url)
    await dock.send("I am Ines")
    await dock.agent.propose({"name": "Ines"})
    await dock.statuses("applied")
    await dock.agent.ack()
    await dock.send("And a note")
    await dock.field("Notes").focus()
    await dock.agent.propose({"notes": "Urgent"})
    await dock.statuses("applied", "pending")
    await dock.agent.ack()
    return dock


async def goes_on(dock):
    """Returns the next turn's entry for Name."""
    await expect(dock.panel.get_by_text("I am Ines")).to_be_visible()
    await expect(dock.field("Notes")).to_have_attribute(MARK, "pending")
    turn = await dock.send("Why was it rejected?")
    assert turn["snapshot"]["name"] == "Ines"
    await dock.button("Undo").click()
    await dock.shows(Name="")
    return next(one for one in turn["form"]["fields"] if one["path"] == ["name"])


@also_in_firefox
@pytest.mark.parametrize("form_id", ["", "trip"])
async def test_a_refused_form_goes_on_at_the_address_that_it_was_sent_to(host, page, form_id):
    dock = await filled(host, page, host.real_page(claim(form_id=form_id), "/claims/new"))
    host.page(claim("Ines", error="Give the full name.", form_id=form_id), "/claims")
    for _ in range(2):
        async with page.expect_navigation():
            await button(page, "Save").click()
        await expect(dock.button("Send")).to_be_visible()
    assert (await goes_on(dock))["page_error"] == "Give the full name."


async def test_an_error_does_not_carry_a_withheld_value(host, page):
    iban = "DE89370400440532013000"
    dock = await Embedded.launched(host, page, host.real_page(claim("Ines", iban, f"{iban} belongs to another.")))
    turn = str(await dock.send())
    assert ("belongs to another" in turn, iban in turn) == (True, False)


async def test_a_form_that_the_site_takes_and_shows_empty_is_another_draft(host, page):
    dock = await filled(host, page, host.real_page(claim(), "/claims"))
    async with page.expect_navigation():
        await button(page, "Save").click()
    await dock.phase("ended")
    await expect(button(page, "AI help")).to_have_attribute("aria-expanded", "false")
    await dock.shows(Name="")


async def test_a_patch_that_comes_while_the_form_is_being_sent_is_not_called_filled_in(host, page):
    dock = await Embedded.launched(host, page, host.real_page(claim()))
    await dock.send()
    host.post_status = 204
    await button(page, "Save").click(no_wait_after=True)
    await until(lambda: host.posted)
    await dock.agent.propose({"name": "Late"})
    await dock.statuses("pending")
    assert await page.evaluate("document.forms[0].elements.name.value") == ""


@pytest.mark.parametrize("method", [MORPH, ""], ids=["morph", "replace"])
async def test_a_turbo_refresh_keeps_the_values_and_the_conversation(host, page, method):
    url = host.real_page(claim() + REFRESH)
    host.pages["/"] = host.pages["/"].replace("<main>", f"{TURBO}{method}<main>")
    dock = await filled(host, page, url)
    await dock.message.fill("Not sent yet")
    host.pages["/"] = host.pages["/"].replace("<h1>Site", "<h1>Refreshed")
    await button(page, "Refresh").click()
    await expect(page.get_by_role("heading", name="Refreshed")).to_be_visible()
    await dock.shows(Name="Ines")
    await expect(dock.message).to_have_value("Not sent yet")
    await goes_on(dock)


async def test_an_htmx_swap_goes_on_after_a_refusal_and_ends_after_a_success(host, page):
    swaps = 'hx-post="/claims" hx-swap="outerHTML"'
    dock = await filled(host, page, host.real_page(HTMX + claim(more=swaps)))
    host.pages["/claims"] = claim("Ines", error="Give the full name.", more=swaps)
    await button(page, "Save").click()
    await expect(page.get_by_text("Give the full name.")).to_be_visible()
    assert (await goes_on(dock))["page_error"] == "Give the full name."

    await field(page, "Name").fill("Ines Silva")
    host.pages["/claims"] = claim(more=swaps)
    await button(page, "Save").click()
    await dock.phase("ended")
    await dock.shows(Name="")
