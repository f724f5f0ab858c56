"""The script on a page that does as it likes: resets, submits, adds forms, changes user, and loses its network."""

import asyncio

import pytest
from playwright.async_api import expect

from bridge.tab import Driver
from browser.embedded import NOTE, STORED, TRIP, Embedded, change_user_and_undo
from browser.firefox import also_in_firefox
from browser.locators import button, field, open_help
from support.api import new_id, refusal
from support.waiting import until

ADD_FORM = """(id) => {
  const form = document.createElement("form");
  form.dataset.codraft = "note";
  form.append(Object.assign(document.createElement("input"), {name: "text", ariaLabel: "Late"}));
  document.getElementById(id).append(form);
}"""


def held_until(event):
    async def handle(route):
        await event.wait()
        await route.continue_()

    return handle


async def test_reset_and_submit_end_the_conversation_but_a_submit_that_the_page_handles_does_not(host, page):
    dock = await Embedded.launched(host, page, url := host.page(TRIP))
    await dock.field("Name").fill("Mine")
    await button(page, "Clear").click()
    await expect(dock.panel).to_be_hidden()
    await dock.phase("ended")
    await page.reload()
    await dock.open()
    await dock.shows(Name="")

    await dock.launch()
    await dock.send()
    await dock.agent.propose({"name": "Ada"})
    await dock.statuses("applied")
    await page.evaluate("addEventListener('submit', (event) => event.preventDefault())")
    await button(page, "Save").click()
    await page.reload()
    await dock.shows(Name="Ada")
    await expect(dock.button("Send")).to_be_visible()

    await button(page, "Save").click()
    await expect(page.get_by_text("Thank you.")).to_be_visible()
    assert ("name", "Ada") in host.posted[0]
    await dock.phase("ended")
    await page.goto(url)
    await expect(button(page, "AI help")).to_have_attribute("aria-expanded", "false")
    await dock.shows(Name="")


async def test_leaving_keeps_the_draft_for_that_address_and_takes_a_new_launch(host, page):
    dock = await Embedded.launched(host, page, url := host.page(NOTE))
    await dock.field("Text").fill("Mine")
    await page.goto(url + "?id=2")
    await expect(button(page, "AI help")).to_be_visible()
    await dock.shows(Text="")
    await page.goto(url)
    await dock.shows(Text="Mine")
    await dock.phase("stopped")
    await expect(dock.button("Launch")).to_be_visible()

    await page.evaluate("addEventListener('submit', (event) => event.preventDefault())")
    await button(page, "Save").click()
    await page.goto(url + "?id=2")
    await page.goto(url)
    await dock.phase("ended")
    await dock.shows(Text="")


async def test_each_form_has_its_own_draft_also_one_that_comes_later_in_a_modal_dialog(host, page):
    dock = await Embedded.at(host, page, host.page(NOTE + '<dialog id="box"></dialog>'))
    await dock.field("Text").fill("First form")
    await button(page, "AI help").click()
    await dock.message.fill("For the first form")
    await page.evaluate(ADD_FORM, "box")
    await page.evaluate("box.showModal()")
    await button(page.get_by_role("dialog"), "AI help").click()
    await expect(dock.message).to_have_value("")
    await field(page, "Model").select_option(label=await page.get_by_role("option", name=dock.agent.name).inner_text())
    await expect(dock.panel.get_by_text("Launch shares")).to_contain_text(dock.agent.name)
    assert (await dock.launch())["snapshot"] == {}
    await dock.send()
    await dock.agent.propose({"text": "Second form"})
    await dock.shows(Late="Second form", Text="First form")

    await page.evaluate("box.remove()")
    await dock.phase("stopped")
    await button(page, "AI help").click()
    await expect(dock.message).to_have_value("For the first form")


async def test_an_agent_allowed_form_gets_a_walkthrough_that_submits_by_the_forms_own_button(host, page):
    await page.goto(host.page(NOTE.replace('name="text"', 'name="text" required')))
    await open_help(page)
    await button(page, "Launch").click()
    await expect(page.get_by_text("The assistant is connected")).to_be_visible()
    script = Driver(host.codraft.api(host.user), "note")
    assert (await refusal(script.submit())).body["errors_by_field"] == {"text": "This is required."}

    await field(page, "Message").fill("Text: From the helper")
    await button(page, "Send").click()
    await expect(field(page, "Text")).to_have_value("From the helper")
    assert host.posted == []
    await button(page, "Yes").click()
    await expect(page.get_by_text("Thank you.")).to_be_visible()
    assert host.posted == [[("text", "From the helper")]]


