"""The Audit page follows sessions over the tab's one socket, replays them, and shows values only when asked."""

import re

from playwright.async_api import expect

from audit.logs import BRIDGED, bridge_tab, interact
from browser.axe import violations_everywhere

MARKUP = "<img src=x onerror=alert(1)> Secret"


def releases(page, field):
    return page.get_by_role("row").filter(has=page.get_by_role("rowheader", name=field)).get_by_role("cell")


def newest_step(page):
    return page.get_by_role("region", name="Timeline").get_by_role("listitem").first


def disclosures(page):
    return page.get_by_role("region", name="Disclosures").get_by_role("listitem")


def listed_sessions(page):
    return page.get_by_role("region", name="Sessions").get_by_role("link")


async def filter_by(page, label, text):
    await page.get_by_label(label).fill(text)
    await page.keyboard.press("Enter")


async def launch_as_ann(server):
    """Ann consents to title and summary. Only the summary has a value, so only it is released."""
    await server.api().patch("/api/settings", {"assistance": True})
    agent = await server.pair("scribe")
    session = await server.api("ann").launch(agent, {"summary": MARKUP}, sharedFields=["title", "summary"])
    await agent.launch()
    return session, agent


async def switch_model_and_untick_the_summary(session, **more):
    await session.select("offline", "rules")
    await session.start({"title": "A title"}, sharedFields=["title"], **more)
    await session.answered()


async def test_new_disclosures_and_sessions_are_listed_as_they_come(server, page, open_page):
    await open_page("/audit")
    await expect(page.get_by_text("Nothing has been disclosed.")).to_be_visible()
    await launch_as_ann(server)
    released = "The form and its snapshot (with the user's name and the draft's scope) went to paired/scribe"
    await expect(disclosures(page)).to_contain_text([released])
    assert await violations_everywhere(page) == []
    await page.get_by_role("radio", name="Sessions").check()
    await server.api("bob").prepare()
    await expect(listed_sessions(page)).to_have_text(["bob on task-create", "ann on task-create"])


async def test_filters_are_in_the_address_and_outlast_a_reload_back_and_a_replay(server, page, open_page):
    session, _ = await launch_as_ann(server)
    await switch_model_and_untick_the_summary(session, shareHistory=True)
    await open_page("/audit")
    await filter_by(page, "Since", "soon")
    await expect(page.get_by_role("alert")).to_contain_text("'soon' is not a date")
    await page.get_by_label("Since").fill("7d")
    await filter_by(page, "Field released", "Summary")
    both = [re.compile("offline/rules.*may carry summary"), "paired/scribe"]
    await expect(disclosures(page)).to_contain_text(both)
    await expect(page.get_by_text("Messages and history were released (1), and not searched.")).to_be_visible()

    await filter_by(page, "Provider or model", "scribe")
    await page.reload()
    await expect(disclosures(page)).to_have_text([re.compile("paired/scribe")])
    await page.go_back()
    await expect(page.get_by_label("Provider or model")).to_have_value("")
    await expect(disclosures(page)).to_contain_text(both)

    await disclosures(page).first.get_by_role("link").click()
    await expect(releases(page, "summary")).to_have_text(["1 release", "Messages may carry it"])
    await page.get_by_role("link", name="Back to the disclosures").click()
    await expect(page.get_by_label("Field released")).to_have_value("Summary")


async def test_filter_asks_again_after_a_request_has_failed(server, page, open_page):
    await launch_as_ann(server)
    await open_page("/audit")
    await expect(disclosures(page)).to_have_count(1)
    await page.route("**/api/audit/disclosures*", lambda route: route.abort())
    await filter_by(page, "User", "ann")
    await expect(page.get_by_text("This list could not be loaded.")).to_be_visible()
    await page.unroute("**/api/audit/disclosures*")
    await page.get_by_role("button", name="Filter").click()
    await expect(disclosures(page)).to_have_count(1)


async def test_a_date_is_read_by_the_browsers_clocks_which_the_page_names(server, new_context):
    page = await (await new_context(timezone_id="Pacific/Auckland")).new_page()
    await page.goto(server.login_url)
    await page.goto(f"{server.dashboard_url}/audit?view=sessions&since=2999-01-15")
    await expect(page.get_by_text("Times are in Pacific/Auckland.")).to_be_visible()
    await expect(page.get_by_text(re.compile("from .*15 Jan 2999, 00:00"))).to_be_visible()
    await expect(page.get_by_text("No session matches.", exact=True)).to_be_visible()


async def test_an_address_that_names_no_page_leads_to_the_newest(server, page, open_page):
    await launch_as_ann(server)
    await open_page("/audit?before=x")
    await expect(page.get_by_text("This list has no such page.")).to_be_visible()
    await page.get_by_role("link", name="Newest").click()
    await expect(disclosures(page)).to_have_count(1)


async def test_a_long_list_comes_in_pages_that_have_addresses(server, page, open_page):
    session, agent = await launch_as_ann(server)
    for _ in range(25):
        await session.start({"title": "A title"}, shareHistory=False)
        await agent.launch()
    await open_page("/audit?user=ann")
    await expect(disclosures(page)).to_have_count(25)
    await page.get_by_role("link", name="Older").click()
    await expect(page.get_by_role("heading", name="Disclosures")).to_be_focused()
    await page.reload()
    await expect(disclosures(page)).to_have_text([re.compile("summary")])
    await page.get_by_role("link", name="Newest").click()
    await expect(disclosures(page)).to_have_count(25)
    await expect(page.get_by_label("User")).to_have_value("ann")


