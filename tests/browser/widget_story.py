"""One story for any library's widgets. Each is a `Case`, and a page has many."""

import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from playwright.async_api import Locator, expect

from browser.embedded import Embedded

SENT = "Object.fromEntries([...Map.groupBy(new FormData(document.forms[0]), ([name]) => name)].map(([name, all]) => [name, all.map(([, value]) => value).join('|')]))"  # noqa: E501
TEXT = "(all) => all.map((one) => one.contentDocument?.body.innerText ?? (one.matches('input') ? one.value : one.innerText)).join(' ')"  # noqa: E501


@dataclass
class Case:
    """`html` and `script` have `NAME` for the control's name and id. The label is that name, capitalised."""

    name: str
    html: str
    script: str
    shown_in: str
    """Selects what shows the value."""
    value: object
    """What the agent proposes."""
    sent: str
    """What the site then gets, with `|` between several values."""
    shown: str | None = None
    """A pattern for what the person then sees, if that is not just the value's words."""
    before: object = None
    options: list[str] | None = None
    change: Callable[[Locator], Awaitable[object]] | None = None
    """The person's own change, which leaves `changed`."""
    changed: object = None

    def on(self, page):
        return page.locator(f"#at-{self.name}")

    async def text(self, page):
        return " ".join((await self.on(page).locator(self.shown_in).evaluate_all(TEXT)).split())

    def pattern(self):
        words = self.value if isinstance(self.value, list) else self.value.split()
        return self.shown or ".*".join(map(re.escape, words))


def libraries(*paths):
    style, script = '<link rel="stylesheet" href="/lib/{}">', '<script src="/lib/{}"></script>'
    return "".join((style if path.endswith(".css") else script).format(path) for path in paths)


def page_with(head, cases, form=""):
    """Once its libraries have started, the page takes jQuery's globals away, as a bundler would."""
    fields = "".join(
        f'<div id="at-{one.name}"><label for="{one.name}">{one.name.capitalize()}</label>'
        f"{one.html.replace('NAME', one.name)}</div>"
        for one in cases
    )
    scripts = "".join(f"await {one.script.replace('NAME', one.name)};" for one in cases if one.script)
    return f"""{head}<style>form {{ width: 700px; padding-bottom: 400px }} select {{ width: 300px }}</style>
    <form data-codraft="{form}" method="post">{fields}<button>Save</button></form>
    <script>var started = (async ($) => {{ {scripts}
      delete window.$; delete window.jQuery }})(window.jQuery)</script>"""


async def launched(host, page, head, cases):
    """Returns the dock, and the agent's entry for each field."""
    dock = await Embedded.at(host, page, host.real_page(page_with(head, cases)))
    await page.evaluate("started")
    await dock.open()
    context = await dock.launch()
    return dock, {entry["path"][0]: entry for entry in context["form"]["fields"]}


async def state_of(page, cases):
    """By name, what the site would get and what the person sees."""
    sent = await page.evaluate(SENT)
    return {one.name: (sent.get(one.name), await one.text(page)) for one in cases}


def assert_same(got, wanted):
    """Names only the widgets that differ, of the many on a page."""
    differing = [name for name in got | wanted if got.get(name) != wanted.get(name)]
    message = "\n".join(f"{name}: {got.get(name)!r}, not {wanted.get(name)!r}" for name in differing)
    assert not differing, message


async def receipts(dock, count):
    """The newest receipt, once there are `count`."""
    view = await dock.session(lambda view: len(view["patches"]) == count and view["patches"][-1]["receipt"])
    return view["patches"][-1]["receipt"]


async def tell_story(host, page, head, cases, popups):
    """`popups` selects the lists and calendars that are open."""
    dock, fields = await launched(host, page, head, cases)
    assert_same({name: entry["label"] for name, entry in fields.items()}, {c.name: c.name.capitalize() for c in cases})
    assert_same({c.name: fields[c.name].get("choices") for c in cases}, {c.name: c.options for c in cases})
    assert_same((await dock.send())["snapshot"], {one.name: one.before for one in cases if one.before})
    untouched = await state_of(page, cases)

    values = {one.name: one.value for one in cases}
    await dock.message.focus()
    await dock.agent.propose(values)
    receipt = await receipts(dock, 1)
    state = await state_of(page, cases)
    assert_same({name: sent for name, (sent, _) in state.items()}, {one.name: one.sent for one in cases})
    assert_same({one.name: state[one.name][1] for one in cases if not re.search(one.pattern(), state[one.name][1])}, {})
    assert (receipt["status"], receipt["pendingFields"]) == ("applied", [])
    await expect(page.locator(popups)).to_have_count(0)
    await expect(dock.message).to_be_focused()

    await dock.button("Undo").click()
    await dock.statuses("undone")
    assert_same(await state_of(page, cases), untouched)
    await expect(page.locator(popups)).to_have_count(0)

    changed = [one for one in cases if one.change]
    for one in changed:
        await one.change(one.on(page))
        await page.get_by_role("heading", name="Site").click()
        await expect(page.locator(popups)).to_have_count(0)
    await dock.agent.propose({one.name: one.value for one in changed})
    for one in changed:
        await expect(dock.suggestion(one.name.capitalize())).to_be_visible()
    snapshot = await dock.next_snapshot()
    assert_same({one.name: snapshot.get(one.name) for one in changed}, {one.name: one.changed for one in changed})


async def refuse_all(host, page, head, cases, popups):
    """Each case's value is one that the person could not enter."""
    dock, _ = await launched(host, page, head, cases)
    await dock.send()
    untouched = await state_of(page, cases)
    await dock.agent.propose({one.name: one.value for one in cases})
    receipt = await receipts(dock, 1)
    assert_same(await state_of(page, cases), untouched)
    assert receipt["appliedFields"] == []
    await expect(page.locator(popups)).to_have_count(0)
