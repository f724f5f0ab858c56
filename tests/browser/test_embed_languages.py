"""The dock in the page's language and direction, and in the site's own words."""

import asyncio

from playwright.async_api import expect

from browser.embedded import NOTE, Embedded
from browser.locators import button, field
from support.waiting import until


def language_files(page):
    """The languages whose files the page asks for, from now on."""
    asked = []
    page.on("request", lambda request: asked.extend(x for x in ("de", "fr", "es") if f"/embed-{x}-" in request.url))
    return asked


async def test_the_dock_follows_the_lang_around_its_form_and_shows_no_english_first(host, page):
    asked, held = language_files(page), asyncio.Queue()
    await page.route("**/embed-de-*", held.put, times=1)
    forms = f'<div id="swiss" lang="de-CH">{NOTE}</div><div lang="fi">{NOTE}</div>'
    await page.goto(host.real_page(forms), wait_until="domcontentloaded")
    await expect(button(page.locator("[lang=fi] [lang=en]"), "AI help")).to_be_visible()
    await expect(page.locator("#swiss codraft-button button")).to_have_count(0)
    await (await held.get()).continue_()

    await button(page, "KI-Hilfe").click()
    panel = page.get_by_role("complementary")
    await expect(panel).to_have_attribute("lang", "de")
    await expect(panel).to_contain_text("„Starten“ teilt 1 Feld mit")
    await field(panel, "Nachricht").fill("Grüezi")
    assert asked == ["de"]

    await page.evaluate("swiss.lang = 'fr'")
    await expect(button(panel, "Lancer")).to_be_visible()
    await expect(field(panel, "Message")).to_be_focused()
    await expect(field(panel, "Message")).to_have_value("Grüezi")


async def test_a_site_overrides_words_as_text_before_and_after_the_dock_is_drawn(host, page):
    asked, warnings = language_files(page), []
    page.on("console", lambda message: warnings.append(message.text))
    early = (
        """<script>addEventListener("DOMContentLoaded", () => Codraft.strings({"AI help": "<b>Ask</b>"}))</script>"""
    )
    await page.goto(host.real_page(NOTE + early))
    await button(page, "<b>Ask</b>").click()
    await expect(button(page, "Launch")).to_be_visible()
    await page.evaluate("Codraft.strings({Launch: 'Begin', 'Untik all': 'None'})")
    await expect(button(page, "Begin")).to_be_visible()
    await until(lambda: any('The nearest is "Untick all"' in text for text in warnings))
    assert asked == []


async def test_right_to_left_the_dock_is_at_the_left_and_mirrored(host, page):
    dock = await Embedded.launched(host, page, host.real_page(f'<script>document.dir = "rtl"</script>{NOTE}'))
    html, divider = page.locator("html"), page.get_by_role("separator")
    assert (await dock.panel.bounding_box())["x"] == 8
    await expect(html).to_have_css("margin-left", "420px")
    await expect(html).to_have_css("margin-right", "0px")
    await divider.press("ArrowRight")
    await expect(divider).to_have_attribute("aria-valuenow", "424")
    await divider.hover()
    await page.mouse.down()
    await page.mouse.move(514, 400)
    await page.mouse.up()
    await expect(divider).to_have_attribute("aria-valuenow", "500")

    await dock.send("مرحبا!")
    await expect(dock.panel.get_by_text("مرحبا!")).to_have_css("direction", "rtl")
    await expect(dock.panel.get_by_text("Hello.")).to_have_css("direction", "ltr")
    await dock.button("Stop").click()
    ends_at_the_right = """notice => {
      const text = notice.firstChild, range = new Range();
      const leftOf = at => (range.setStart(text, at), range.setEnd(text, at + 1), range.getBoundingClientRect().left);
      return leftOf(text.length - 1) > leftOf(text.length - 2);
    }"""
    assert await dock.panel.get_by_text("The assistant is stopped.").evaluate(ends_at_the_right)
