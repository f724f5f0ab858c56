"""React's common component libraries, and widgets written by hand, under `<form data-codraft>` and nothing else."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field

import pytest
from playwright.async_api import Page, expect

from browser.embedded import Embedded
from browser.widget_watch import NOTICED, WATCH, turn_with_choices
from embedding.host import ROOT

BUILT = ROOT / "tests/embedding/frameworks/dist"


@dataclass
class App:
    """Keys are those that the agent knows, except in `state`, which is the app's own."""

    choices: dict
    at_first: dict
    fill: dict
    state: dict
    # The words that the form then shows, and the text of its boxes by their labels.
    words: list
    boxes: dict
    # What the person does while the agent thinks, and the values that this gives.
    change: Callable[[Page], Awaitable[None]]
    changed: dict
    # The fields that the person could not empty either, by their key in `state`, with their labels.
    never_empty: dict = field(default_factory=dict)
    reformatted: dict = field(default_factory=dict)


async def choose(page, opener, option):
    await opener.click()
    await page.get_by_role("option", name=option, exact=True).click()


async def change_mui(page):
    await choose(page, page.get_by_role("combobox", name="Team"), "Design")
    await choose(page, page.get_by_role("combobox", name="City"), "Bergen")
    await page.get_by_role("spinbutton", name="Day").click()
    await page.keyboard.type("05062028")


async def change_radix(page):
    await choose(page, page.get_by_role("combobox", name="Plan"), "Starter")


async def change_react_inputs(page):
    await choose(page, page.get_by_role("combobox", name="Tags"), "Fragile")
    await page.get_by_label("Price").press_sequentially("7,5")
    await page.get_by_label("Pickup").fill("05/06/2028")
    await page.get_by_label("Pickup").press("Escape")


async def change_headless(page):
    await choose(page, page.get_by_role("button", name="Status"), "Closed")


async def change_hand_written(page):
    await choose(page, page.get_by_role("combobox", name="Fruit"), "Apple")
    await page.get_by_role("option", name="Straw").click()


APPS = {
    "mui": App(
        choices={
            "team": ["Design", "Finance", "Legal"],
            "days": ["Monday", "Tuesday", "Wednesday"],
            "city": ["Bergen", "Oslo", "Oslo Airport", "Tromsø"],
            "skills": ["Go", "Python", "Rust"],
            "contract": ["Permanent", "Temporary"],
        },
        at_first={"remote": False, "laptop": False},
        fill={"team": "Legal", "days": ["Monday", "Wednesday"], "city": "Oslo", "skills": ["Go", "Rust"]}
        | {"title": "Cook", "remote": True, "laptop": True, "contract": "Temporary", "start": "2027-03-04"},
        state={"team": "3", "days": ["mon", "wed"], "city": "Oslo", "skills": ["Go", "Rust"]}
        | {"title": "Cook", "remote": True, "laptop": True, "contract": "t", "start": "2027-03-04"},
        words=["Legal", "Monday, Wednesday", "Go", "Rust", "04/03/2027"],
        boxes={"City": "Oslo", "Title": "Cook"},
        change=change_mui,
        changed={"team": "Design", "city": "Bergen", "start": "2028-06-05"},
    ),
    "radix": App(
        choices={"plan": ["Starter", "Team", "Enterprise"], "period": ["Monthly", "Yearly"]},
        at_first={"renew": False, "paper_invoice": False, "period": "Monthly"},
        fill={"plan": "Enterprise", "renew": True, "paper_invoice": True, "period": "Yearly"},
        state={"plan": "e", "renew": True, "invoice": True, "period": "y"},
        words=["Enterprise", "On", "✓"],
        boxes={},
        change=change_radix,
        changed={"plan": "Starter"},
    ),
    "react-inputs": App(
        choices={
            "country": ["Chile", "Niger", "Nigeria"],
            "tags": ["Fragile", "Heavy", "Urgent"],
            "size": ["Small", "Large"],
        },
        at_first={},
        fill={"country": "Niger", "tags": ["Heavy", "Urgent"], "size": "Large", "customer": "Acme Ltd"}
        | {"pickup": "2027-03-04", "price": 1234.5, "phone": "5550100199"},
        state={"country": "niger", "tags": ["heavy", "urgent"], "size": "large", "customer": "acme ltd"}
        | {"pickup": "2027-03-04", "price": 1234.5, "phone": "5550100199"},
        words=["Niger", "Heavy", "Urgent", "Large", "Acme Ltd"],
        boxes={"Pickup": "04/03/2027", "Price": "1.234,5 €", "Phone": "(555) 010-0199"},
        change=change_react_inputs,
        changed={"tags": ["Fragile"], "price": 7.5, "pickup": "2028-06-05"},
        never_empty={"size": "Size"},
        reformatted={"phone": "(555) 010-0199"},
    ),
    "headless": App(
        choices={
            "status": ["Open", "Paused", "Closed"],
            "owner": ["Ann Lee", "Bo Chen", "Cy Diaz"],
            "priority": ["Low", "High"],
        },
        at_first={"status": "Open", "notify": False, "billable": False, "priority": "Low"},
        fill={"status": "Paused", "owner": "Bo Chen", "notify": True, "billable": True, "priority": "High"},
        state={"status": "Paused", "owner": "Bo Chen", "notify": True, "billable": True, "priority": "High"},
        words=["Paused", "On", "☑"],
        boxes={"Owner": "Bo Chen"},
        change=change_headless,
        changed={"status": "Closed"},
    ),
    "hand-written": App(
        choices={
            "fruit": ["Apple", "Banana", "Cherry"],
            "crate": ["Wood", "Card"],
            "extras": ["Bow", "Card, signed", "Straw"],
        },
        at_first={"crate": "Wood", "gift": False},
        fill={"fruit": "Cherry", "town": "Lee", "crate": "Card", "extras": ["Bow", "Card, signed"], "gift": True},
        state={"fruit": "Cherry", "town": "Lee", "crate": "Card", "extras": ["Bow", "Card, signed"], "gift": True},
        words=["Cherry"],
        boxes={"Town": "Lee"},
        change=change_hand_written,
        changed={"fruit": "Apple", "extras": ["Straw"]},
        never_empty={"fruit": "Fruit"},
    ),
}


