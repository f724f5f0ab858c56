"""Finds things on a page as a person does: by their whole label or name."""


def field(scope, label):
    return scope.get_by_label(label, exact=True)


def button(scope, name):
    return scope.get_by_role("button", name=name, exact=True)


def heading(page):
    return page.get_by_role("heading", level=1)


def widget(page, title):
    return page.get_by_role("region", name=title, exact=True)


def listed(page, title):
    """The headings of a list widget's rows, newest first."""
    return widget(page, title).get_by_role("heading", level=3)


async def set_mode(page, mode):
    await page.get_by_role("radio", name=mode).check()


async def open_help(page, agent=None):
    """Opens the dock, and picks a paired agent if one is given."""
    await button(page, "AI help").click()
    if agent:
        option = field(page, "Model").get_by_role("option", name=agent.name)
        await field(page, "Model").select_option(await option.get_attribute("value"))


async def paste(control, text):
    """Replaces the text by the browser's own editing. In Firefox, React does not notice Playwright's `fill`."""
    await control.select_text()
    await control.evaluate("(_, text) => document.execCommand('insertText', false, text)", text)