async def test_a_script_hears_of_a_submit_that_the_page_handles_and_of_one_that_unloads_it(host, page):
    await page.goto(host.page(NOTE))
    await open_help(page)
    await expect(button(page, "Launch")).to_be_visible()
    script = Driver(host.codraft.api(host.user), "note")
    await script.set(text="From a script")
    await page.evaluate("addEventListener('submit', (e) => (e.preventDefault(), e.target.reset()), {once: true})")
    assert (await script.submit(), host.posted) == ({"ok": True}, [])
    await script.set(text="Sent as the page unloads")
    assert await script.submit() == {"ok": True}
    await expect(page.get_by_text("Thank you.")).to_be_visible()


async def test_tokens_refresh_without_a_break_and_never_ride_in_a_url(host, page):
    urls = []
    page.on("request", lambda request: urls.append(request.url))
    page.on("websocket", lambda socket: urls.append(socket.url))
    dock = await Embedded.launched(host, page, host.page(NOTE))
    await dock.send("Before")
    host.lifetimes = [2]
    await page.reload()
    await expect(dock.button("Send")).to_be_visible()
    await until(lambda: len(host.tokens) == 3)
    await dock.agent.propose({"text": "After"})
    await dock.shows(Text="After")
    assert await dock.next_snapshot() == {"text": "After"}
    await expect(dock.panel.get_by_text("Before")).to_be_visible()
    await expect(dock.panel.get_by_role("alert")).to_have_count(0)
    seen = "".join([*urls, await page.evaluate(STORED)])
    assert not [token for token in host.tokens if token.rpartition(".")[2] in seen]


@pytest.mark.parametrize("how", ["reload", "refresh", "back", "back past their own visit"])
@also_in_firefox
async def test_another_user_in_the_same_tab_sees_nothing_of_the_earlier_one(host, page, how):
    ann = host.user
    dock = await Embedded.launched(host, page, host.page(TRIP))
    await dock.field("Notes").fill("Ann's notes")
    for secret in ("Diary", "Locker", "Key 1"):
        await dock.field(secret).fill("Ann's secret")
    await dock.send("Ann's message")
    await dock.agent.propose({"name": "Ann", "cabin": "economy"})
    await dock.statuses("applied")
    await dock.message.fill("Ann's unsent words")

    host.user = new_id("bob")
    if how == "reload":
        async with page.expect_navigation():
            await page.evaluate("void setTimeout(() => location.reload())")
    if how == "back":
        await page.goto(host.page("Signed in.", "/signed-in"))
        await page.go_back()
    if how == "back past their own visit":
        await page.goto(host.page("Signed in.", "/signed-in"))
        await page.goto(host.url)
        await expect(button(page, "AI help")).to_be_visible()
        # Firefox's driver does not report a page that comes back from the browser's cache.
        await page.evaluate("document.body.id = 'own-visit'; void setTimeout(() => history.go(-2))")
        await expect(page.locator("#own-visit")).to_have_count(0)
    if how == "refresh":
        await page.evaluate("Codraft.refresh()")
        await dock.phase("stopped")
    await expect(button(page, "AI help")).to_have_attribute("aria-expanded", "false")
    await dock.shows(Notes="", Name="", Cabin="", Diary="", Locker="", Key_1="")
    await dock.open()
    await expect(dock.message).to_have_value("")
    await expect(dock.panel).not_to_contain_text("Ann")
    context = await dock.launch()
    assert (context["snapshot"], context["history"]) == ({"insured": False, "meals": ["breakfast"]}, [])

    host.user = ann
    await page.reload()
    await dock.shows(Notes="Ann's notes", Name="Ann")


@pytest.mark.parametrize("label", ["Diary", "Locker", "Notes"])
async def test_undo_does_not_bring_back_what_an_earlier_user_typed(host, page, label):
    await page.goto(host.page(TRIP))
    await expect(button(page, "AI help")).to_be_visible()
    await change_user_and_undo(host, field(page, label))


