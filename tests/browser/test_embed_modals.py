"""The dock beside a page's modals, its buttons in a wizard, and both on a page that redraws its body."""

import pytest
from playwright.async_api import expect

from browser.embedded import NOTE, Embedded
from browser.locators import button

WIDE, PHONE = {"width": 1280, "height": 800}, {"width": 390, "height": 844}
BOOTSTRAP = """<link rel="stylesheet" href="/lib/bootstrap/dist/css/bootstrap.min.css">
<script src="/lib/bootstrap/dist/js/bootstrap.bundle.min.js"></script>"""
MODAL = f"""{BOOTSTRAP}<button data-bs-toggle="modal" data-bs-target="#box">Edit</button>
<div id="box" class="modal fade" tabindex="-1"><div id="size" class="modal-dialog"><div class="modal-content">
  <div class="modal-header"><button class="btn-close" data-bs-dismiss="modal" aria-label="Leave"></button></div>
  <div class="modal-body">{NOTE}</div>
  <div class="modal-footer"><button>Done</button></div>
</div></div></div>"""
CONTROLS = '<p style="display: flex; justify-content: space-between"><button>First</button><button>Last</button></p>'
OTHER_MODALS = {
    "offcanvas": (
        f'<div id="box" class="offcanvas offcanvas-end" tabindex="-1">{CONTROLS}</div>',
        "new bootstrap.Offcanvas(box).show()",
        "bootstrap.Offcanvas.getInstance(box).hide()",
    ),
    "native": (f'<dialog id="box" style="width: 1100px">{CONTROLS}</dialog>', "box.showModal()", "box.close()"),
    "transformed": (
        '<div id="box" role="dialog" aria-modal="true" hidden '
        f'style="position: fixed; top: 50%; left: 50%; translate: -50% -50%; width: 700px">{CONTROLS}</div>',
        "box.hidden = false",
        "box.hidden = true",
    ),
    "fixed layers in a wrapper": (
        '<div id="box" role="dialog" aria-modal="true" hidden><div style="position: fixed; inset: 0">'
        f'<div style="margin: 15vh auto; width: 700px; background: white">{CONTROLS}</div></div></div>',
        "box.hidden = false",
        "box.hidden = true",
    ),
    "nested overlays": (
        '<div id="box" hidden style="position: fixed; inset: 0">'
        '<div role="dialog" aria-modal="true" style="position: fixed; inset: 0">'
        f'<div style="margin: 15vh auto; width: 1000px">{CONTROLS}</div></div></div>',
        "box.hidden = false",
        "box.hidden = true",
    ),
}
NONE_IS_COVERED = """box => !box.getAnimations({subtree: true}).some(one => one.playState === "running") &&
  [...box.querySelectorAll("button, input")].every(control => {
    const {left, right, top, bottom} = control.getBoundingClientRect();
    return [[left + 4, top + 4], [right - 4, bottom - 4]]
      .every(at => control.contains(document.elementFromPoint(...at)));
  })"""
ROOM = "getComputedStyle(document.documentElement).getPropertyValue('--codraft-room')"


async def nothing_is_covered(page, selector="#box"):
    await page.wait_for_function(NONE_IS_COVERED, arg=await page.query_selector(selector))


async def takes_typing(dock, text="Hello"):
    await dock.message.click()
    await dock.page.keyboard.press("Control+a")
    await dock.page.keyboard.type(text)
    await dock.page.keyboard.press("Escape")
    await expect(dock.message).to_have_value(text)
    await expect(dock.message).to_be_focused()


async def open_modal(page):
    await button(page, "Edit").click()
    await expect(page.locator("#box")).to_be_focused()


async def test_the_dock_stands_beside_a_bootstrap_modal_of_each_size(host, page):
    await page.set_viewport_size(WIDE)
    dock = await Embedded.at(host, page, host.real_page(MODAL))
    await open_modal(page)
    await button(page, "AI help").click()
    await takes_typing(dock)
    for direction in ("ltr", "rtl"):
        await page.evaluate("direction => document.dir = direction", direction)
        for size in ("", "modal-sm", "modal-lg", "modal-xl", "modal-fullscreen"):
            await page.evaluate("name => size.className = `modal-dialog ${name}`", size)
            await nothing_is_covered(page)

    await page.set_viewport_size(PHONE)
    await page.get_by_role("tab", name="Form").click()
    await nothing_is_covered(page)


