"""`Codraft.lookup`: the site's own data, searched in the person's tab."""

from playwright.async_api import expect

from browser.embedded import Embedded
from support.api import refusal
from support.lookups import search

FORM = """<form data-codraft><label>Name <input name="name"></label><label>Locker <input name="locker"></label></form>
<script>
  addEventListener("DOMContentLoaded", () => Codraft.lookup("locker", async (query) => {
    if (query === "crash") throw new Error("SQL went wrong");
    return [{ value: 17, label: `Locker by the ${query}`, code: "4711" }];
  }));
</script>"""


async def test_an_agent_searches_the_sites_data_for_as_long_as_that_is_ticked(host, page):
    dock = await Embedded.at(host, page, host.real_page(FORM))
    await dock.open()
    lockers, manuals = (dock.panel.get_by_role("checkbox", name=f"may search “{s}”") for s in ("locker", "manuals"))
    await expect(lockers).to_be_checked()
    context = await dock.launch()
    assert context["form"]["reference_scopes"] == ["locker"]

    found = await search(dock.agent, "locker", "Pool")
    assert (found["results"], found["untrusted"]) == ([{"value": "17", "label": "Locker by the Pool"}], True)
    await dock.agent.propose({"locker": "17"})
    await dock.shows(Locker="17")
    assert (await refusal(search(dock.agent, "locker", "crash"))).code == "page_refused"

    await page.evaluate("Codraft.lookup('manuals', () => [{value: 'm', label: 'Manual'}])")
    await dock.button("Review").click()
    await expect(manuals).to_have_accessible_name(
        "It may search “manuals” on this site, and see what is found from the next Launch"
    )
    await dock.panel.get_by_role("checkbox", name="Share Locker").uncheck()
    await expect(lockers).not_to_be_checked()
    for scope in ("locker", "manuals"):
        assert (await refusal(search(dock.agent, scope, "any"))).code == "forbidden"
    assert (await dock.launch())["form"]["reference_scopes"] == ["manuals"]
    assert (await search(dock.agent, "manuals", "any"))["results"] == [{"value": "m", "label": "Manual"}]

    stored = str(await host.codraft.stored(f"session.{dock.id}"))
    assert "SQL" not in stored
    assert "'4711'" not in stored