async def test_the_form_still_submits_when_codraft_cannot_be_reached(host, page):
    await page.route("**/api/**", lambda route: route.abort())
    await page.goto(host.page(NOTE))
    await expect(page.get_by_text("AI help is not available")).to_be_visible()
    await field(page, "Text").fill("Mine")
    await field(page, "Text").press("Enter")
    await expect(page.get_by_text("Thank you.")).to_be_visible()
    assert host.posted == [[("text", "Mine")]]


async def test_typing_before_a_late_start_beats_the_kept_draft_and_no_storage_is_needed(host, page):
    dock = await Embedded.at(host, page, host.page(TRIP))
    await expect(button(page, "AI help")).to_be_visible()
    await dock.field("Name").fill("Kept")
    await dock.field("Notes").fill("Kept")
    host.status = 503
    await page.reload()
    await dock.field("Name").fill("Newer")
    await expect(button(page, "Try again")).to_be_visible()
    host.status = 200
    await button(page, "Try again").click()
    await dock.shows(Notes="Kept", Name="Newer")

    await page.add_init_script("""for (const name of ["sessionStorage", "localStorage"])
        Object.defineProperty(window, name, {get() { throw new DOMException("Denied", "SecurityError") }})""")
    await page.reload()
    await dock.open()
    await dock.launch()
    await dock.send()
    await dock.agent.propose({"name": "Ada"})
    await dock.shows(Name="Ada")


async def test_the_dock_takes_the_pages_theme_and_no_other_style(host, page):
    dock = await Embedded.at(host, page, host.page(NOTE))
    await page.evaluate("""() => {
      const sheet = new CSSStyleSheet();
      sheet.replaceSync(":root { --codraft-accent: rgb(0, 90, 0) } * { letter-spacing: 2px }");
      document.adoptedStyleSheets.unshift(sheet);
    }""")
    await button(page, "AI help").click()
    await expect(dock.button("Launch")).to_have_css("background-color", "rgb(0, 90, 0)")
    await expect(dock.panel).to_have_css("letter-spacing", "normal")
    await expect(page.locator("html")).to_have_css("color-scheme", "normal")


async def test_keys_and_focus_work_within_the_dock_and_its_keys_do_not_reach_the_page(host, page):
    dock = await Embedded.launched(host, page, host.page(NOTE))
    await page.evaluate('addEventListener("keydown", ({key}) => window.keys = (window.keys ?? "") + key)')
    await dock.message.press_sequentially("Hi")
    await dock.message.dispatch_event("keydown", {"key": "Enter", "isComposing": True})
    await dock.message.press("!")
    await dock.message.press("Enter")
    assert (await dock.agent.turn())["text"] == "Hi!"
    assert await page.evaluate("window.keys") is None

    await dock.button("Hover Help").click()
    await dock.button("Close").focus()
    await expect(page.get_by_role("tooltip")).to_contain_text("Hides this panel")
    await dock.button("Close").click()
    await expect(button(page, "AI help")).to_be_focused()


async def test_the_page_moves_aside_for_the_dock_or_in_a_small_window_alternates_with_it(host, page):
    dock = await Embedded.at(host, page, host.page(NOTE))
    await button(page, "AI help").click()
    divider = page.get_by_role("separator", name="Panel width")
    await divider.press("ArrowLeft")
    await expect(page.locator("html")).to_have_css("margin-right", "444px")
    await divider.dblclick()
    await expect(divider).to_have_attribute("aria-valuenow", "400")
    await dock.button("Close").click()
    await expect(page.locator("html")).to_have_css("margin-right", "0px")

    await page.set_viewport_size({"width": 390, "height": 700})
    await button(page, "AI help").click()
    await page.get_by_role("tab", name="Form").click()
    await dock.field("Text").click()
    await expect(dock.panel).to_be_hidden()
    await page.get_by_role("tab", name="AI help").click()
    await expect(dock.message).to_be_visible()
    await dock.field("Text").focus()
    await expect(dock.panel).to_be_hidden()

    # The page's script takes the focus once the dock is drawn, and before the next frame.
    await page.get_by_role("tab", name="AI help").evaluate(
        """async (tab) => {
          tab.focus();
          tab.click();
          await new Promise((drawn) => new MutationObserver(drawn).observe(tab, { attributes: true }));
          document.querySelector("[name=text]").focus();
        }"""
    )
    await expect(dock.field("Text")).to_be_focused()
    await expect(dock.panel).to_be_hidden()