async def opened(host, page, name):
    assert BUILT.is_dir(), "Run `make frameworks` first."
    host.folder = BUILT
    styles = f'<link rel="stylesheet" href="/{name}.css">' if (BUILT / f"{name}.css").exists() else ""
    dock = await Embedded.at(
        host, page, host.real_page(f'{styles}<div id="app"></div><script src="/{name}.js"></script>')
    )
    await expect(page.locator("form")).to_be_visible()
    return dock


def filled(snapshot):
    return {key: value for key, value in snapshot.items() if value != []}


@pytest.mark.parametrize("name", APPS)
async def test_widgets_are_read_filled_and_undone_unnoticed_and_the_persons_own_choice_wins(name, host, page):
    app, dock = APPS[name], await opened(host, page, name)
    state_at_first = await page.evaluate("state")
    await page.evaluate(WATCH)
    await dock.open()
    await dock.launch()
    turn = await turn_with_choices(dock, app.choices)
    assert filled(turn["snapshot"]) == app.at_first

    typed = "I am typing all the while."
    await dock.message.click()
    await asyncio.gather(dock.agent.propose(app.fill), page.keyboard.type(typed, delay=40))
    await dock.statuses("applied")
    await expect(dock.message).to_have_value(typed)
    await expect(dock.message).to_be_focused()
    assert await page.evaluate("state") == app.state
    shown = await page.locator("form").first.inner_text()
    assert [words for words in app.words if words not in shown.replace("\n", "")] == []
    for label, text in app.boxes.items():
        await expect(page.locator("form input").and_(dock.field(label))).to_have_value(text)
    assert await dock.next_snapshot() == app.fill | app.reformatted

    await dock.button("Undo").click()
    await dock.session(lambda view: view["patches"][0]["receipt"]["status"] != "applied")
    assert await page.evaluate("state") == state_at_first | {key: app.state[key] for key in app.never_empty}
    for label in app.never_empty.values():
        await expect(dock.panel.get_by_text(f"Could not be restored: {label}")).to_be_visible()
    assert await page.evaluate(NOTICED) == []

    await dock.next_snapshot()
    await app.change(page)
    state_of_person = await page.evaluate("state")
    await dock.agent.propose({key: app.at_first.get(key) or app.fill[key] for key in app.changed})
    view = await dock.session(lambda view: view["patches"][1:] and view["patches"][1]["receipt"])
    assert view["patches"][1]["receipt"]["status"] == "pending"
    assert await page.evaluate("state") == state_of_person
    assert (await dock.next_snapshot()).items() >= app.changed.items()
    assert await page.evaluate("submits") == 0


# The page's timers stand still from the start of the script's press on a backdrop until the person has clicked.
HOLD_THE_PRESS = """() => {
  const { setTimeout } = window, held = [];
  window.isPressHeld = false;
  addEventListener("pointerdown", ({ isTrusted, target }) => {
    if (isTrusted || isPressHeld || !target.matches(".MuiBackdrop-root")) return;
    isPressHeld = true;
    window.setTimeout = (...call) => held.push(call);
    addEventListener("click", () => {
      window.setTimeout = setTimeout;
      for (const call of held) setTimeout(...call);
    }, { capture: true, once: true });
  }, true);
}"""


async def test_a_list_stays_open_if_the_person_clicks_it_just_as_it_is_being_closed_unseen(host, page):
    dock = await opened(host, page, "mui")
    team = page.locator("form [role=combobox]").first
    await page.evaluate(HOLD_THE_PRESS)
    await dock.open()
    await page.wait_for_function("() => isPressHeld")
    box = await team.bounding_box()
    await page.mouse.click(box["x"] + 20, box["y"] + 20)
    await page.get_by_role("option", name="Design", exact=True).click()
    await expect(team).to_have_text("Design")


async def test_an_option_that_is_not_there_changes_nothing_and_is_only_suggested(host, page):
    dock = await opened(host, page, "mui")
    await choose(page, page.get_by_role("combobox", name="Team"), "Design")
    before = await page.evaluate("state")
    await dock.open()
    await dock.launch()
    await dock.send()
    await dock.agent.propose({"team": "Sales", "days": ["Monday", "Sunday"]})
    await dock.statuses("pending")
    assert await page.evaluate("state") == before
    await expect(dock.suggestion("Days")).to_be_visible()
