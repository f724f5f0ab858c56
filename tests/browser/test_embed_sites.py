"""Two sites on one origin, each with a user of the same name."""

from playwright.async_api import expect

from browser.embedded import NOTE, Embedded
from embedding.host import running_host
from support.sites import SECRETS, sign
from support.waiting import until


async def test_namesakes_of_two_sites_share_no_draft_or_conversation_in_one_browser(page, tmp_path):
    (sites := tmp_path / "sites.toml").write_text("")
    async with running_host(tmp_path, "--sites", sites) as host:
        tables = ""
        for site in ("claims", "shop"):
            (tmp_path / site).write_text(SECRETS[site])
            tables += f'[{site}]\norigins = ["{host.url}"]\nsecret_file = "{site}"\nforms = "forms"\n'
        sites.write_text(tables)

        async def are_loaded():
            return (await host.codraft.api().get("/api/sites"))["sites"]

        await until(are_loaded)
        dock, url = Embedded(host.codraft, page, None), host.page(NOTE)
        opener = page.get_by_role("main").get_by_role("button", name="AI help")

        async def visit(site):
            await page.unroute("**/codraft-token")
            await page.route("**/codraft-token", lambda route: route.fulfill(body=sign(site, "zoe")))
            await (page.reload() if page.url == url else page.goto(url))
            await expect(opener).to_be_visible()

        await visit("claims")
        await dock.field("Text").fill("My claim")
        await opener.click()
        await dock.message.fill("Not sent yet")

        await visit("shop")
        await opener.click()
        await expect(dock.field("Text")).to_have_value("")
        await expect(dock.message).to_have_value("")

        await visit("claims")
        await expect(dock.field("Text")).to_have_value("My claim")