@pytest.mark.parametrize("how", ["link", "back"])
async def test_an_abandoned_draft_is_offered_and_does_not_cover_what_somebody_else_has_saved(host, page, how):
    def record(text):
        return host.page(NOTE.replace('name="text"', f'name="text" value="{text}"'))

    host.headers = {"Cache-Control": "no-store"}
    await page.goto(record("Saved"))
    await field(page, "Text").fill("Abandoned")
    await expect(button(page, "AI help")).to_be_visible()
    await page.goto(host.page("", "/elsewhere"))
    url = record("Theirs")
    await (page.go_back() if how == "back" else page.goto(url))
    await expect(page.get_by_text("Text: Abandoned")).to_be_visible()
    await expect(field(page, "Text")).to_have_value("Theirs")
    await button(page, "Restore draft").click()
    await expect(field(page, "Text")).to_have_value("Abandoned")
    await expect(button(page, "Restore draft")).to_be_hidden()
    await expect(page.locator("codraft-button")).to_be_focused()


async def test_typing_from_before_the_script_came_is_kept_and_what_the_page_filled_in_is_not(host, page):
    arrives = asyncio.Event()
    await page.route("**/embed.js", held_until(arrives))
    await page.goto(host.page(TRIP), wait_until="commit")
    await field(page, "City").evaluate("(box) => box.value = 'By script'")
    await field(page, "Name").press_sequentially("Left")
    await field(page, "Notes").press_sequentially("Still focused")
    arrives.set()
    await expect(button(page, "AI help")).to_be_visible()
    await page.reload()
    for label, value in {"Name": "Left", "Notes": "Still focused", "City": ""}.items():
        await expect(field(page, label)).to_have_value(value)


async def test_an_untick_holds_when_the_site_shows_a_form_of_that_scope_again_at_its_action(host, page):
    form = NOTE.replace("<form", '<form data-codraft-scope="new"')
    dock = await Embedded.at(host, page, host.page(form))
    await dock.field("Text").fill("Private")
    await open_help(page)
    await field(page, "Share Text").uncheck()
    host.page("Try again." + form.replace('name="text"', 'name="text" value="Private"'), "/notes")
    await button(page, "Save").click()
    await page.wait_for_url("**/notes")
    await open_help(page)
    await expect(field(page, "Share Text")).not_to_be_checked()


async def test_a_paired_agent_gets_the_scope_that_the_site_names_and_the_consent_says_so(host, page):
    dock = await Embedded.at(host, page, host.page(NOTE.replace("<form", '<form data-codraft-scope="note-7"')))
    await dock.open()
    await expect(dock.panel.get_by_text("It is also told your user name, and which record")).to_be_visible()
    assert (await dock.launch())["scope"] == "note-7"


async def test_a_dock_that_arrives_late_leaves_the_focus_where_the_person_has_put_it(host, page):
    arrives = asyncio.Event()
    await page.route("**/assets/**", held_until(arrives))
    dock = await Embedded.at(host, page, host.page(TRIP))
    await button(page, "AI help").click()
    await expect(dock.panel).to_be_focused()
    await dock.field("Name").click()
    arrives.set()
    await expect(dock.button("Launch")).to_be_visible()
    await expect(dock.field("Name")).to_be_focused()


async def test_the_dock_is_fetched_when_it_opens_and_a_failed_fetch_can_be_tried_again(host, page):
    fetched = []
    page.on("request", lambda request: fetched.append(request.url))
    dock = await Embedded.at(host, page, host.page(TRIP))
    await dock.field("Name").fill("Mine")
    await expect(button(page, "AI help")).to_be_visible()
    assert not [url for url in fetched if "/assets/" in url]

    await page.route("**/assets/**", lambda route: route.abort(), times=1)
    await button(page, "AI help").click()
    await expect(page.get_by_role("alert")).to_contain_text("AI help could not be loaded")
    await button(page, "Try again").click()
    await expect(dock.button("Launch")).to_be_visible()
    await expect(dock.panel).to_be_focused()
    await dock.shows(Name="Mine")