async def test_the_dock_goes_and_comes_with_its_forms_modal_also_after_a_reload(host, page):
    dock = await Embedded.at(host, page, host.real_page(MODAL))
    await open_modal(page)
    await button(page, "AI help").click()
    await takes_typing(dock)
    await button(page, "Leave").click()
    await expect(page.locator("body > codraft-dock")).to_be_attached()
    await expect(dock.panel).to_be_hidden()
    await page.wait_for_function("document.documentElement.getAttributeNames().join() === 'lang'")
    assert await page.evaluate("document.getAnimations().filter(one => one.constructor === Animation).length") == 0

    await open_modal(page)
    await takes_typing(dock, "Again")
    await page.reload()
    await open_modal(page)
    await takes_typing(dock, "Reloaded")
    await dock.button("Close").click()
    await expect(button(page, "AI help")).to_be_focused()
    await page.keyboard.press("Escape")
    await expect(page.locator("#box")).to_be_hidden()


@pytest.mark.parametrize("kind", OTHER_MODALS)
async def test_a_modal_that_opens_while_the_dock_is_open_is_neither_covered_nor_closed_by_it(host, page, kind):
    markup, show, hide = OTHER_MODALS[kind]
    dock = await Embedded.at(host, page, host.real_page(BOOTSTRAP + NOTE + markup))
    await button(page, "AI help").click()
    await expect(dock.message).to_be_visible()
    await page.evaluate("box.addEventListener('click', () => box.remove())")
    await page.evaluate(show)
    await expect(page.locator("#box codraft-dock")).to_be_attached()
    await nothing_is_covered(page)
    await takes_typing(dock)
    await expect(button(page, "Last")).to_be_visible()
    await page.evaluate(hide)
    await expect(page.locator("body > codraft-dock")).to_be_attached()
    await takes_typing(dock, "After")


async def test_neither_the_dock_nor_the_agents_bar_covers_the_overlay_that_holds_the_form(host, page):
    place = "position: fixed; right: 0; bottom: 0; width: 500px; transform: scale(1)"
    overlay = f'<div id="box" style="{place}">{NOTE}{CONTROLS}</div>'
    dock = await Embedded.at(host, page, host.real_page(overlay.replace("<div", '<div role="dialog"')))
    await button(page, "AI help").click()
    await dock.button("Launch").click()
    await expect(button(page, "Disconnect")).to_be_visible()
    await nothing_is_covered(page)

    await page.goto(host.real_page(overlay, "/no-role"))
    await button(page, "AI help").click()
    await expect(dock.message).to_be_visible()
    await nothing_is_covered(page)


async def test_each_step_of_a_wizard_has_a_button_and_the_visible_one_gets_the_focus_back(host, page):
    step = "<fieldset {}><div data-codraft-button></div></fieldset>"
    steps = f'<form data-codraft="note"><input name="text">{step.format("id=one")}{step.format("hidden")}</form>'
    dock = await Embedded.at(host, page, host.real_page(steps))
    await button(page, "AI help").click()
    await page.evaluate(
        "step => { one.hidden = true; one.form.insertAdjacentHTML('beforeend', step) }", step.format("")
    )
    await expect(page.locator("fieldset codraft-button")).to_have_count(3)
    await dock.button("Close").click()
    await expect(button(page.locator("fieldset").last, "AI help")).to_be_focused()


async def test_the_button_and_the_dock_survive_turbos_morph_and_its_cached_copies(host, page):
    turbo = '<script src="/lib/@hotwired/turbo/dist/turbo.es2017-umd.js" data-turbo-eval="false"></script>'
    url = host.real_page(turbo + NOTE)
    host.pages["/"] = host.pages["/"].replace("<title>", "<meta name=turbo-refresh-method content=morph><title>")
    dock = await Embedded.at(host, page, url)
    await button(page, "AI help").click()
    await takes_typing(dock, "Before")
    await page.evaluate("""() => new Promise(done => {
      addEventListener("turbo:morph", done);
      Turbo.visit(location.href, {action: "replace"});
    })""")
    await page.keyboard.type(" the morph")
    await expect(dock.message).to_have_value("Before the morph")
    assert await page.evaluate(ROOM) == "420px"

    await page.evaluate("document.body.replaceWith(document.body.cloneNode(true))")
    await expect(dock.message).to_have_value("Before the morph")
    await expect(button(page, "AI help")).to_be_visible()
    await expect(page.locator("codraft-dock, codraft-button")).to_have_count(2)
    assert await page.evaluate(ROOM) == "420px"
