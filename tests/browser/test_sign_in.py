"""Single sign-on from the first visit to signing out, and what a plain user is told without a cookie."""

import pytest
from playwright.async_api import expect

from browser.locators import button, field, heading
from support.oidc import ENV, running_provider

# The mock provider uses parts of Authlib that are going away.
pytestmark = pytest.mark.filterwarnings("ignore:get_jwt_config")


@pytest.fixture
def provider():
    with running_provider() as provider:
        yield provider


async def sign_in(page, subject):
    await page.get_by_role("link", name="Sign in with single sign-on").click()
    await page.get_by_placeholder("sub").fill(subject)
    await button(page, "Authorize").click()


async def test_from_a_deep_link_through_the_provider_to_signing_out_and_being_revoked(
    serve, provider, page, new_context, tmp_path
):
    (forms := tmp_path / "forms").mkdir()
    (forms / "door.json").write_text(
        '{"title": "Door", "type": "object", "properties": {"street": {"type": "string", "title": "Street"},'
        '"code": {"type": "string", "title": "Door code", "x-codraft": {"disclosure": "never"}}}}'
    )
    server = await serve("--forms", forms, *provider.options("admins"), env=ENV)
    await server.api().patch("/api/settings", {"assistance": True})
    provider.set_user("u-1", email="zoe@example.com", email_verified=True)
    provider.set_user("u-2", email="ada@example.com", groups=["admins"])
    door = f"{server.dashboard_url}/forms/door"

    await page.goto(door)
    await page.get_by_role("link", name="Sign in with single sign-on").click()
    await button(page, "Deny").click()
    await expect(page.get_by_text("The sign-in was cancelled at the provider")).to_be_visible()
    await page.goto(door)
    await sign_in(page, "u-1")
    await expect(page).to_have_url(door)
    await expect(page.get_by_role("banner")).to_contain_text("zoe@example.com")
    await button(page, "AI help").click()
    await button(page, "Launch").click()
    await expect(button(page, "Send")).to_be_visible()
    second = await page.context.new_page()
    await second.goto(f"{server.dashboard_url}/settings")
    name = await second.locator(".own-name").inner_text()

    # What only this tab holds is asked about. The rest of the draft waits for its user.
    await field(page, "Door code").fill("4711")
    await field(page, "Street").fill("Elm Row")
    await button(page, "Sign out").click()
    await button(page, "Sign out anyway").click()
    for tab in (page, second):
        await expect(heading(tab)).to_have_text("You are signed out")
        assert not [word for word in ("zoe", "Elm Row", "4711", "codraft serve") if word in await tab.content()]
    await second.close()
    (session,) = (await server.api().get("/api/audit/sessions"))["sessions"]
    assert session["user"] == name
    await page.reload()
    await sign_in(page, "u-1")
    assert provider.asked[-1]["prompt"] == "login"
    await expect(field(page, "Street")).to_have_value("Elm Row")
    await expect(field(page, "Door code")).to_have_value("")
    assert (await server.api().get("/api/audit/sessions"))["sessions"][0]["phase"] == "stopped"

    operator = await (await new_context()).new_page()
    at_provider = await operator.request.get(f"{server.dashboard_url}/login/oidc")
    await operator.request.post(at_provider.url, form={"sub": "u-2"})
    await operator.goto(f"{server.dashboard_url}/settings")
    await field(operator, "User to sign out").fill("zoe@example.com")
    await button(operator, "End their sign-ins").click()
    await button(operator, "Revoke sign-ins").click()
    await expect(operator.get_by_text("Signed out “zoe@example.com”.")).to_be_visible()
    await expect(heading(page)).to_have_text("You are signed out")
    await button(operator, "Sign out").click()
    await expect(heading(operator)).to_have_text("You are signed out")


async def test_without_a_cookie_a_plain_user_is_sent_to_an_operator_and_only_the_owner_to_the_owners_link(shared, page):
    links = {"an operator for a sign-in link": (await shared.cli("token", "--user", "zoe", "--link")).out.strip()}
    links["codraft serve"] = shared.login_url
    for advice, link in links.items():
        await page.goto(link)
        await expect(button(page, "Sign out")).to_be_visible()
        await page.context.clear_cookies()
        await page.reload()
        await expect(page.get_by_role("main")).to_contain_text(advice)
        said = await page.get_by_role("main").inner_text()
        assert [each for each in links if each in said] == [advice]


async def test_a_sign_out_that_the_server_did_not_confirm_says_so_and_can_be_tried_again(shared, page):
    await page.goto((await shared.cli("token", "--user", "leaver", "--link")).out.strip())
    await page.route("**/api/sign-out", lambda route: route.abort(), times=1)
    await button(page, "Sign out").click()
    await expect(page.get_by_role("dialog")).to_contain_text("you are still signed in")
    await button(page, "Try again").click()
    await expect(heading(page)).to_have_text("You are signed out")