async def test_a_replay_dates_its_events_and_shows_a_revocation_as_it_happens(server, page, open_page):
    await server.api().patch("/api/settings", {"assistance": True})
    driver = await server.pair("driver", bridge=BRIDGED)
    async with bridge_tab(server.api(), {}) as attachments:
        await interact(driver, "form_get_state")
    await open_page(f"/audit/{attachments[0]}")
    await expect(page.get_by_text("paired/driver holds the consent of owner.")).to_be_visible()
    await server.api().delete("/api/agents/driver")
    await expect(page.get_by_text(re.compile(r"No consent is live. Revoked by owner on .*\d{4}"))).to_be_visible()
    await expect(newest_step(page)).to_contain_text("Revoked the agent's key")
    await expect(newest_step(page).get_by_role("time")).to_have_text(re.compile(r"\d{4}.* \d+:\d\d:\d\d"))


async def test_a_replay_follows_its_session_over_the_tabs_one_socket(server, page, open_page):
    session, agent = await launch_as_ann(server)
    sockets = []
    page.on("websocket", lambda socket: sockets.append(socket))
    await open_page("/audit?view=sessions")
    await listed_sessions(page).click()
    await expect(page.get_by_text("paired/scribe holds the consent of ann.")).to_be_visible()
    await agent.propose({"title": "A title"}, patch_id="patch")
    await expect(newest_step(page)).to_contain_text("Proposed a patch, after 1 release")
    await session.receipt("patch", applied=["title"])
    await expect(newest_step(page)).to_contain_text("as applied")
    await switch_model_and_untick_the_summary(session)
    await expect(releases(page, "summary")).to_have_text(["1 release", "Not shared"])
    await expect(releases(page, "title")).to_have_text(["Consent only", "1 release"])
    assert len(sockets) == 1


async def test_the_slider_holds_an_earlier_version_while_the_session_goes_on(server, page, open_page):
    session, _ = await launch_as_ann(server)
    await open_page(f"/audit/{session.id}")
    slider = page.get_by_role("slider", name="Version")
    await slider.fill("3")
    await expect(newest_step(page)).to_contain_text("Consented to share with paired/scribe")
    await expect(releases(page, "summary")).to_have_text(["Consent only"])
    version = (await session.stop())["version"]
    await expect(page.get_by_text(f"3 of {version}")).to_be_visible()
    await slider.press("End")
    await expect(newest_step(page)).to_contain_text("Stopped by the person")
    await expect(page.get_by_text("No consent is live.")).to_be_visible()


async def test_values_show_only_when_asked_for_and_until_the_session_is_retired(server, page, open_page):
    session, _ = await launch_as_ann(server)
    await session.stop()
    await open_page(f"/audit/{session.id}")
    timeline = page.get_by_role("region", name="Timeline")
    await expect(newest_step(page)).to_be_visible()
    await expect(timeline).not_to_contain_text("Secret")
    await page.get_by_label("Show values and messages").check()
    await expect(timeline).to_contain_text(MARKUP)
    assert await violations_everywhere(page) == []
    await server.cli("retire", "--session", session.id)
    await expect(timeline.get_by_role("listitem")).to_contain_text(["Retired by its id"])
    await expect(page.get_by_text("Retired by owner on")).to_be_visible()
    await expect(page.get_by_text("What it shared is no longer on record.")).to_be_visible()
    await expect(page.get_by_role("main")).not_to_contain_text("Secret")


async def test_a_persons_open_dock_goes_on_after_its_session_is_retired(server, page, open_page):
    await server.api().patch("/api/settings", {"assistance": True})
    await open_page("/tasks")
    await page.get_by_label("Title").first.fill("Still mine")
    await page.get_by_role("button", name="AI help").click()
    launch, send = (page.get_by_role("button", name=name, exact=True) for name in ("Launch", "Send"))
    await launch.click()
    await expect(send).to_be_visible()

    await server.cli("retire", "--user", "owner")
    await launch.click()
    await expect(send).to_be_visible()
    await expect(page.get_by_label("Title").first).to_have_value("Still mine")


async def test_a_replay_marks_sources_and_suggestions_and_shows_a_quote_only_with_the_values(server, page, open_page):
    await server.api().patch("/api/settings", {"assistance": True})
    session = await server.api("ann").launch(agent := await server.pair())
    await agent.launch()
    await session.say(MARKUP)
    await agent.turn()
    await agent.propose([{"op": "set", "path": ["title"], "value": "A", "source": {"quote": MARKUP}, "suggest": True}])
    await open_page(f"/audit/{session.id}")
    newest = newest_step(page)
    await expect(newest).to_contain_text("title: suggested, quoted from a message")
    assert "Secret" not in await page.content()
    await page.get_by_label("Show values and messages").check()
    await expect(newest).to_contain_text(f"title: suggested, from {MARKUP}")


async def test_usage_is_charted_and_totalled_as_it_comes_and_a_retired_session_leaves_it(server, page, open_page):
    await open_page("/audit?view=usage")
    await expect(page.get_by_text("Nothing has been used.")).to_be_visible()
    session, agent = await launch_as_ann(server)
    await agent.propose({"title": "A title", "project": "Finance"}, patch_id="patch")
    await session.receipt("patch", "partial", ["title"], ["project"])
    row = page.get_by_role("region", name="By user").get_by_role("row", name="ann")
    await expect(row.get_by_role("cell")).to_have_text(["0", "0", "0", "1", "1", "0", "0"])
    await expect(page.locator(".usage-bars i")).to_have_count(2)
    assert await violations_everywhere(page) == []
    await server.cli("retire", "--session", session.id)
    await expect(page.get_by_text("1 retired session was not counted.")).to_be_visible()
    await expect(row).to_have_count(0)
