"""A real browser for every test here. A page error or a CSP violation on any page fails the test that caused it."""

import pytest
import pytest_asyncio
from playwright.async_api import async_playwright, expect

from browser import chromium, firefox

# Two cores may be running servers, browsers and other tests at once. A passing assertion never waits this long.
PATIENCE_MS = 15_000
REPORT_VIOLATIONS = """
addEventListener("securitypolicyviolation", (event) =>
  reportError(new Error(`CSP violation: ${event.violatedDirective} at ${event.sourceFile}:${event.lineNumber}`)));
"""

expect.set_options(timeout=PATIENCE_MS)


def pytest_collection_modifyitems(items):
    """The browser outlives each test, so the tests that use it must run on its loop."""
    for item in items:
        if "browser" in item.fixturenames:
            item.add_marker(pytest.mark.asyncio(loop_scope="session"), append=False)


@pytest_asyncio.fixture(scope="session", loop_scope="session")
async def get_browser():
    """Starts each browser once, when a test first needs it."""
    launchers, running = {"chromium": chromium.launch, "firefox": firefox.launch}, {}
    async with async_playwright() as playwright:

        async def get(name):
            if name not in running:
                running[name] = await launchers[name](playwright)
            return running[name]

        yield get
        for browser in running.values():
            await browser.close()


@pytest.fixture
def browser_name():
    """`firefox.also_in_firefox` overrides this."""
    return "chromium"


@pytest_asyncio.fixture(loop_scope="session")
async def browser(get_browser, browser_name):
    return await get_browser(browser_name)


@pytest_asyncio.fixture(loop_scope="session")
async def new_context(browser):
    """Makes browser profiles, each with its own cookies and storage. Takes Playwright's context options."""
    contexts, errors = [], []

    async def make(**options):
        defaults = {"viewport": {"width": 1280, "height": 900}, "locale": "en-GB", "timezone_id": "Europe/London"}
        context = await browser.new_context(**defaults | options)
        context.set_default_timeout(PATIENCE_MS)
        context.on("weberror", lambda failure: errors.append(failure.error.stack or failure.error.message))
        await context.add_init_script(REPORT_VIOLATIONS)
        contexts.append(context)
        return context

    yield make
    for context in contexts:
        await context.close()
    assert [error for error in errors if not firefox.LOST_SOCKET.search(error)] == []


@pytest_asyncio.fixture(loop_scope="session")
async def context(new_context):
    return await new_context()


@pytest_asyncio.fixture(loop_scope="session")
async def page(context):
    """A blank tab. `context.new_page()` opens a second one on the same profile."""
    return await context.new_page()


@pytest.fixture
def open_page(server, page):
    """`await open_page("/jobs")` signs `page`, or another tab, in as the owner, and opens that path."""

    async def go(path, tab=page):
        await tab.context.request.get(server.login_url, max_redirects=0)
        await tab.goto(server.dashboard_url.rstrip("/") + path)
        await expect(tab.get_by_role("heading", level=1)).to_be_visible()
        return tab

    return go
